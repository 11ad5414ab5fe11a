package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

func TestTheRecordOutlivesACleanTree(t *testing.T) {
	t.Parallel()
	for _, clean := range []string{"git clean -fdxq", "git clean -ffdxq", "rm -rf .mam"} {
		t.Run(clean, func(t *testing.T) {
			w := world(t)
			first := resultOf(w, task(w, "echo 1 >>README.md", "--json").Want(0)).ID
			worker := `[ $LOOPGUARD_ROUND = 2 ] && cat >~/prompt || run_loop say a note; ` + clean + `; git add -A && echo 2 >>src/app.py`
			task(w, worker, "--verify", "test $LOOPGUARD_ROUND = 2").Want(0, "2 rounds", "1 file")
			kit.Contains(t, w.Read("~/prompt"), "a note")
			w.Run("sh", "-c", clean+" && git add -A && git status --porcelain").Want(0, "!.mam")
			w.Run("run_loop", "undo").Want(0, "restored src/app.py", "!README")
			w.Run("run_loop", "undo", first).Want(0, "restored README.md")
		})
	}
}

func TestAWorkerCanStashEverything(t *testing.T) {
	w := world(t)
	const worker = "touch work; git stash -aq && sleep 0.5 && git stash pop -q && git status --porcelain >~/status"
	task(w, worker).Want(0, "!exit", "1 file")
	kit.Contains(t, "["+w.Read("~/status")+w.Git("stash", "list")+"]", "[?? work\n]")
	if w.Exists(".mam/.git") {
		t.Error("the shield is left")
	}
}

func TestARunIsSteeredFromWhereOnlyTheWorkspaceIsWritable(t *testing.T) {
	w := world(t)
	kit.Need(t, "mount")
	boxed := func(command string) kit.Result {
		const readOnly = `mount --bind ~/.local ~/.local && mount -o remount,bind,ro ~/.local || exit 77; ! touch ~/.local/a 2>/dev/null && `
		r := unshared(w, "--mount", "--pid", "--fork", "--mount-proc").Run("sh", "-c", readOnly+command)
		if r.Exit == 77 {
			t.Skip(r.Stderr)
		}
		return r
	}
	t.Cleanup(func() { w.Run("run_loop", "stop") })
	task(w, "cat >~/prompt; [ -e ~/started ] || { touch ~/started; sleep 600; }; touch work", "--detach").Want(0)
	w.Await("~/started")
	boxed("run_loop status && run_loop say a note").Want(0, "running", "Noted")
	boxed("HOME=/nowhere run_loop wait --timeout 10ms").Want(124, "running")
	boxed("run_loop stop").Want(0, "interrupted")
	w.Git("clean", "-ffdxq")
	w.Run("run_loop", "--resume").Want(0)
	kit.Contains(t, w.Read("~/prompt"), "a note")

	// A run that starts there is kept in the tree, until one outside takes it in.
	boxed("run_loop --verify none --task t --worker 'touch inside' && run_loop list").Want(0, "the task", "  t\n")
	boxed("run_loop undo").Want(0, "removed inside", "no state folder")
	boxed("run_loop --verify none --task t --worker 'echo boxed >>README.md'").Want(0)
	w.Run("run_loop", "undo").Want(0, "restored README.md")
	if w.Exists(".mam/history") || w.Exists(".mam/runs") {
		t.Error("the runs or their history are still in the tree")
	}
	w.Run("loopguard", "restore", "inside").Want(0, "restored inside")
}

func TestRunsFollowAWorkspaceThatIsMovedButNotOneThatIsCopied(t *testing.T) {
	w := world(t)
	task(w, changes).Want(0)
	w.Run("cp", "-R", ".", "../copy").Want(0)
	w.In("../copy").Run("run_loop", "list").Want(0, "No run")
	task(w, "touch second; mv ../shop ../moved").Want(1, "the workspace is gone", "--resume")
	if w.Exists(w.Workspace) {
		t.Error("the workspace was made again")
	}
	moved := w.In("../moved")
	moved.Run("run_loop", "--resume", "--worker", "true").Want(0, "second")
	moved.Run("run_loop", "undo").Want(0, "removed second")
	if list := moved.Run("run_loop", "list").Stdout; strings.Count(list, "\n") != 2 {
		t.Errorf("got %s", list)
	}
}

func TestAWorkerThatRenamesTheStartFolder(t *testing.T) {
	w := world(t)
	task(w.In("src"), "mv ../src ../lib", "--verify", "test -e app.py").Want(1, "was started is gone", "cd to where it is now")
	w.In("lib").Run("run_loop", "--resume").Want(0, "lib/app.py")
}

func TestAFolderWhoseNameIsNotUTF8(t *testing.T) {
	w := world(t)
	if os.Mkdir(w.Path("../caf\xe9"), 0o755) != nil {
		t.Skip("this file system allows no such name")
	}
	w.In("../caf\xe9").Git("init", "-q")
	there := w.In("../caf\xe9/\xff")
	task(there, changes, "--verify", "grep -q 2 work", "--max-rounds", "1", "--detach").Want(0)
	there.Run("run_loop", "wait").Want(1)
	w.In("../caf\xe9").Run("run_loop", "--resume", "--max-rounds", "2").Want(0)
	there.Run("run_loop", "undo").Want(0, "removed")
}

func TestAFolderThatADotfilesRepositoryIgnores(t *testing.T) {
	t.Parallel()
	for _, rules := range []string{"*\n", "*\n!*/\n"} {
		t.Run(rules, func(t *testing.T) {
			t.Parallel()
			w := kit.NewBare(t)
			w.Git("init", "-q", w.Home)
			w.Write("~/.gitignore", rules)
			w.Write("src/a", "1\n")
			w.Hook(kit.Prompt("/multi-agent-mux-loop do it"))
			task(w, "echo 2 >src/a").Want(0, "src/a")
			w.Hook(kit.Edit("a")).Passes()
			w.In("src").Run("run_loop", "undo").Want(0, "restored src/a")
		})
	}
}

func TestALargeFileIsSpokenOfBeforeTheWork(t *testing.T) {
	w := world(t)
	kit.Check(t, os.Truncate(w.Write("video", ""), 300<<20))
	r := task(w, "echo 1 >>video").Want(0)
	before, _, _ := strings.Cut(r.Stdout, "round 1/5")
	kit.Contains(t, before, "do not copy: video")
	w.Run("run_loop", "undo").Want(1, "Not restored", "video")
}

func TestPrune(t *testing.T) {
	w := world(t)
	w.Run("run_loop", "prune").Want(0, "0 runs")
	task(w, "head -c 300000 /dev/urandom >bulk").Want(0)
	w.Run("rm", "bulk")
	task(w, "echo 'BLOCKED: which?'").Want(1)
	task(w, changes).Want(0)
	w.Run("run_loop", "prune", "nothing").Want(2, "no such run")
	w.Run("run_loop", "prune").Want(0, "Deleted 1 run", "Kept 2 runs")
	for _, file := range filesUnder(w, stateFolder) {
		if len(w.Read(file)) > 100_000 {
			t.Errorf("%s is left", file)
		}
	}
	w.Run("run_loop", "undo").Want(0, "removed work")
	loop := w.StartLoop()
	w.Run("run_loop", "prune", "--all").Want(3)
	loop.Finish()
	w.Run("run_loop", "prune", "--all").Want(0, "Deleted 3 runs")
	task(w, changes).Want(0)
}

func TestOldRunsBeyondTheNewestGoByThemselves(t *testing.T) {
	w := world(t)
	id := resultOf(w, task(w, changes, "--json").Want(0)).ID
	record := w.Read(runsHome(w) + "/runs/" + id + "/run.json")
	addRuns := func(count, days int) {
		for i := range count {
			then := time.Now().UTC().AddDate(0, 0, -days)
			other := then.Format("20060102-150405-") + fmt.Sprint(i)
			aged := strings.ReplaceAll(strings.ReplaceAll(record, id, other), time.Now().Format(time.DateOnly), then.Format(time.DateOnly))
			w.Write(runsHome(w)+"/runs/"+other+"/run.json", aged)
		}
	}
	wantRuns := func(want int) {
		t.Helper()
		task(w, changes).Want(0)
		if got := strings.Count(w.Run("run_loop", "list").Stdout, "\n"); got != want {
			t.Errorf("%d runs, want %d", got, want)
		}
	}
	addRuns(25, 40)
	wantRuns(20)
	addRuns(25, 20)
	wantRuns(28)
}
