package e2e

import (
	"fmt"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// These tests hold how a task's commit is made, and what keeps it from landing.

func TestACommitThatFailsForAStrangerGoesBackToItsWorker(t *testing.T) {
	t.Parallel()
	const needsFile = "test ! -e uses || test -e src/build/m.py"
	for name, tt := range map[string]struct{ ignores, work, mend, verify string }{
		"an ignored folder": {".gitignore", "mkdir src/build; touch src/build/m.py", "git add -f src/build", needsFile},
		"a global ignore": {
			"~/.config/git/ignore", "mkdir src/build; touch src/build/m.py", "git add -f src/build", needsFile,
		},
		"an ignored file": {
			".gitignore", "echo data >a.fixture", "echo '!a.fixture' >>.gitignore", "test ! -e uses || test -e a.fixture",
		},
		"a folder that is no longer ignored": {
			".gitignore", "mkdir src/build; echo m >src/build/m.py", "echo >.gitignore", needsFile,
		},
		"an empty folder": {"", "mkdir out", "touch out/.keep", "test ! -e uses || test -d out"},
		"CRLF": {
			"", `echo '* text' >.gitattributes; printf 'a\r\n' >f`, "echo 'f -text' >.gitattributes",
			"test ! -e uses || test $(wc -c <f) = 3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			if tt.ignores != "" {
				commitFiles(w, tt.ignores, "build/\n*.fixture\n", "other", "")
			}
			list := []string{"a | do: touch uses; " + tt.work + " | do2: touch mended; " + tt.mend}
			runList(w, list, "--verify", tt.verify).Want(0, "verify fails in a fresh checkout")
			kit.Contains(t, w.Read("~/prompt1"), "could not land: verify fails in a fresh checkout")
			wantEveryCommitPasses(w, backlogOf(w, "done").Branch, "test -e mended && { "+tt.verify+"; }")
		})
	}
}

func TestObjectionsGoToTheWorkerAndThenToAPerson(t *testing.T) {
	t.Parallel()
	const key = `printf -- '-----BEGIN %s KEY-----\n%064d\n' PRIVATE 0 >bad`
	for name, tt := range map[string]struct{ work, objection string }{
		"a copy":          {"cp .env bad", "may be secret"},
		"a key":           {key, "private key"},
		"a large file":    {"head -c 11000000 /dev/zero >bad", "over 10 MiB"},
		"an outside link": {"ln -s $LOOPGUARD_ORIGIN/src bad", "leads out"},
		"a climbing link": {"ln -s ../elsewhere bad", "leads out"},
		"dependencies":    {"mkdir -p bad/node_modules; touch bad/node_modules/x; git add bad", "dependency folder"},
	} {
		prepare := func(t *testing.T) *kit.World {
			w := world(t)
			commitFiles(w, ".gitignore", ".env\n", ".worktreeinclude", ".env\n", ".env", "swordfish")
			return w
		}
		t.Run(name+" is taken out", func(t *testing.T) {
			w := prepare(t)
			runList(w, []string{"a | do: touch a; " + tt.work + " | do2: rm -r bad"}, "--verify", "true").Want(0)
			kit.Contains(t, w.Read("~/prompt1"), tt.objection)
			kit.Contains(t, w.Git("log", "--all", "--format=", "--name-only"), "!bad")
		})
		t.Run(name+" is accepted", func(t *testing.T) {
			w := prepare(t)
			runList(w, []string{"a | do: " + tt.work + " | do2: true"}, "--verify", "true").Want(1, "needs you", tt.objection)
			if task := backlogOf(w, "failed").Tasks[0]; task.Needs.Kind != "commit" || task.Rounds != 2 {
				t.Errorf("got %+v", task)
			}
			kit.Contains(t, w.Git("log", "--all", "--format=", "--name-only"), "!bad")
			w.Run("run_loop", "accept").Want(0)
			kit.Contains(t, w.Git("ls-tree", backlogOf(w, "done").Branch), "\tbad\n")
			wantNoLeftovers(w)
		})
	}
}

func TestASecretDoesNotLandByWayOfAnIgnoredFolder(t *testing.T) {
	w := world(t)
	commitFiles(w, ".gitignore", ".env\nbuild/\n", ".worktreeinclude", ".env\n", ".env", "swordfish")
	list := []string{"a | do: mkdir build; cp .env build/env; touch a | do2: git add -f build; touch b"}
	runList(w, list, "--verify", "test ! -e a -o -e b", "--max-rounds", "2").Want(1, "build/env was copied")
	kit.Contains(t, w.Git("log", "--all", "-p"), "!swordfish")
}

func TestHonestFilesMeetNoObjection(t *testing.T) {
	w := world(t)
	const work = `ln -s ../README.md src/readme; echo 'heading = "-----BEGIN PRIVATE KEY-----"' >src/pem.py; ` +
		"mkdir __pycache__; touch __pycache__/a.pyc; echo 'big filter=lfs' >.gitattributes; head -c 11000000 /dev/zero >big"
	runList(w, []string{"a | do: " + work}, "--verify", "true").Want(0, "!round 2")
}

func writeHook(w *kit.World, path, script string) {
	w.Run("chmod", "+x", w.Write(path, script+"\n")).Want(0)
}

func TestTheUsersHooksRunAtLanding(t *testing.T) {
	t.Parallel()
	t.Run("a scanner and a linter of messages", func(t *testing.T) {
		w := world(t)
		writeHook(w, ".git/hooks/pre-commit", "! git diff --cached | grep TOKEN")
		writeHook(w, ".git/hooks/commit-msg", `head -1 "$1" | grep -q ^feat: || { echo need a type; exit 1; }
			echo Checked: yes >>"$1"`)
		list := []string{"Add it | do: echo TOKEN >a | do2: cp ~/prompt1 ~/second; echo fine >a | do3: echo COMMIT: feat: add"}
		runList(w, list, "--verify", "true").Want(0)
		kit.Contains(t, w.Read("~/second"), "pre-commit hook fails", "+TOKEN")
		kit.Contains(t, w.Read("~/prompt1"), "commit-msg hook fails", "need a type")
		shown := w.Git("log", "--all", "-p", "--format=%s|%b", "^HEAD")
		kit.Contains(t, shown, "feat: add|Add it", "Checked: yes", "+fine", "!+TOKEN")
	})
	for name, ending := range map[string]string{"stages": "git add a", "only rewrites": "true", "fails for it": "false"} {
		t.Run("a formatter that "+name, func(t *testing.T) {
			w := world(t)
			writeHook(w, ".git/hooks/pre-commit", "grep -q tidy a || { echo tidy >a; "+ending+"; }")
			runList(w, []string{"a | do: echo messy >a"}, "--verify", "true", "--setup", "echo set-up >README.md").
				Want(0, "!round 2")
			kit.Contains(t, w.Git("show", "--format=", backlogOf(w, "done").Branch), "+tidy", "!messy", "!README")
		})
	}
	t.Run("one that set-up has to make", func(t *testing.T) {
		w := world(t)
		commitFiles(w, ".gitignore", ".husky/_\n")
		writeHook(w, ".husky/_/pre-commit", "touch ~/hooked")
		w.Git("config", "core.hooksPath", ".husky/_")
		runList(w, []string{"a | do: touch a", "b | do: touch b"}, "--verify", "true").Want(1, "pre-commit hook", "is missing")
		backlogOf(w, "failed waiting")
		w.Run("run_loop", "--resume", "--setup", "cp -R $LOOPGUARD_ORIGIN/.husky .").Want(0)
		w.Await("~/hooked")
	})
}

func TestACommitIsSignedIfTheUsersAre(t *testing.T) {
	t.Parallel()
	const signs = `cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo a signature`
	for program, wants := range map[string][]string{
		signs:    {"gpgsig a signature", "!--gpg-sign"},
		"exit 1": {"!gpgsig", "git rebase --force-rebase --gpg-sign"},
	} {
		t.Run(wants[0], func(t *testing.T) {
			w := world(t)
			w.Git("config", "gpg.program", w.Program("signer", program))
			w.Git("config", "commit.gpgSign", "true")
			report := runList(w, []string{"a | do: touch a"}, "--verify", "true").Want(0).Stdout
			kit.Contains(t, w.Git("cat-file", "commit", backlogOf(w, "done").Branch)+report, wants...)
		})
	}
}

func TestAConflictWithNoMarkersIsNeverResolvedBySilence(t *testing.T) {
	t.Parallel()
	conflict := func(w *kit.World, answer string) kit.Result {
		list := []string{first + `printf '\0a' >logo`, second + `printf '\0b' >logo; touch b | do2: ` + answer + " | do3: true"}
		return runList(w, list, "--parallel", "2", "--max-rounds", "1", "--verify", "true")
	}
	t.Run("silence", func(t *testing.T) {
		w := world(t)
		conflict(w, "touch other").Want(1, "not resolved after 2 tries", "logo has no markers")
		if task := backlogOf(w, "done failed").Tasks[1]; w.Git("show", task.Branch+":logo") != "\x00b" || task.Rounds != 3 {
			t.Errorf("the task's own side is not parked: %+v", task)
		}
		w.Run("run_loop", "--resume", "--worker", "touch more").Want(1, "logo has no markers")
		w.Run("run_loop", "--resume", "--worker", `printf '\0ab' >logo`).Want(0)
	})
	for answer, want := range map[string]string{
		"echo KEEP: logo": "\x00a",
		`git checkout $(sed -n 's/.*is in the commit \([0-9a-f]*\).*/\1/p' ~/prompt2) -- logo`: "\x00b",
	} {
		t.Run(answer[:4], func(t *testing.T) {
			w := world(t)
			conflict(w, answer).Want(0)
			if got := w.Git("show", backlogOf(w, "done done").Branch+":logo"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestEightTasksThatEachAddToTheChangelogAllLand(t *testing.T) {
	w := world(t)
	commitFiles(w, "CHANGELOG", "# Changes\n")
	const resolve = "cp ~/prompt$LOOPGUARD_ITEM ~/conflicted; grep -v '^[<=>]' CHANGELOG >t; mv t CHANGELOG"
	var list []string
	for n := range 8 {
		list = append(list, fmt.Sprintf("Change %d | do: echo line%[1]d >>CHANGELOG; sleep 0.5 | do2: %s", n, resolve))
	}
	const verify = "! grep '^[<=>]' CHANGELOG"
	runList(w, list, "--parallel", "4", "--max-rounds", "1", "--verify", verify).Want(0, "8 of 8")
	b := backlogOf(w, "")
	for n, task := range b.Tasks {
		if task.Rounds > 2 || strings.Count(w.Git("show", b.Branch+":CHANGELOG"), fmt.Sprint("line", n)) != 1 {
			t.Errorf("task %d met more than one conflict, or its line did not land once: %+v", n+1, task)
		}
	}
	kit.Contains(t, w.Read("~/conflicted"), "has landed meanwhile:\n\n    Change ")
	wantEveryCommitPasses(w, b.Branch, verify)
}

func TestWorkThatWaitsToLandOutlastsGitGC(t *testing.T) {
	w := world(t)
	const verify = `case $PWD in *-landing) cd $LOOPGUARD_ORIGIN; git branch >>~/branches; git gc -q --prune=now;; esac`
	runList(w, []string{first + "echo a >a", second + "echo b >b"}, "--parallel", "2", "--verify", verify).Want(0)
	b := backlogOf(w, "done done")
	kit.Contains(t, w.Read("~/branches"), b.Branch+"-1", b.Branch+"-2")
	kit.Contains(t, w.Git("show", b.Branch+":a", b.Branch+":b"), "a\nb\n")
	w.Git("fsck")
}

func TestAVerifyThatFailsBesideAnotherIsRepeatedAlone(t *testing.T) {
	w := world(t)
	// The folder stands for a fixed port. The first task to have it waits until the other has failed for it.
	const verify = `test -e work || exit 0; mkdir ~/port || { touch ~/met; exit 1; }
		until [ -e ~/met ]; do sleep 0.02; done; rmdir ~/port`
	runList(w, []string{"a | do: touch work a", "b | do: touch work b"}, "--parallel", "2", "--verify", verify).
		Want(0, "!round 2")
}

func TestALandingsVerifyIsTheNextBaseline(t *testing.T) {
	w := world(t)
	runList(w, []string{"a | do: touch a", "b | do: touch b"}, "--verify", "echo $LOOPGUARD_ITEM >>~/verifies").Want(0)
	kit.Contains(t, w.Read("~/prompt2"), "It passed before the task began")
	if got := strings.Join(strings.Fields(w.Read("~/verifies")), ""); got != "11122" {
		t.Errorf("the verifies were for the tasks %s", got)
	}
}

func TestWhileTheBranchFailsTasksGoOneAtATime(t *testing.T) {
	t.Parallel()
	const alone = "mkdir ~/busy || touch ~/crowded; sleep 0.3; rmdir ~/busy; "
	t.Run("until three have failed", func(t *testing.T) {
		w := world(t)
		const task = "t | do: " + alone + "touch f"
		runList(w, []string{task, task, task, task}, "--parallel", "4", "--max-rounds", "1", "--verify", "false").
			Want(1, "the branch itself fails verify")
		backlogOf(w, "failed failed failed waiting")
		wantGone(w, "~/crowded")
	})
	t.Run("until one has mended it", func(t *testing.T) {
		w := world(t)
		const meets = "t | do: touch f$LOOPGUARD_ITEM; until [ -e ~/prompt2 -a -e ~/prompt3 ]; do sleep 0.02; done"
		list := []string{"Mend | do: sleep 0.3; test -e ~/prompt2 || touch mended", meets, meets}
		runList(w, list, "--parallel", "3", "--max-rounds", "1", "--verify", "test -e mended").Want(0)
	})
}
