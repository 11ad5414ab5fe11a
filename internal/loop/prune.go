package loop

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
	"loopguard/internal/workspace/snapshot"
)

// A run goes by itself only when it is both old and far down the list.
const (
	keptFor  = 30 * 24 * time.Hour
	keptRuns = 20
)

// Selector reports whether a run is to be removed. The newest run has rank 0.
type Selector func(rank int, r *journal.Run) bool

// Prune removes the selected runs of a workspace, with their snapshots. It leaves backlogs alone.
func Prune(root string, selected Selector) error {
	s, err := claim(root, "prune")
	if err != nil {
		return err
	}
	return errors.Join(s.prune(s.ctx, root, selected), s.release())
}

func isOld(rank int, r *journal.Run) bool { return rank >= keptRuns && time.Since(r.Updated) > keptFor }

// pruneOld removes this workspace's old runs, and the old records of workspaces that no longer exist. A failure is not
// reported, since the next run tries again.
func (s *session) pruneOld(ctx context.Context) {
	// An ID starts with its time, so most runs need not read the others.
	if ids := journal.IDs(s.run.Root); len(ids) > keptRuns && ids[0] < journal.IDAt(time.Now().Add(-keptFor)) {
		_ = s.prune(ctx, s.run.Root, isOld)
	}
	for _, home := range runs.All() {
		info, err := os.Stat(home.Path(runs.LatestFile))
		if err != nil || time.Since(info.ModTime()) < keptFor {
			continue
		}
		if root := home.Root(); root != "" && !workspace.Exists(root) {
			_ = os.RemoveAll(string(home))
		}
	}
}

// prune removes the selected runs, and then the snapshots that no remaining run needs.
func (s *session) prune(ctx context.Context, root string, selected Selector) error {
	var all []*journal.Run
	for _, id := range journal.IDs(root) {
		r, err := journal.Load(root, id)
		// There is no telling which snapshots a later version's run needs, so nothing at all is removed.
		if errors.Is(err, store.ErrNewer) {
			return err
		}
		// A run that is kept in another folder has its snapshots there, and is not this session's to remove.
		if err == nil && r.Home == s.home && r.Backlog == nil {
			all = append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b *journal.Run) int { return b.Updated.Compare(a.Updated) })
	var kept []snapshot.State
	removed := false
	for rank, r := range all {
		if !selected(rank, r) {
			kept = append(kept, r.States()...)
			continue
		}
		if err := r.Remove(); err != nil {
			return err
		}
		removed = true
	}
	if !removed {
		return nil
	}
	return snapshot.Open(root, s.home.Snapshots()).KeepOnly(ctx, kept)
}
