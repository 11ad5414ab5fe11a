package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// attempts bounds the retries for files that change or vanish while git reads them.
const attempts = 8

// taken is what the last Take left.
type taken struct {
	tree  Tree
	index fs.FileInfo // shows whether another process has taken a snapshot since
	rules string
}

// Take records the files as they are now. Processes that do so at once take turns.
func (s *Store) Take(ctx context.Context) (Tree, error) {
	var err error
	for attempt := range attempts {
		var tree Tree
		// Late attempts start afresh, in case the fault is a damaged index.
		tree, err = s.takeOnce(ctx, attempt == attempts/2)
		if err == nil {
			return tree, nil
		}
		s.last = taken{}
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case errors.Is(err, git.ErrMissing):
			return "", fmt.Errorf("snapshots need git: %w", git.ErrMissing)
		case errors.Is(err, store.ErrBusy):
			return "", fmt.Errorf("an earlier snapshot is still being taken: %w", err)
		}
	}
	return "", fmt.Errorf("taking a snapshot: %w", err)
}

func (s *Store) takeOnce(ctx context.Context, afresh bool) (Tree, error) {
	lock, err := s.lock(ctx)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	// A split index halves the cost of recording a few files among many.
	g := s.git(ctx).With("core.splitIndex=true", "splitIndex.sharedIndexExpire=10.minutes.ago")
	g.Lock = lock
	if err := s.prepare(g); err != nil {
		return "", err
	}
	if afresh {
		if err := store.Remove(s.own("index")); err != nil {
			return "", err
		}
	}
	if index, _ := os.Stat(s.own("index")); !unchanged(s.last.index, index) {
		s.last = taken{}
	}
	c, rules, err := s.scan(g)
	if err != nil {
		return "", err
	}
	tree, err := s.write(c)
	if err != nil {
		return "", err
	}
	index, _ := os.Stat(s.own("index")) // without it, the next Take assumes nothing
	s.last = taken{tree: tree, index: index, rules: rules}
	return tree, errors.Join(updateNote(s.leftOutNote(tree), c.leftOut), updateNote(s.privateNote(), c.private))
}

// scan finds what must change in the index, and the stamp of the ignore rules that it used.
func (s *Store) scan(g git.Git) (*scan, string, error) {
	found, err := s.survey(g)
	if err != nil {
		return nil, "", err
	}
	c := &scan{git: g, disk: newDisk(s.root), tracked: s.tracked, leftOut: pathSet{}, private: pathSet{}}
	rules := found.rulesStamp(c.disk)
	// Matching every entry against the rules is slow, so it waits for them to change.
	if rules != s.last.rules || slices.ContainsFunc(found.stale, isIgnoreFile) {
		c.drop, err = c.newlyIgnored()
		if err != nil {
			return nil, "", err
		}
		found.unknown = append(found.unknown, c.drop...)
		found.stale = slices.DeleteFunc(found.stale, func(name string) bool {
			_, dropped := slices.BinarySearch(c.drop, name)
			return dropped
		})
	}
	folders := c.sortStale(found.stale)
	return c, rules, c.sortUnknown(append(found.unknown, folders...))
}

// write brings the index up to date and returns its tree.
func (s *Store) write(c *scan) (Tree, error) {
	if s.last.tree != "" && len(c.drop)+len(c.gone)+len(c.record) == 0 {
		return s.last.tree, nil
	}
	if len(c.drop) > 0 {
		if _, err := c.git.List(c.drop, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	if len(c.record) >= packFrom {
		if err := pack(c.git, c.disk, c.record); err != nil {
			return "", err
		}
	}
	if names := slices.Concat(c.gone, c.record); len(names) > 0 {
		if _, err := c.git.List(names, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	tree, err := c.git.Text("write-tree")
	return Tree(tree), err
}
