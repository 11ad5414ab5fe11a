package snapshot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// KeepOnly frees all that neither the given states nor the next Take need.
func (s *Store) KeepOnly(ctx context.Context, states []State) error {
	if len(states) == 0 {
		return os.RemoveAll(filepath.Dir(s.gitDir))
	}
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	g := s.git(ctx)
	g.Lock = lock
	if err := errors.Join(os.RemoveAll(s.own("refs")), s.prepare(g, false)); err != nil {
		return err
	}
	needed := map[string]bool{s.loadProgress().layout: true}
	var trees []string
	for _, state := range states {
		if state.Tree.valid() && !needed[string(state.Tree)] {
			trees = append(trees, string(state.Tree))
		}
		needed[state.Layout], needed[string(state.Tree)] = true, true
	}
	for _, notes := range []string{"layouts", "left-out"} {
		entries, _ := os.ReadDir(s.own(notes)) // a store need not have both
		for _, entry := range entries {
			if !needed[entry.Name()] {
				_ = os.Remove(s.own(notes, entry.Name())) // one that stays only wastes space
			}
		}
	}
	return s.collectGarbage(g, trees)
}

// collectGarbage names each tree by a ref, which is how git is told what to keep.
func (s *Store) collectGarbage(g git.Git, trees []string) error {
	var found strings.Builder
	if err := g.Run(strings.NewReader(strings.Join(trees, "\n")), &found, "cat-file", "--batch-check"); err != nil {
		return err
	}
	for line := range strings.Lines(found.String()) {
		if tree, _, isThere := strings.Cut(line, " tree "); isThere {
			if err := store.WriteFile(s.own("refs", "keep", tree), []byte(tree+"\n"), 0o600); err != nil {
				return err
			}
		}
	}
	if _, err := g.Text("repack", "-a", "-d", "-q", "-n", "--window=0"); err != nil {
		s.removeHalfWritten()
		return err
	}
	_, err := g.Text("prune", "--expire=now")
	return err
}
