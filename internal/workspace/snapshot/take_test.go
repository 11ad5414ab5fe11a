//go:build unix

package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/internal/workspace/git"
)

const committed = "git init -q; echo 1 >a; git add a; git commit -qm a\n"

func TestWhatIsRecorded(t *testing.T) {
	for _, tt := range []struct{ name, setup, step, want string }{
		{"empty", "", "", ""},
		{"outside git", "mkdir -p node_modules .venv d/__pycache__; touch a node_modules/a .venv/a d/__pycache__/a", "", "a"},
		{"no commit", "git init -q; mkdir node_modules; touch node_modules/a", "", "node_modules/a"},
		{"excludes", `git init -q; mkdir -p ~/.config/git; printf 'g\nkept' >~/.config/git/ignore
			printf 'l\n!kept' >.git/info/exclude; echo i >.gitignore; touch g l i kept`, "", ".gitignore kept"},
		{"configured excludes", "git init -q; git config core.excludesFile '~/x'; echo b >~/x; touch a b", "", "a"},
		{"newly configured excludes", "git init -q; echo b >~/x; touch a b", "git config core.excludesFile '~/x'", "a"},
		{"tracked though ignored", "git init -q; echo d >.gitignore; mkdir -p d/e; touch d/a d/e/b; git add -f d/e/b", "touch d/e/c", ".gitignore d/e/b"},
		{"no longer tracked", committed + "echo a >.gitignore", "git rm -q --cached a", ".gitignore"},
		{"newly excluded", "git init -q; touch a b", "echo b >.git/info/exclude", "a"},
		{"ignore file that ignores itself", "mkdir d; touch a d/b", "echo '*' >d/.gitignore", "a"},
		{".mam", "git init -q; mkdir .mam; touch .mam/x; git add .mam; echo '!.mam' >.gitignore", "", ".gitignore"},
		{"nested repositories", "git init -q; git init -q n; git init -q n/m; touch n/a n/m/a", "touch n/b n/m/b", "n/a n/b n/m/a n/m/b"},
		{"an empty .git", "git init -q; echo b >.gitignore; mkdir -p n/.git; touch n/a n/b n/c; git add -f n/b", "", ".gitignore n/a n/b n/c"},
		{"file to repository", "touch n", "rm n; mkdir n; cd n; " + committed, "n/a"},
		{"submodule", "mkdir ~/s; (cd ~/s; " + committed + "); git init -q; git -c protocol.file.allow=always submodule -q add ~/s s", "touch s/b", ".gitmodules s/a s/b"},
		{"a submodule's own rules", "mkdir -p ~/s/lib; (cd ~/s; touch lib/s.c; git init -q; git add .; " + committed + `); git init -q
			git -c protocol.file.allow=always submodule -q add ~/s s; echo lib/ >.gitignore; echo x >.git/modules/s/info/exclude
			mkdir lib; touch lib/a`, "touch s/lib/new.c s/x", ".gitignore .gitmodules s/a s/lib/new.c s/lib/s.c"},
		{"an ignored submodule", "git init -q; mkdir lib; (cd lib; " + committed + "); git add lib; echo lib/ >.gitignore", "", ".gitignore lib/a"},
		{"letter case", "git init -q; git config core.ignorecase true; echo build/ >.gitignore", "mkdir BUILD; touch BUILD/a", ".gitignore"},
		{"empty HEAD", "touch a", ": >.mam/snapshots/git/HEAD; touch b", "a b"},
		{"damaged config", "touch a", "echo [ >.mam/snapshots/git/config; touch b", "a b"},
		{"deleted layouts", "touch a", "rm -r .mam/snapshots/git/layouts; touch b", "a b"},
		{"linked worktree", "r=$PWD; mkdir ~/m; cd ~/m; " + committed + "printf 'a\nb' >.git/info/exclude; git worktree add -q $r", "touch b c", "a c"},
		{"sha256", "git init -q --object-format=sha256; echo a >.gitignore; touch a; git add -f a", "", ".gitignore a"},
		{"mid-merge", committed + "git checkout -qb x; echo 2 >a; git commit -qam x; git checkout -q -; echo 3 >a; git commit -qam y", "! git merge x", "a"},
		{"damaged user index", committed, "echo junk >.git/index; touch b", "a b"},
		{"FIFOs", "mkfifo p; touch a b", "rm b; mkfifo b", "a"},
		{"stale lock", "touch a", "touch b .mam/snapshots/git/index.lock", "a b"},
		{"damaged index", "touch a", "echo junk >.mam/snapshots/git/index", "a"},
		{"deleted store", "touch a", "rm -rf .mam", "a"},
		{"deleted objects", "touch a", "rm -rf .mam/snapshots/git/objects", "a"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newSpace(t, tt.setup)
			w.take()
			w.take()
			w.sh(tt.step)
			w.wantRecorded(strings.Fields(tt.want)...)
			w.Store = openIn(w.root)
			w.wantRecorded(strings.Fields(tt.want)...)
		})
	}
}

func TestIgnoredFilesDoNotRenameAState(t *testing.T) {
	w := newSpace(t, "echo '*.o' >.gitignore; echo 1 >a")
	if span := w.step("touch a a.o"); span.Before.Tree != span.After.Tree {
		t.Errorf("got two names: %v", span)
	}
}

func TestUnreadableFiles(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read every file")
	}
	w := newSpace(t, "mkdir d; echo 1 | tee a b d/c; chmod 0 b d")
	w.wantRecorded("a")
	w.undo(w.step("chmod 700 b d"))
	w.wantRecorded("a", "b", "d/c")
	w.sh("echo 22 >a; chmod 0 a")
	w.wantRecorded("b", "d/c")
}

func TestTheUsersGitIsLeftAlone(t *testing.T) {
	w := newSpace(t, committed+`echo 2 >a; git stash -q; echo 3 >a; git add a
		mkdir ~/hooks; printf '#!/bin/sh\ntouch ~/ran\n' >~/hooks/post-index-change; chmod +x ~/hooks/*
		for key in core.fsmonitor diff.external; do git config --global $key ~/hooks/post-index-change; done
		git config --global core.hooksPath ~/hooks`)
	const state = "find .git -type f -exec cksum {} + | sort; ls ~"
	want := w.sh(state)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(w.root, ".git", "index"))
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(w.root, ".git", "objects"))
	span := w.step("echo 4 >a; echo 1 >b")
	w.must(w.Diff(t.Context(), &strings.Builder{}, []Span{span}))
	w.undo(span)
	if got := w.sh(state); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestManyFilesShareAPack(t *testing.T) {
	w := newSpace(t, "for i in $(seq 300); do echo $i >$i; done")
	w.take()
	if loose, _ := filepath.Glob(w.own("objects", "??", "*")); len(loose) > 1 {
		t.Errorf("%d loose objects", len(loose))
	}
}

func TestFilesThatVanish(t *testing.T) {
	w := newSpace(t, "touch a")
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := 0; ctx.Err() == nil; i++ {
			dir := filepath.Join(w.root, fmt.Sprint(i%3))
			_ = os.Mkdir(dir, 0o755)
			for j := range 20 {
				_ = os.WriteFile(filepath.Join(dir, fmt.Sprint(j)), make([]byte, i%50*2000), 0o644)
			}
			_ = os.RemoveAll(filepath.Join(w.root, fmt.Sprint((i+1)%3)))
		}
	}()
	defer func() { stop(); <-done }()
	for range 20 {
		w.take()
	}
}

func TestTakeAfterAKill(t *testing.T) {
	const rootVar = "SNAPSHOT_TEST_ROOT"
	for root := os.Getenv(rootVar); root != ""; {
		_ = os.WriteFile(filepath.Join(root, "a"), []byte(time.Now().String()), 0o644)
		_, _ = openIn(root).Take(t.Context())
	}
	w := newSpace(t, "echo 1 >a; for i in $(seq 120); do echo $i >$i; done")
	want := w.take()
	for i := range 12 {
		if i%2 == 0 {
			w.sh("rm -rf .mam")
		}
		cmd := exec.Command(os.Args[0], "-test.run=^TestTakeAfterAKill$", "-test.timeout=10s")
		cmd.Env = append(os.Environ(), rootVar+"="+w.root)
		w.must(cmd.Start())
		time.Sleep(time.Duration(5+i*6) * time.Millisecond)
		w.must(cmd.Process.Kill())
		_ = cmd.Wait()
		w.sh("echo 1 >a")
		if got := w.take(); got.Tree != want.Tree {
			t.Fatalf("kill %d: got %s, want %s", i, got, want)
		}
	}
}

func TestTakeErrors(t *testing.T) {
	w := newSpace(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.Take(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := w.Take(t.Context()); !errors.Is(err, git.ErrMissing) {
		t.Errorf("without git: got %v", err)
	}
}

func TestRulesFromAConfigThatTheEnvironmentNames(t *testing.T) {
	w := newSpace(t, "git init -q; printf '[core]\\nexcludesFile = ~/x' >~/config; echo b >~/x; touch a b")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(os.Getenv("HOME"), "config"))
	w.wantRecorded("a")
}

func TestKeepOnlyFreesTheRest(t *testing.T) {
	w := newSpace(t, "for i in $(seq 120); do echo $i >$i; done")
	old, kept := w.step("echo old >1"), w.step("echo kept >1; rm 2")
	w.must(w.KeepOnly(t.Context(), []State{kept.Before, kept.After}))
	w.Store = openIn(w.root)
	if _, err := w.Changes(t.Context(), []Span{old}); !errors.Is(err, ErrMissing) {
		t.Errorf("got %v", err)
	}
	w.take()
	if w.undo(kept); w.sh("cat 1 2") != "old\n2\n" {
		t.Error("what was kept does not undo")
	}
}
