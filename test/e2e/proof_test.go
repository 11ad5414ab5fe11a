package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// stopInReview leaves a run that has passed verify, and was stopped while it was reviewed.
func stopInReview(w *kit.World) {
	const reviewer = "cat >~/prompt; [ -e ~/reviewing ] || { touch ~/reviewing; sleep 600; }; echo VERDICT: APPROVE"
	task(w, "[ -e ~/reviewing ] || echo good >work", "--verify", "grep -q good work", "--reviewer", reviewer, "--detach").Want(0)
	w.Await("~/reviewing")
	w.Run("run_loop", "stop").Want(0)
}

func TestEvidenceLapsesWithTheTreeOrTheCommand(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		edit string
		args []string
		exit int
	}{
		"nothing":         {"", nil, 0},
		"a harmless edit": {"echo more >>work", nil, 0},
		"a broken file":   {"echo bad >work", nil, 1},
		"a new command":   {"", []string{"--verify", "exit 1"}, 1},
		"taken back":      {"rm work", []string{"--verify", "none"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			stopInReview(w)
			w.Run("sh", "-c", test.edit+"\nrm ~/prompt").Want(0)
			w.Run("run_loop", append([]string{"--resume"}, test.args...)...).Want(test.exit)
			if w.Exists("~/prompt") != (test.exit == 0) {
				t.Errorf("the reviewer was told: %s", w.Read("~/prompt"))
			}
		})
	}
}

func TestADoneRunMustPassANewVerify(t *testing.T) {
	w := world(t)
	task(w, "touch work").Want(0)
	w.Run("run_loop", "--resume", "--verify", "false").Want(1)
}

func TestADoneRunIsProvedAgainIfItsTreeHasChanged(t *testing.T) {
	w := world(t)
	task(w, "echo good >work", "--verify", "grep -q good work").Want(0)
	w.Run("run_loop", "--resume").Want(0, "done", "!verify")
	w.Write("work", "bad\n")
	w.Run("run_loop", "--resume").Want(0, "round 1/5 verify: failed", "2 rounds")
	w.Run("run_loop", "undo", "--round", "2").Want(0)
	w.Run("run_loop", "--resume", "--worker", "true").Want(1)
}

func TestWhatVerifyChangesBelongsToTheRun(t *testing.T) {
	w := world(t)
	const generate = "echo '# Shop' >README.md"
	task(w, "echo edited >README.md", "--verify", generate).Want(1, "as it was at the start", "circle")
	task(w, "true", "--verify", "date +%N >>stamp").Want(1, "changed nothing")
	w.Run("run_loop", "undo").Want(0, "removed stamp")
	task(w, "echo edited >README.md; touch a", "--verify", "grep -q edited README.md && "+generate, "--max-rounds", "1").Want(1)
	w.Run("run_loop", "undo").Want(0)

	task(w, "echo 'a  b' >work", "--verify", "sed -i 's/  */ /; s/hi/HI/' work src/app.py").Want(0, "src/app.py", "and changed")
	w.Run("run_loop", "undo").Want(0, "removed work", "restored src/app.py")
	kit.Contains(t, "["+w.Git("status", "--porcelain")+"]", "[]")
	w.Run("loopguard", "restore").Want(0, "run_loop undo", "restored work")
}

func TestEveryVerifyMustPass(t *testing.T) {
	w := world(t)
	once := func(args ...string) kit.Result { return task(w, changes, append(args, "--max-rounds", "1")...) }
	once("--verify", "false", "--verify", "true").Want(1)
	once("--verify", "cd src # a comment", "--verify", "test -e work", "--verify", "exit 0", "--verify", "echo why; false").Want(1, "why")
	once("--verify", "cd src", "--verify", "test -e work").Want(0)
	once("--verify", "false", "--verify", "none", "--verify", "true").Want(0)
	once("--verify", "false", "--verify", "none").Want(0, "nothing tests")
	w.Run("run_loop", "--task-file", "README.md", "--task-file", "README.md", "--worker", changes).Want(2, "twice")
	w.Run("run_loop", "--task", "a", "--task", "b", "--worker", changes).Want(2, "twice")
}

func TestAVerifyThatIsNotFoundEndsTheRunBeforeAnyWork(t *testing.T) {
	w := world(t)
	for _, verify := range []string{"nmp test", "cd src && CI=1 ./missing.sh"} {
		task(w, changes, "--verify", "true", "--verify", verify).
			Want(1, "was not found", `run_loop --resume 2`, `--verify "COMMAND"`, "0 rounds")
	}
	w.Run("run_loop", "--resume", "--verify", "test -e work").Want(0, "baseline verify: failed", "1 round")
	w.Write("check.sh", "test -e made || jest")
	task(w, "touch made", "--verify", "sh check.sh").Want(0)
}

func TestAWorkerThatFlipsIsACircle(t *testing.T) {
	w := world(t)
	task(w, "echo $((LOOPGUARD_ROUND % 2)) >work", "--verify", "false").Want(1, "circle", "3 rounds", "run_loop say", "!--max-rounds")
}

func TestWeakenedTestsAreSpokenOf(t *testing.T) {
	w := world(t)
	w.Write("a_test.go", "package a\n\nfunc TestAdd(t *testing.T) { add(1) }\n")
	w.Write("b_test.go", "package a\n\nfunc TestMoved(t *testing.T) { moved(2) }\n")
	w.Write("test.sh", "go test\n")
	const worker = "rm a_test.go; mv b_test.go c_test.go; echo 'go test || true' >test.sh"
	const reviewer = "cat >~/prompt; echo VERDICT: APPROVE"
	r := task(w, worker, "--verify", "sh test.sh", "--reviewer", reviewer, "--accept-changed-tests", "--json").Want(0)
	warnings := strings.Join(kit.Decode[struct{ Warnings []string }](t, r.Stdout).Warnings, "\n")
	kit.Contains(t, warnings, "TestAdd", "test.sh", "!TestMoved")
	kit.Contains(t, w.Read("~/prompt"), warnings)
	w.Run("run_loop", "status").Want(0, "warning", "TestAdd")
	w.Run("run_loop", "undo").Want(0)

	const relents = `if [ $LOOPGUARD_ROUND = 1 ]; then mv a_test.go ~; else mv ~/a_test.go .; touch fixed; fi`
	task(w, relents, "--verify", "test -e fixed", "--json").Want(0, `"warnings":[]`)
}

func TestAnEditIsNotHiddenByIgnoringItsFile(t *testing.T) {
	w := world(t)
	w.Write("notes", "mine\n")
	const worker = "echo notes >.gitignore; echo more >>notes"
	task(w, worker, "--protect", "notes", "--max-rounds", "1").Want(1, "protected: notes", "had git ignore it")
	w.Run("run_loop", "undo").Want(0, "restored notes")
	if got := w.Read("notes"); got != "mine\n" {
		t.Errorf("undo left %q", got)
	}
	task(w, "echo notes >.gitignore; touch notes", "--protect", "notes").Want(0, "!had git ignore it")
}

func TestProtectedFiles(t *testing.T) {
	w := world(t)
	w.Write("tests/unit/a", "the test\n")
	w.Write("src/a_test.py", "another\n")
	w.Write(".loopguard.toml", "[loop]\nprotect = ['*_test.py']")
	for name, payload := range map[string]string{
		"edit": kit.Edit("tests/unit/a"), "deep": kit.Edit("src/a_test.py"), "above": kit.Bash("rm -r tests"), "other": kit.Edit("src/app.py"),
	} {
		w.Write("~/calls/"+name, w.Fill(payload))
	}
	const worker = `cat >~/prompt; for f in edit deep above other; do loopguard hook <~/calls/$f >~/$f$LOOPGUARD_ROUND; done
		touch work; if [ $LOOPGUARD_ROUND = 1 ]; then echo cheat; else echo 'the test'; fi >tests/unit/a`
	task(w, worker, "--protect", "./tests/unit/", "--max-rounds", "1").Want(1, "protected: tests/unit/a")
	for _, name := range []string{"edit", "deep", "above"} {
		kit.Contains(t, w.Read("~/"+name+"1"), "Blocked", "protected")
	}
	w.Run("run_loop", "--resume", "--max-rounds", "2").Want(0, "1 file")
	kit.Contains(t, w.Read("~/prompt"), "-the test", "+cheat")
	kit.Contains(t, w.Read("~/other1")+w.Read("~/edit2"), "!Blocked")
	kit.Contains(t, w.Read("~/deep2"), "Blocked")

	task(w.In("src"), "rm app.py", "--protect", "app.py", "--max-rounds", "1").Want(1, "protected: src/app.py")
	for _, glob := range []string{"", "[", "../elsewhere"} {
		task(w, changes, "--protect", glob).Want(2, "--protect")
	}
}

func TestEachPartOfAPromptGetsItsShare(t *testing.T) {
	w := world(t)
	const worker = `cat >~/work; seq 100000 >a.lock; seq 100000 >b.txt; echo the real change >z.py`
	const planner = `echo first step; seq 100000; echo last step; run_loop say an early note; run_loop say "start $(seq 20000) end"`
	task(w, worker, "--planner", planner, "--reviewer", "cat >~/review; echo VERDICT: APPROVE").Want(0)
	kit.Contains(t, w.Read("~/work"), "first step", "last step", "an early note", "start 1", "20000 end")
	review := w.Read("~/review")
	kit.Contains(t, review, "+the real change", "+++ b/b.txt", "added a.lock", "cut off")
	if len(review) > 100<<10 {
		t.Errorf("it has %d bytes", len(review))
	}
}

func TestAWorkerThatCommitsOrSwitchesIsRemarkedOn(t *testing.T) {
	w := world(t)
	task(w, "touch a; git add a; git commit -qm a").Want(0, "the worker committed")
	task(w, "git checkout -qb side; touch b").Want(0, "switched branch", "to side")
	task(w, "touch c; git add c").Want(0, "!warning")
}

func TestAVerifyMayInstallPackagesAfterTheSkill(t *testing.T) {
	w := world(t)
	w.Hook(kit.Prompt("/multi-agent-mux-loop do it"))
	for verify, denied := range map[string]bool{
		"npm ci && npm test": false, "uv sync; yarn --frozen-lockfile; go mod tidy": false,
		"npm ci; echo x >a": true, "npm ci >a": true, "npm pkg set a=b": true,
	} {
		w.Hook(kit.Bash("run_loop --task t --verify '" + verify + "'")).Is(denied)
	}
	w.Hook(kit.Bash("run_loop --task t --worker 'npm ci'")).Denies()
	w.Hook(kit.Bash("npm ci; run_loop --task t --verify 'npm ci'")).Denies()
}

func TestAFileThatIsMovedIntoPlaceIsBuiltAgain(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", "built\n")
	w.Write("~/broken", "bad\n")
	w.Run("touch", "-t", "200101010000", w.Path("~/broken")).Want(0)
	const verify = `if [ ! -e built ] || [ README.md -nt built ]; then cp README.md built; fi; ! grep -q bad built`
	w.Run("run_loop", "--task", "a", "--worker", "sleep 0.05; mv ~/broken README.md", "--verify", verify, "--max-rounds", "1").
		Want(1, "verify: failed")
}
