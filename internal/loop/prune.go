package loop

import (
	"errors"
	"slices"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history/upgrade"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
)

// A run goes by itself only when it is both old and far down the list.
const (
	keptFor  = 30 * 24 * time.Hour
	keptRuns = 20
)

// Selector reports whether a run is to be removed. The newest run has rank 0.
type Selector func(rank int, r *journal.Run) bool

// Prune removes the selected runs of a workspace, with their checkpoints. It leaves backlogs alone.
func Prune(root string, selected Selector, settings config.Saves) error {
	s, err := claim(root, "prune")
	if err != nil {
		return err
	}
	return errors.Join(s.prune(root, selected, settings), s.release())
}

func isOld(rank int, r *journal.Run) bool { return rank >= keptRuns && time.Since(r.Updated) > keptFor }

// tidy removes this workspace's old runs, converts those of earlier releases, and keeps the history within its budget.
// A failure is not reported, since the next run tries again.
//
// The runs of other workspaces are never touched: one that cannot be found may only have been moved or unplugged.
func (s *session) tidy(settings config.Saves) {
	// An ID starts with its time, so most runs need not read the others.
	if ids := journal.IDs(s.run.Root); len(ids) > keptRuns && ids[0] < journal.IDAt(time.Now().Add(-keptFor)) {
		_ = s.prune(s.run.Root, isOld, settings)
	}
	_ = upgrade.Runs(s.ctx, s.run.Root)
	_ = s.home.History(settings).Tidy()
}

// prune removes the selected runs, and then the checkpoints that nothing else needs.
func (s *session) prune(root string, selected Selector, settings config.Saves) error {
	var all []*journal.Run
	for _, id := range journal.IDs(root) {
		r, err := journal.Load(root, id)
		// A later version's run cannot be ranked among the others, so nothing at all is removed.
		if errors.Is(err, store.ErrNewer) {
			return err
		}
		// A run that is kept in another folder is not this session's to remove.
		if err == nil && r.Home == s.home && r.Backlog == nil {
			all = append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b *journal.Run) int { return b.Updated.Compare(a.Updated) })
	removed := false
	for rank, r := range all {
		if !selected(rank, r) {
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
	// An old store may have been kept only for a run that has just been removed.
	return errors.Join(upgrade.Runs(s.ctx, root), s.home.Sweep(settings))
}
