package history

import (
	"slices"
	"time"

	"loopguard/internal/history/timeline"
	"loopguard/internal/history/turn"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
)

// busyInside lists the workspaces inside this one, such as linked worktrees, in which another turn or run was at work
// during some spans. A checkpoint holds their files too, but their changes are that other work's.
func (h History) busyInside(spans []timeline.Span) (folders []string) {
	entries, _ := h.All() // An entry that cannot be read tells of no work.
	for _, e := range entries {
		folder := string(e.Workspace)
		if folder == h.Root || !workspace.Contains(h.Root, folder) {
			continue
		}
		for _, other := range e.Spans {
			ended := h.endOfWork(e, other)
			isMeanwhile := func(own timeline.Span) bool {
				return other.Began.Before(own.Ended) && ended.After(own.Began)
			}
			if slices.ContainsFunc(spans, isMeanwhile) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// endOfWork returns when an agent was last at work in a span, or zero if none was. A span that was never closed, as
// after Esc, lasts no longer than its last call.
func (h History) endOfWork(e timeline.Entry, span timeline.Span) time.Time {
	isTurn := e.Kind == timeline.Turn && len(e.Turn.Callers) > 0
	switch {
	case !isTurn && e.Kind != timeline.Run:
		return time.Time{}
	case !span.After.IsZero():
		return span.Ended
	case isTurn:
		return turn.LastCall(h.Store, e)
	}
	if _, isLive := marker.Over(string(e.Workspace)); isLive {
		return time.Now()
	}
	return span.Ended
}
