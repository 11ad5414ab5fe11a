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
	"strings"
	"syscall"
	"testing"
	"time"
)

const secrets = "git init -q; printf '.env\\n*.db\\n/data\\n' >.gitignore; echo swordfish >.env; "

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
		{"git clean", "git init -q; echo 1 >a", "git clean -fdq -e .mam"},
		{"empty folders", "mkdir -p a b/c d; echo 1 >d/f", "echo 1 >a/f; rm -r b d/f; mkdir -p e/f"},
		{"modes that git lacks", "mkdir -m 700 d; mkdir -m 2775 e; echo 1 | tee d/a b; chmod 640 d/a; chmod 666 b", "rm -r d b; chmod 755 e"},
		{"only a mode", "echo 1 >a; chmod 600 a; touch -t 200001010000 a", "chmod 644 a; touch a"},
		{"a moved secret", secrets, "mv .env .env.bak"},
		{"a secret moved over a file", secrets + "echo 1 >a", "mv .env a"},
		{"a secret moved where a file was", secrets + "echo 1 >a", "rm a; mkdir a; mv .env a/b"},
		{"a moved folder with a database", secrets + "mkdir d; echo 1 | tee d/a d/x.db", "mv d e; echo 2 >e/b"},
		{"a moved ignored folder", secrets + "mkdir -p data/a data/empty; echo 1 >data/a/b", "mv data kept; echo 2 >kept/new"},
		{"a moved repository", "git init -q; mkdir n; cd n; " + committed, "mv n m"},
		{"a moved .git", committed, "mv .git old.git"},
		{"a file that was moved and edited", "git init -q; echo 1 >a", "mv a b; echo 2 >>b"},
		{"a large file", "", "truncate -s 65M a"},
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

func TestUndoTakesBackAChmodInTheSecondOfASnapshot(t *testing.T) {
	w := newSpace(t, "touch a b; chmod 600 a")
	before := w.files()
	w.undo(w.step("chmod 666 a; chmod 600 b"))
	w.wantFiles(before)
}

func TestUndoNamesAnIgnoredFileThatWasWritten(t *testing.T) {
	w := newSpace(t, "echo '*.env' >.gitignore; echo a >a.env; echo b >b.env")
	done, err := w.Undo(t.Context(), []Span{w.step("echo changed >a.env; touch new.env")}, keepNothing)
	if err != nil || !slices.Equal(done.Lost, []string{"a.env"}) {
		t.Errorf("got %+v, %v", done, err)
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
			_, err := w.Undo(w.t.Context(), []Span{span}, keepNothing)
			var conflict *ConflictError
			if !errors.As(err, &conflict) || !slices.Equal(conflict.Paths, []string{tt.conflict}) {
				t.Errorf("got %v, want a conflict on %s", err, tt.conflict)
			}
			w.wantFiles(want)
		})
	}
}

func TestUndoFromADamagedStoreChangesNothing(t *testing.T) {
	w := newSpace(t, "echo 1 >a")
	span := w.step("echo 2 >a; echo 1 >new")
	id := strings.TrimSpace(w.sh("echo 1 | git hash-object --stdin"))
	if err := os.Remove(w.own("objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
	want := w.files()
	if _, err := w.Undo(t.Context(), []Span{span}, keepNothing); !errors.Is(err, ErrMissing) {
		t.Errorf("got %v", err)
	}
	w.wantFiles(want)
}

func TestUndoAndEditsBetweenSpans(t *testing.T) {
	w := newSpace(t, "echo 0 >a")
	first := w.step("echo 1 >a")
	w.sh("echo mine >a; echo mine >b")
	second := w.step("echo 2 >a")
	if _, err := w.Undo(w.t.Context(), []Span{first, second}, keepNothing); err == nil {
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
			if again := w.undo(spans...); len(again) > 0 || w.take().Tree != spans[0].Before.Tree {
				t.Errorf("the state has another name, or a second undo changed %q", again)
			}
		})
	}
}

// scramble makes random edits.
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
		if r.IntN(8) == 0 {
			w.must(os.Mkdir(path, 0o700))
			continue
		}
		if r.IntN(4) == 0 {
			w.must(os.Symlink(names[r.IntN(len(names))], path))
			continue
		}
		w.must(os.WriteFile(path, fmt.Appendf(nil, "%d\r\n", r.IntN(4)), []fs.FileMode{0o644, 0o755, 0o600, 0o640}[r.IntN(4)]))
	}
}

func TestWhatWasMovedInIsNeitherShownNorRemoved(t *testing.T) {
	w := newSpace(t, secrets+"mkdir data; echo swordfish 2 >data/a; echo swordfish 3 >~/download; echo 1 >old; sleep 0.02")
	spans := []Span{
		w.step("mv .env .env.bak; echo new >.env; mv data/a a; mv ~/download .; mv old new; echo shown >>new"),
		w.step("echo more >>a; cp download copy"),
	}
	var patch strings.Builder
	w.must(w.Diff(t.Context(), &patch, spans))
	if strings.Contains(patch.String(), "swordfish") || !strings.Contains(patch.String(), "+shown") {
		t.Errorf("got\n%s", &patch)
	}
	var kept []string
	done, err := w.Undo(t.Context(), spans, func(paths []string) error { kept = paths; return nil })
	w.must(err)
	if got := w.sh("cat .env .env.bak a download old"); got != "new\nswordfish\nswordfish 2\nswordfish 3\n1\n" {
		t.Errorf("the files hold %q", got)
	}
	if !slices.Equal(done.Left, []string{".env.bak", "a", "download"}) || len(kept) != 3 {
		t.Errorf("got %+v, and kept %q", done, kept)
	}
}

func TestALargeFileIsNamedButNotCopied(t *testing.T) {
	w := newSpace(t, secrets+"truncate -s 65M a; truncate -s 66M b; sleep 0.02")
	span := w.step("echo 1 >>a; mv b c; rm .env")
	changes, err := w.Changes(t.Context(), []Span{span})
	w.must(err)
	if len(changes) != 3 || !changes[0].TooLarge || !slices.Equal(w.Large(), []string{"a", "c"}) {
		t.Errorf("got %+v, %q", changes, w.Large())
	}
	if size := w.sh("du -sk .mam | cut -f1"); len(size) > len("199\n") || size > "199" {
		t.Errorf("the store has %s KiB", size)
	}
	done, err := w.Undo(t.Context(), []Span{span}, keepNothing)
	w.must(err)
	if !slices.Equal(done.Lost, []string{".env", "a"}) || w.sh("ls") != "a\nb\n" {
		t.Errorf("got %+v", done)
	}
}

func TestUndoChangesNothingUnlessItIsKept(t *testing.T) {
	w := newSpace(t, "")
	span := w.step("echo 1 >a")
	if _, err := w.Undo(t.Context(), []Span{span}, func([]string) error { return fs.ErrPermission }); err == nil || w.sh("ls") != "a\n" {
		t.Errorf("got %v", err)
	}
}

func TestAfterAKillTimesTellTheStepFromTheUser(t *testing.T) {
	w := newSpace(t, "mkdir d; echo 1 >d/gone; echo 2 >d/renamed; echo 3 >~/old")
	before := w.take()
	w.sh("rm d/gone; mkdir made; echo 1 >made/a; echo 4 >~/new; sleep 0.03")
	killed := time.Now()
	w.sh("sleep 0.03; mv ~/old ~/new d; mv d/renamed d/mine; mkdir mine")
	after, err := w.AsOf(t.Context(), Span{before, w.take()}, killed)
	w.must(err)
	if w.undo(Span{before, after}); w.sh("echo * d/*") != "d mine d/gone d/mine d/new d/old\n" {
		t.Errorf("left: %s", w.sh("echo * d/*"))
	}
}
