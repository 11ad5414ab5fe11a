package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/marker"
)

// byteExact outranks every .gitattributes file in the workspace.
const byteExact = "* -text -filter -ident -working-tree-encoding !eol !diff\n"

// orphanWait is how long a git that outlived a killed loop may take to finish.
const orphanWait = 2 * time.Minute

// lock waits until no git of an earlier Take is running.
// Whatever such a git has left behind is then known to be stale.
func (s *Store) lock(ctx context.Context) (*os.File, error) {
	dir := filepath.Dir(s.gitDir)
	if err := s.makeFolder(dir); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(orphanWait); ctx.Err() == nil; {
		lock, err := store.LockFile(filepath.Join(dir, "lock"), 100*time.Millisecond)
		if !errors.Is(err, store.ErrBusy) || time.Now().After(deadline) {
			return lock, err
		}
	}
	return nil, ctx.Err()
}

// makeFolder makes dir private, because it will hold copies of private files.
func (s *Store) makeFolder(dir string) error {
	if _, err := os.Stat(s.root); err != nil {
		return err
	}
	if err := marker.HideFromGit(s.root); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}

func (s *Store) exists() bool {
	for _, name := range []string{"HEAD", "objects", "refs", "info/attributes"} {
		if !workspace.Exists(s.own(name)) {
			return false
		}
	}
	return true
}

// prepare makes the repository, or clears what a kill left in it.
func (s *Store) prepare(g git.Git) error {
	if s.exists() {
		s.removeHalfPacks()
		return store.Remove(s.own("index.lock"))
	}
	// The index goes because it may name objects that are gone.
	for _, name := range []string{"index", "index.lock", "config.Lock", "HEAD.lock"} {
		if err := store.Remove(s.own(name)); err != nil {
			return err
		}
	}
	if _, err := g.Text("init", "--quiet", "--template=", "--object-format=sha1"); err != nil {
		return err
	}
	// Written last, so that a repository that was half made is made again.
	return store.WriteFile(s.own("info", "attributes"), []byte(byteExact), 0o600)
}

// removeHalfPacks frees the space of packs that a killed git was writing.
func (s *Store) removeHalfPacks() {
	entries, _ := os.ReadDir(s.own("objects", "pack"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "tmp_") {
			_ = os.Remove(s.own("objects", "pack", entry.Name())) // one that stays only wastes space
		}
	}
}

// explain turns a failure to read trees into ErrMissing when one of them is gone.
func (s *Store) explain(err error, trees ...Tree) error {
	if err == nil || errors.Is(err, git.ErrMissing) {
		return err
	}
	for _, tree := range trees {
		if _, err := s.reader().Text("cat-file", "-e", string(tree)); err != nil {
			return fmt.Errorf("%w (%.12s)", ErrMissing, tree)
		}
	}
	return err
}
