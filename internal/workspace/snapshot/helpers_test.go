//go:build unix

package snapshot

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// space is a workspace under test, with a home of its own.
type space struct {
	*Store
	t testing.TB
}

func newSpace(t testing.TB, setup string) space {
	t.Helper()
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w := space{openIn(t.TempDir()), t}
	w.sh("git config --global user.name T; git config --global user.email t@example.com\n" + setup)
	return w
}

func openIn(root string) *Store { return Open(root, filepath.Join(root, ".mam", "snapshots", "git")) }

func keepNothing([]string) error { return nil }

func (w space) sh(script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", "umask 022\n"+script)
	cmd.Dir = w.root
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (w space) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w space) take() State {
	w.t.Helper()
	tree, err := w.Take(w.t.Context())
	w.must(err)
	return tree
}

func (w space) step(script string) Span {
	w.t.Helper()
	before := w.take()
	w.sh(script)
	return Span{before, w.take()}
}

func (w space) undo(spans ...Span) []string {
	w.t.Helper()
	paths, err := w.Undo(w.t.Context(), spans, keepNothing)
	w.must(err)
	return paths.Files
}

// wantRecorded takes a snapshot and compares the paths in it.
func (w space) wantRecorded(want ...string) {
	w.t.Helper()
	got, err := w.reader(w.t.Context()).List(nil, "ls-tree", "-rz", "--name-only", string(w.take().Tree))
	w.must(err)
	if !slices.Equal(got, want) {
		w.t.Errorf("recorded %q, want %q", got, want)
	}
}

type file struct {
	mode    fs.FileMode
	content string
}

// files reads the workspace without git's help.
func (w space) files() map[string]file {
	w.t.Helper()
	files := map[string]file{}
	w.must(filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".mam" || path == filepath.Join(w.root, ".git") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		w.must(err)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			w.must(err)
			content = string(data)
		}
		files[strings.TrimPrefix(path, w.root)] = file{info.Mode(), content}
		return nil
	}))
	return files
}

func (w space) wantFiles(want map[string]file) {
	w.t.Helper()
	if got := w.files(); !maps.Equal(got, want) {
		w.t.Fatalf("files are\n%#v\nwant\n%#v", got, want)
	}
}
