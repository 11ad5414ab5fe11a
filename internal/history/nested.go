package history

import (
	"slices"

	"loopguard/internal/history/timeline"
	"loopguard/internal/workspace"
)

// busyInside lists the workspaces inside this one, such as linked worktrees, in which another turn or run was at work
// during some spans. A checkpoint holds their files too, but their changes are that other work's.
func (h History) busyInside(spans []timeline.Span) (folders []string) {
	entries, _ := h.All() // An entry that cannot be read tells of no work.
	isMeanwhile := func(other timeline.Span) bool {
		return slices.ContainsFunc(spans, func(own timeline.Span) bool {
			isOpen := other.After.IsZero()
			return other.Began.Before(own.Ended) && (isOpen || other.Ended.After(own.Began))
		})
	}
	for _, e := range entries {
		folder := string(e.Workspace)
		isWork := e.Kind == timeline.Run || e.Kind == timeline.Turn && len(e.Turn.Callers) > 0
		isInside := folder != h.Root && workspace.Contains(h.Root, folder)
		if isWork && isInside && slices.ContainsFunc(e.Spans, isMeanwhile) {
			folders = append(folders, folder)
		}
	}
	return folders
}
