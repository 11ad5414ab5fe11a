package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// byteExact outranks every .gitattributes file in the workspace.
const byteExact = "* -text -filter -ident -working-tree-encoding !eol !diff\n"

// orphanWait is how long a git that outlived a killed loop may take to finish.
const orphanWait = 2 * time.Minute

// lock waits until no git of an earlier Take is running.
// Whatever such a git has left behind is then known to be stale.
func (s *Store) lock(ctx context.Context) (*os.File, error) {
	if _, err := os.Stat(s.root); err != nil {
		return nil, err
	}
	dir := filepath.Dir(s.gitDir)
	if err := os.MkdirAll(dir, 0o700); err != nil { // it will hold copies of private files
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

// mend makes a repository of a folder of objects. All else in it is fixed, so whatever has damaged it does no harm.
func (s *Store) mend() error {
	// Git would wait for ever on a FIFO, and refuses to start on a config that it cannot read.
	for _, dir := range []string{s.own(), s.own("info")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.Type().IsRegular() && !isOwnFolder(entry) {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // what needs it will say what is wrong
			}
		}
	}
	if config, _ := store.ReadFile(s.own("config"), 1<<20); !strings.HasPrefix(string(config), "[core]") {
		_ = os.Remove(s.own("config"))
	}
	for name, content := range map[string]string{"HEAD": "ref: refs/heads/none\n", "info/attributes": byteExact} {
		if err := writeIfChanged(s.own(name), content); err != nil {
			return err
		}
	}
	return os.MkdirAll(s.own("refs"), 0o700)
}

func isOwnFolder(entry os.DirEntry) bool {
	names := []string{"objects", "refs", "info", "layouts", "left-out"}
	return entry.IsDir() && (slices.Contains(names, entry.Name()) || strings.HasPrefix(entry.Name(), "tmp-"))
}

// prepare makes the repository, or clears what a kill left in it.
func (s *Store) prepare(g git.Git, afresh bool) error {
	s.removeHalfWritten()
	if err := s.mend(); err != nil {
		return err
	}
	if !afresh && workspace.Exists(s.own("objects")) && workspace.Exists(s.own("config")) {
		return nil
	}
	// The index goes because it may name objects that are gone.
	for _, name := range []string{"index", "taken", "config", "config.lock", "HEAD.lock"} {
		if err := os.RemoveAll(s.own(name)); err != nil {
			return err
		}
	}
	_, err := g.Text("init", "--quiet", "--template=", "--object-format=sha1")
	return err
}

// removeHalfWritten frees the space of what a git was writing when it was killed, or the disk filled.
func (s *Store) removeHalfWritten() {
	_ = os.Remove(s.own("index.lock")) // git will say so, if it stays
	for _, dir := range []string{s.own(), s.own("objects"), s.own("objects", "pack")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "tmp_") || strings.HasPrefix(entry.Name(), "fast_import_crash") {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // one that stays only wastes space
			}
		}
	}
}

// explain turns a failure to read trees into ErrMissing when one of them is gone.
func (s *Store) explain(ctx context.Context, err error, trees ...Tree) error {
	if err == nil || errors.Is(err, git.ErrMissing) || ctx.Err() != nil {
		return err
	}
	for _, tree := range trees {
		if _, err := s.reader(ctx).Text("cat-file", "-e", string(tree)); err != nil {
			return fmt.Errorf("%w (%.12s)", ErrMissing, tree)
		}
	}
	return err
}
