package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// These tests hold that a task's commit has all of its work, and nothing that the user keeps from git.

const usersSecret = "DB_PASSWORD=the-only-one\n"

// landedFile returns a file as the backlog's branch has it.
func landedFile(w *kit.World, name string) string {
	w.T.Helper()
	return w.Git("show", backlogOf(w, "").Branch+":"+name)
}

func landedTree(w *kit.World) string {
	w.T.Helper()
	return w.Git("ls-tree", "-r", backlogOf(w, "").Branch)
}

func TestAnIncludedFileStaysOutWhateverBecomesOfTheIgnoreRules(t *testing.T) {
	t.Parallel()
	for rules, exit := range map[string]int{"*.exe": 0, "!.env": 1} {
		t.Run(rules, func(t *testing.T) {
			w := world(t)
			commitFiles(w, ".gitignore", ".env\n", ".worktreeinclude", ".env\n", ".env", usersSecret)
			writeHook(w, ".git/hooks/pre-commit", "git add -A")
			tasks := []string{"a | do: echo '" + rules + "' >.gitignore", "b | do: touch b; echo PORT=80 >>.env | do2: true"}
			runList(w, tasks, "--verify", "true").Want(exit, "landed    1. a")
			kit.Contains(t, w.Git("log", "--all", "-p"), "!the-only-one")
		})
	}
}

func TestACopyFromTheUsersTreeIsWithheld(t *testing.T) {
	w := world(t)
	const example, generated = "DB_PASSWORD=change-me\n", "what a generator prints\n"
	commitFiles(w, ".gitignore", "*.env\n*.out\n", "example", example, "api", "old\n",
		"real.env", usersSecret, "fresh.env", example, "a.env", "{}\n", "x.out", generated, "y.out", "also the-only-one\n")
	tasks := []string{
		"a | do: cp $LOOPGUARD_ORIGIN/y.out copy | do2: echo MORE=1 >>copy",
		"b | do: cp $LOOPGUARD_ORIGIN/real.env example",
		"c | do: cp example other; echo {} >empty.json; echo what a generator prints >api",
	}
	runList(w, tasks, "--verify", "true", "--reviewer", "cat >>~/reviews; echo VERDICT: APPROVE").Want(1, "may be secret")
	backlogOf(w, "failed failed done")
	w.Run("run_loop", "diff", "--item", "1").Want(0, "copy", "!the-only-one")
	kit.Contains(t, w.Git("log", "--all", "-p")+w.Read("~/reviews"), "!the-only-one")
}

func TestWhatAWorkerHasOnlyStagedLands(t *testing.T) {
	w := world(t)
	commitFiles(w, "dos.txt", "a\r\n", "run.sh", "true\n", "dist/old.js", "old\n", "kept", "kept\n")
	runList(w, []string{
		"a | do: echo '* text=auto' >.gitattributes; git add --renormalize .",
		"b | do: git update-index --chmod=+x run.sh; touch b",
		"c | do: git rm -rq dist; echo dist/ >.gitignore; mkdir dist; touch dist/new.js",
		"d | do: echo debug >>kept; git add kept; echo kept >kept; touch d",
	}, "--verify", "true").Want(0)
	kit.Contains(t, landedTree(w), "100755", "!dist/")
	kit.Contains(t, landedFile(w, "dos.txt")+landedFile(w, "kept"), "a\nkept\n", "!debug")
}

func TestAFileOfSetUpNeverLands(t *testing.T) {
	w := world(t)
	writeHook(w, ".git/hooks/pre-commit", "touch by-hook; git add -A")
	runList(w, []string{"a | do: touch a; echo 1 >made; git add -A", "b | do: touch b"}, "--verify", "true", "--setup", "echo 1 >made").
		Want(0, "task 1: the commit lacks made", "!task 2: the commit lacks")
	kit.Contains(t, landedTree(w), "by-hook", "!made")
}

func TestASubmoduleThatIsTurnedIntoAFolderIsRefused(t *testing.T) {
	w := world(t)
	w.Write(".gitmodules", "[submodule \"lib\"]\n\tpath = lib\n\turl = ./nowhere\n")
	w.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.TrimSpace(w.Git("rev-parse", "HEAD"))+",lib")
	w.Git("add", ".gitmodules")
	w.Git("commit", "-qm", "a submodule")
	runList(w, []string{"a | do: git rm -q --cached lib; git rm -qf .gitmodules; git add -A"},
		"--verify", "true", "--setup", "mkdir -p lib; touch lib/code").Want(1, "changed the submodule lib")
}

func TestAWorkersAmendTakesNothingBack(t *testing.T) {
	w := world(t)
	commitFiles(w, "debug", "debug\n")
	runList(w, []string{"a | do: git checkout -qb fix; git rm -q debug; touch a; git add a; git commit -q --amend --no-edit"}, "--verify", "true").
		Want(0, "!moved HEAD back")
	kit.Contains(t, landedTree(w), "\ta\n", "!debug")
}

func TestAMergeDriverThatKeepsOneSideLosesNoTask(t *testing.T) {
	w := world(t)
	w.Git("config", "merge.ours.driver", "true")
	commitFiles(w, ".gitattributes", "conf merge=ours\n", "conf", "-\n-\n-\n-\n")
	tasks := []string{first + `printf 'A\n-\n-\n-\n-\n' >conf`, second + "echo B >>conf"}
	runList(w, tasks, "--verify", "true", "--parallel", "2").Want(0)
	kit.Contains(t, landedFile(w, "conf"), "A\n", "B\n")
}

func TestWhatAHookStagesJoinsTheCommitThoughSetUpWroteIt(t *testing.T) {
	w := world(t)
	commitFiles(w, "schema", "1\n", "generated", "1\n")
	writeHook(w, ".git/hooks/pre-commit", "cp schema generated; git add generated")
	runList(w, []string{"a | do: echo 2 >schema"}, "--verify", "true", "--setup", "cp schema generated").Want(0)
	kit.Contains(t, landedFile(w, "generated"), "2")
}

func TestYourEditOfTheListOnAParkedBranchIsKept(t *testing.T) {
	w := world(t)
	commitList(w, checklist("One", "Two"))
	const worker = "cat >/dev/null; touch f$LOOPGUARD_ITEM; echo A worker was here. >>TODO.md"
	w.Run("run_loop", "--tasks", "TODO.md", "--verify", "test -e ~/go", "--max-rounds", "1", "--worker", worker).Want(1)
	parked := backlogOf(w, "failed failed").Tasks[0].Branch
	w.Git("checkout", "-q", parked)
	commitList(w, checklist("One", "Two")+"\nMy notes.\n")
	w.Git("checkout", "-q", "-")
	w.Write("~/go", "")
	w.Run("run_loop", "--resume", "--max-rounds", "2").Want(0, "task 1: the commit lacks your edit", "!task 2: the commit lacks your")
	kit.Contains(t, w.Git("log", "-p", parked), "My notes.")
}
