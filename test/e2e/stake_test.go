package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// wantRules checks what each command is asked about, if anything.
func wantRules(w *kit.World, rules map[string]string) {
	w.T.Helper()
	for command, rule := range rules {
		if got := explainIn(w, command); got.Rule != rule {
			w.T.Errorf("%s: want %q, got %+v", command, rule, got)
		}
	}
}

func TestNoQuestionAboutACleanTree(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", "build\n")
	w.Write("build/a", "output")
	w.Write("src/app.py.orig", "left by a merge")
	w.Run("rm", "README.md")
	wantRules(w, map[string]string{
		"git reset --hard": "", "git clean -fdx": "", "git checkout -- .": "", "git stash clear": "",
		"git clone u x && cd x && git reset --hard v1": "",
		`cd "$(pick)" && git reset --hard`:             "git.discard",
	})
	w.Write("src/app.py", "staged")
	w.Git("add", "src/app.py")
	wantRules(w, map[string]string{
		"git checkout -- .": "", "git checkout HEAD -- .": "git.discard", "git commit -m a && git reset --hard": "",
	})
}

func TestAQuestionAboutWhatADiscardWouldLose(t *testing.T) {
	w := project(t)
	const asks = "git.discard"
	wantRules(w, map[string]string{
		"cd pkg && git reset --hard": asks, "git restore 'src/*'": asks, "git restore lib '*.md'": "",
		"git checkout -- src/app.py": "", "git clean -fd lib build": "", "git clean -fX pkg": asks,

		"git stash && git reset --hard":                            "",
		"git stash push src && git reset --hard":                   asks,
		"git stash && git stash drop":                              asks,
		"git stash && git clean -fd":                               asks,
		"git stash -u && git clean -fd":                            "",
		"git stash -u && git clean -fdx":                           asks,
		"git stash -a && git clean -fdx":                           "",
		"git commit -am a && git reset --hard":                     "",
		"git commit -m a && git reset --hard":                      asks,
		"git commit -m a src 'ven*.go' && git reset --hard":        "",
		"git add -A && git commit -m a && git clean -fd":           "",
		"cd src && git add . && git commit -m a; git reset --hard": asks,
		"git stash && git add -A && git reset --hard":              asks,
		"git -C ~/notes stash && git reset --hard":                 asks,
	})
	w.Write("todo", "a sixth")
	kit.Contains(t, explainIn(w, "git clean -fdx").Reason, ".env, bin/deploy, ", " and 1 more", "git stash --all", "!build")
	w.Write(".git/index", "damaged")
	wantRules(w, map[string]string{"git reset --hard": asks})
}

func TestRemovingARepository(t *testing.T) {
	w := project(t)
	for _, clone := range []string{"pushed", "ahead", "dirty", "stashed", "detached"} {
		w.Git("clone", "-q", ".", "deps2/"+clone)
	}
	w.Git("-C", "deps2/ahead", "commit", "--allow-empty", "-qm", "mine")
	w.Git("-C", "deps2/detached", "checkout", "-q", "--detach")
	w.Git("-C", "deps2/detached", "commit", "--allow-empty", "-qm", "mine")
	w.Write("deps2/dirty/new", "mine")
	w.Write("deps2/pushed/a.log", "noise")
	w.Write("deps2/stashed/README.md", "mine")
	w.Git("-C", "deps2/stashed", "stash", "-q")
	w.Git("clone", "-q", "deps2/ahead", "../beside")
	w.Git("init", "-q", "build/fetched")
	w.Write("build/fetched/a", "output")
	const asks = "remove.folder"
	wantRules(w, map[string]string{
		"rm -rf deps2/pushed": "", "rm -rf ../beside": "", "rm -rf deps2/dirty/.git": "", "rm -rf build": "",
		"rm -rf deps2/ahead": asks, "rm -rf deps2/dirty": asks, "rm -rf deps2/stashed": asks, "rm -rf deps2/detached": asks,
		"rm -rf deps2": asks, "rm -rf deps2/a*": asks, "rm -rf deps2/ahead/.git": "remove.git", "rm -rf ~/bin": asks,
	})
	parent := w.In("..")
	kit.Contains(t, explainIn(parent, "rm -rf shop").Reason, "that no remote has")
	wantRules(parent, map[string]string{"rm -rf beside": "", "rm -rf shop/src": ""})
}

func TestOutsideGitASaveMakesTheQuestionNeedless(t *testing.T) {
	t.Parallel()
	w := kit.NewBare(t)
	w.Write("src/a", "the only copy")
	wantRules(w, map[string]string{"rm -rf src": ""})
	w.Config("[saves]\nenabled = false")
	wantRules(w, map[string]string{"rm -rf src": "remove.folder"})
}

func TestADotfilesRepositoryMakesNothingOutput(t *testing.T) {
	w := project(t)
	w.Git("init", "-q", w.Home)
	w.Write("~/.gitignore", "*\n")
	wantRules(w, map[string]string{"rm -rf ~/bin": "remove.folder"})
}

func TestWhatACallUnstagesIsAtStake(t *testing.T) {
	w := project(t)
	w.Git("add", "-A")
	const asks = "git.discard"
	wantRules(w, map[string]string{
		"git reset && git checkout -- .": asks, "git restore --staged . && git restore .": asks,
		"git reset HEAD && git clean -fd": asks, "git add -A; git reset; git checkout .": asks,

		"git reset --soft && git checkout -- .": "", "git reset -- lib && git checkout -- .": "",
		"git reset && git restore bin/": "", "git reset && git clean -fd vendor/": "",
		"git reset && cd lib && git clean -fd": "", "git reset && git add -A && git checkout .": "",
	})
	wantSaves(w, map[string]string{
		"git reset HEAD src/app.py && git checkout src/app.py": "src/app.py",
		"git reset && git clean -fd src":                       "src/a.pyc src/debug.log src/new.py",
		"git rm --cached src/app.py && git clean -fd src":      "src/app.py",
	})
}

func TestAStashThatIsPoppedAndDiscardedIsRecorded(t *testing.T) {
	w := project(t)
	w.Git("stash", "-q")
	w.Hook(kit.Bash("git stash pop")).Passes()
	w.Hook(kit.Bash("git stash; git stash pop; git checkout -- src/app.py")).Passes()
	w.Hook(kit.Bash("git stash pop && git checkout -- src/app.py")).Passes()
	if all := savesOf(w); len(all) != 1 || len(all[0].Commits) != 1 {
		t.Errorf("got %+v", all)
	}
}

func TestCleaningARepositoryThatTheCallMakesIsSaved(t *testing.T) {
	t.Parallel()
	w := kit.NewBare(t)
	w.Write("src/a", "the only copy")
	wantSaves(w, map[string]string{"git init && git clean -fd": "src/a"})
}

func TestGitsOtherWaysToDiscard(t *testing.T) {
	w := project(t)
	const changed = "src/app.py vendor/patched.go"
	routine := map[string]string{
		"git merge --abort": changed, "git rebase --skip": changed, "git reset --merge": changed,
		"git checkout --theirs .": changed, "git restore --ours src": "src/app.py",
		"git restore --pathspec-from-file list": changed, "git checkout --pathspec-from-file=-": changed,
		"git -c clean.requireForce=false clean src": "src/new.py", "git mv -f README.md src/app.py": "src/app.py",
		"git rebase --continue": "", "git read-tree --reset HEAD": "", "git checkout-index -a": "",
	}
	wantSaves(w, routine)
	for command := range routine {
		wantRules(w, map[string]string{command: ""})
	}
	wantRules(w, map[string]string{"git checkout-index -fa": "git.discard", "git read-tree -u --reset @": "git.discard"})
}

func TestWorkInASubmoduleIsSaved(t *testing.T) {
	w := world(t)
	w.Git("clone", "-q", ".", "../upstream")
	w.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", w.Path("../upstream"), "sub")
	w.Git("commit", "-qm", "sub")
	w.Write("sub/README.md", "mine")
	const work = "sub/README.md"
	wantSaves(w, map[string]string{
		"git submodule update --init --force": work, "git submodule deinit -f sub": work, "git rm -f sub": work,
		"git submodule foreach 'git reset --hard'": work, "cd src; git reset --hard --recurse-submodules": work,
		"git submodule update --init": "", "git submodule foreach git status": "", "git reset --hard": "",
	})
}

func TestAMonoreposOutputTakesFewQuestions(t *testing.T) {
	w := project(t)
	for i := range 40 {
		w.Write(fmt.Sprint("packages/", i, "/build/a"), "output")
	}
	w.Write("packages/8/build/kept", "source")
	w.Git("add", "-f", "packages/8/build/kept")
	w.Write("packages/9/bin/tool", "source")
	git, err := exec.LookPath("git")
	kit.Check(t, err)
	w.Program("git", "echo >>~/asked; exec "+git+` "$@"`)
	wantSaves(w, map[string]string{"rm -rf packages/*/b*": "packages/8/build/kept packages/9/bin/tool"})
	if asked := strings.Count(w.Read("~/asked"), "\n"); asked > 20 {
		t.Errorf("git ran %d times", asked)
	}
}
