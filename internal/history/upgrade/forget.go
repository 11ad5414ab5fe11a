package upgrade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"loopguard/internal/history/timeline"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// Empty leaves no content in any old store that can be found from the workspace root. Call it before the history s is
// erased. What cannot be converted is deleted, unless it is in use or a later version has written it.
func Empty(ctx context.Context, s timeline.Store, root string) error {
	failure := emptySaves()
	roots := []string{root}
	for _, home := range runs.All() {
		if runs.Find(root) == home { // The workspace may have been moved.
			failure = errors.Join(failure, emptyHome(ctx, home, root))
			continue
		}
		failure = errors.Join(failure, emptyHome(ctx, home, home.Root()))
		if other := home.Root(); other != "" && !slices.Contains(roots, other) {
			roots = append(roots, other)
		}
	}
	for _, root := range roots {
		home := runs.InTree(root)
		failure = errors.Join(failure, emptyHome(ctx, home, root))
		// The runs in a tree are converted into a history of their own.
		if own := home.History(s.Settings); workspace.IsDir(own.Path()) {
			failure = errors.Join(failure, own.ForgetAll())
		}
	}
	return failure
}

func emptySaves() error {
	old, isThere := findOldSaves()
	if !isThere {
		return nil
	}
	if _, problem := old.read(); errors.Is(problem, store.ErrNewer) {
		return problem
	}
	return os.RemoveAll(string(old))
}

func emptyHome(ctx context.Context, home runs.Home, root string) (failure error) {
	// Converting first lets a run be resumed afterwards. If that fails, the content must go all the same.
	_ = Home(ctx, home, root)
	for _, s := range sitesOf(home, root) {
		if !s.hasStore() {
			continue
		}
		err := s.checkUnused()
		if err == nil {
			err = os.RemoveAll(s.home.Path(runs.OldStore))
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

// checkUnused fails if a run that is going on, or one of a later version, may need the old store.
func (s site) checkUnused() error {
	for _, dir := range foldersIn(s.home.Run("")) {
		r, err := loadRecord(dir)
		if errors.Is(err, store.ErrNewer) {
			return err
		}
		if err == nil && !r.isConverted() && r.isInUse(s.dir) {
			err := fmt.Errorf("run %s is still using %s", r.ID, s.home.Path(runs.OldStore))
			return hint.Add(err, "try again when it has ended")
		}
	}
	return nil
}
