//go:build unix

package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestUndoGivesBackTheFiles(t *testing.T) {
	for _, tt := range []struct{ name, setup, step string }{
		{"edit, add, remove", "echo 1 >a; echo 1 >b", "echo 2 >a; rm b; mkdir -p c/d; echo 1 >c/d/e"},
		{"file to folder", "echo 1 >a", "rm a; mkdir -p a/b a/empty; echo 1 >a/b/c"},
		{"folder to file", "mkdir -p a/b; echo 1 >a/b/c", "rm -r a; echo 1 >a"},
		{"folder to symlink", "mkdir a b; echo 1 >a/f; echo 2 >b/f", "rm -r a; ln -s b a"},
		{"symlink to folder", "mkdir -p b/empty; ln -s b a", "rm a; mkdir -p a/empty; echo 1 >a/empty/f"},
		{"permissions", "echo 1 | tee a b c d; chmod 600 a d; chmod 750 b", "echo 2 >a; chmod -x b; chmod +x c; rm d"},
		{"private folder", "mkdir -m 700 d; echo 1 >d/a", "mv d/a d/b"},
		{"attributes", `git init -q; git config --global core.autocrlf true; git config --global filter.x.clean false
			echo '* text eol=lf ident filter=x working-tree-encoding=UTF-16' >.gitattributes; printf '$Id: x $\r\n' >a`, "rm a"},
		{"uncovered files", "git init -q; printf '.env\nout/\n' >.gitignore; mkdir out; echo 1 | tee .env out/a", "rm .gitignore"},
		{"uncovered by git", "mkdir node_modules; echo 1 >node_modules/a", "git init -q; echo 1 >b"},
		{"force added", "git init -q; echo .env >.gitignore; echo 1 >.env", "git add -f .env"},
		{"newly ignored", "git init -q; echo 1 >a", "echo a >.gitignore"},
		{"history destroyed", "git init -q; echo 1 >a; git add a; git commit -qm a", "rm -rf .git a"},
		{"git clean", "git init -q; echo 1 >a", "git clean -fdxq"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newSpace(t, tt.setup)
			want := w.files()
			span := w.step(tt.step)
			w.undo(span)
			w.wantFiles(want)
			if again := w.undo(span); len(again) > 0 {
				t.Errorf("a second undo changed %q", again)
			}
		})
	}
}

func TestUndoRefusesToLoseALaterEdit(t *testing.T) {
	for _, tt := range []struct{ name, setup, step, later, conflict string }{
		{"edited", "echo 1 >a", "echo 2 >a", "echo 3 >a", "a"},
		{"removed", "echo 1 >a", "echo 2 >a", "rm a", "a"},
		{"made again", "echo 1 >a", "rm a", "echo 3 >a", "a"},
		{"made again and ignored", "echo 1 >a", "rm a", "echo a >.gitignore; echo 3 >a", "a"},
		{"file in the folder", "echo 1 >a", "rm a; mkdir a; echo 1 >a/b", "echo 1 >a/c", "a/c"},
		{"symlinked parent", "mkdir a b; echo 1 >a/f", "rm -r a", "ln -s b a", "a"},
		{"FIFO", "echo 1 >a", "rm a", "mkfifo a", "a"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newSpace(t, tt.setup)
			span := w.step(tt.step + "; echo 1 >other")
			w.sh(tt.later)
			want := w.files()
			_, err := w.Undo([]Span{span})
			var conflict *ConflictError
			if !errors.As(err, &conflict) || !slices.Equal(conflict.Paths, []string{tt.conflict}) {
				t.Errorf("got %v, want a conflict on %s", err, tt.conflict)
			}
			w.wantFiles(want)
		})
	}
}

func TestUndoAndEditsBetweenSpans(t *testing.T) {
	w := newSpace(t, "echo 0 >a")
	first := w.step("echo 1 >a")
	w.sh("echo mine >a; echo mine >b")
	second := w.step("echo 2 >a")
	if _, err := w.Undo([]Span{first, second}); err == nil {
		t.Error("undo lost the edit between the spans")
	}
	w.undo(second)
	if got := w.sh("cat a b"); got != "mine\nmine\n" {
		t.Errorf("files hold %q", got)
	}
}

func TestRandomEditsAreUndone(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, r := newSpace(t, ""), rand.New(rand.NewPCG(seed, 0))
			w.scramble(r)
			want := w.files()
			var spans []Span
			for range 4 {
				before := w.take()
				w.scramble(r)
				spans = append(spans, Span{before, w.take()})
			}
			w.undo(spans[2+seed%3:]...)
			w.undo(spans...)
			w.wantFiles(want)
			if again := w.undo(spans...); len(again) > 0 || w.take() != spans[0].Before {
				t.Errorf("the state has another name, or a second undo changed %q", again)
			}
		})
	}
}

// scramble makes random edits. It leaves no empty folder, which no snapshot would hold.
func (w space) scramble(r *rand.Rand) {
	names := []string{"a", "a b", "-n", "*", "[a]", ":(top)", "x\ny", `q"\`, "é"}
	if probe := filepath.Join(w.t.TempDir(), "\xff"); os.WriteFile(probe, nil, 0o600) == nil {
		names = append(names, "\xff")
	}
	for range 15 {
		path := w.root
		for range r.IntN(3) {
			path = filepath.Join(path, names[r.IntN(len(names))])
			if info, err := os.Lstat(path); err != nil || !info.IsDir() {
				w.must(errors.Join(os.RemoveAll(path), os.Mkdir(path, 0o755)))
			}
		}
		path = filepath.Join(path, names[r.IntN(len(names))])
		w.must(os.RemoveAll(path))
		if r.IntN(4) == 0 {
			w.must(os.Symlink(names[r.IntN(len(names))], path))
			continue
		}
		w.must(os.WriteFile(path, fmt.Appendf(nil, "%d\r\n", r.IntN(4)), []fs.FileMode{0o644, 0o755}[r.IntN(2)]))
	}
}
