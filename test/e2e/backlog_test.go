package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// obeys is a worker that does what follows "do:" in its task: in round N, what follows "doN:" if there is such a line.
const obeys = `cat >~/prompt$LOOPGUARD_ITEM; line() { sed -n "s/^ *$1: //p" ~/prompt$LOOPGUARD_ITEM | head -1; }
	act=$(line do$LOOPGUARD_ROUND); eval "${act:-$(line do)}"`

type backlogResult struct {
	ID, Status, Branch string
	Cost               float64 `json:"cost_usd"`
	Tasks              []struct {
		Title, Status, Commit, Branch, Hint string
		Rounds                              int
		Needs                               struct{ Kind, Text string }
	}
}

func (b backlogResult) statuses() string {
	var all []string
	for _, t := range b.Tasks {
		all = append(all, t.Status)
	}
	return strings.Join(all, " ")
}

// listArgs writes a checklist. Each task is a title, with its lines for obeys after " | ".
func listArgs(w *kit.World, tasks []string, args ...string) []string {
	list := "# The list\n\n"
	for _, task := range tasks {
		list += "- [ ] " + strings.ReplaceAll(task, " | ", "\n  ") + "\n"
	}
	return append([]string{"--verify", "none", "--tasks", w.Write("~/todo.md", strings.ReplaceAll(list, "[ ] [x]", "[x]")), "--worker", obeys}, args...)
}

func runList(w *kit.World, tasks []string, args ...string) kit.Result {
	return w.Run("run_loop", listArgs(w, tasks, args...)...)
}

func backlogOf(w *kit.World, statuses string) backlogResult {
	w.T.Helper()
	b := kit.Decode[backlogResult](w.T, w.Run("run_loop", "status", "--json").Stdout)
	if statuses != "" && b.statuses() != statuses {
		w.T.Fatalf("the tasks are %s, want %s:\n%s", b.statuses(), statuses, w.Run("run_loop", "log").Stdout)
	}
	return b
}

// usersGit is all that a backlog must leave alone.
func usersGit(w *kit.World) string {
	refs := w.Git("for-each-ref", "--format=%(refname) %(objectname)")
	var others []string
	for line := range strings.Lines(refs) {
		if !strings.HasPrefix(line, "refs/heads/loop/") {
			others = append(others, line)
		}
	}
	return fmt.Sprint(others, treeOf(w, "."), w.Read(".git/index"), w.Read(".git/HEAD"), w.Read(".git/config"))
}

func wantNoLeftovers(w *kit.World) {
	w.T.Helper()
	trees, _ := os.ReadDir(w.Path("~/.local/share/loopguard/worktrees"))
	locks := w.Run("find", ".git", "-name", "*.lock").Stdout
	if len(trees) > 0 || w.Exists(".git/worktrees") || locks != "" {
		w.T.Errorf("left: %v %s%s", trees, w.Git("worktree", "list"), locks)
	}
}

// wantEveryCommitPasses checks each commit of the branch out by itself, and returns their subjects.
func wantEveryCommitPasses(w *kit.World, branch, verify string) string {
	w.T.Helper()
	for commit := range strings.FieldsSeq(w.Git("rev-list", "HEAD.."+branch)) {
		copied := w.In("~/copies/" + commit)
		copied.With("GIT_DIR="+w.Path(".git"), "GIT_INDEX_FILE="+copied.Dir+".index", "GIT_WORK_TREE=.").Git("read-tree", "--reset", "-u", commit)
		copied.Run("sh", "-c", verify).Want(0)
	}
	return w.Git("log", "--format=%s", "--reverse", "HEAD.."+branch)
}

func TestAListLandsOnOneBranch(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", ".env\nother.env\ndeps\n")
	w.Write(".worktreeinclude", ".env\nnew\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	for _, name := range []string{".env", "other.env", "new", "README.md"} {
		w.Write(name, "the user's\n")
	}
	w.Run("cp", w.Program("hook", "touch ~/ran"), w.In(".git/hooks").Dir+"/post-checkout").Want(0)
	before := usersGit(w)
	const hostile = `--amend $(touch ~/ran) "; touch ~/ran`
	runList(w, []string{
		"Uses the third (after 3, 2) | do: cp c a", "[x] Old | do: touch b",
		hostile + " | do: ls -A >~/seen; cat README.md >c; rm src/app.py; git commit -qam mine",
	}, "--parallel", "2", "--setup", "mkdir deps; touch from-setup", "--verify", "test -d deps").
		Want(0, "uncommitted work: README.md, new", "[task 3] round 1 work", "2 of 2 tasks landed", "git merge loop/")
	b := backlogOf(w, "done skipped done")
	kit.Contains(t, w.Read("~/seen"), ".env\n", "!other.env", "!new", "deps")
	kit.Contains(t, w.Read("~/prompt1"), "# The list", "Uses the third", "!(after", "!Old")
	kit.Contains(t, wantEveryCommitPasses(w, b.Branch, "test -e c && test ! -e from-setup"), hostile+"\nUses the third\n")
	if tip := w.Git("rev-parse", b.Branch); tip != b.Tasks[0].Commit+"\n" || w.Git("show", b.Branch+":a") != "# Shop\n" {
		t.Errorf("the tip is %s, of %+v", tip, b)
	}
	if usersGit(w) != before || w.Exists("~/ran") {
		t.Error("the user's side was touched")
	}
	wantNoLeftovers(w)
	w.Run("run_loop", "diff", "--stat").Want(0, "3 files")
	w.Run("run_loop", "diff", "--item", "1").Want(0, "+++ b/a", "!b/c")
	w.Run("run_loop", "log", "--item", "3").Want(0, "setup: passed", "![task")
	w.Run("run_loop", "status", "--item", "2").Want(0, "skipped", "ticked")
	w.Run("run_loop", "status", "--item", "4").Want(2, "3 items")
	w.Run("run_loop", "say", "more").Want(1, "has landed")
	w.Run("run_loop", "undo").Want(2, "changes nothing in your tree")
}

const afterFirst = "until git -C $LOOPGUARD_ORIGIN log --all --format=%s|grep -qx First; do sleep 0.02; done; "

// These keep the first from landing before the second has its checkout.
const (
	first  = "First | do: until [ -e ~/prompt2 ]; do sleep 0.02; done; "
	second = "Second | do: " + afterFirst
)

func TestTwoTasksThatConflict(t *testing.T) {
	w := world(t)
	runList(w, []string{
		first + "echo one >README.md",
		second + "echo two >README.md | do2: cp README.md ~/met; touch idle | do3: printf 'one\\ntwo\\n' >README.md",
	}, "--parallel", "2").Want(0, "conflicts with what has landed since, in README.md", "markers are still")
	b := backlogOf(w, "done done")
	kit.Contains(t, w.Read("~/met"), "<<<<<<<", "one", "two")
	kit.Contains(t, w.Read("~/prompt2"), "could not land", "README.md")
	kit.Contains(t, wantEveryCommitPasses(w, b.Branch, "grep -q one README.md && ! grep -q '<<<' README.md"), "First\nSecond\n")
}

func TestTwoTasksThatPassApartAndFailTogether(t *testing.T) {
	w := world(t)
	const verify = "! { test -e a && test -e b; }"
	runList(w, []string{first + "touch a", second + "touch b | do2: mv b c"},
		"--parallel", "2", "--verify", verify, "--reviewer", "cat >~/review$LOOPGUARD_ITEM; echo VERDICT: APPROVE").Want(0)
	b := backlogOf(w, "done done")
	kit.Contains(t, wantEveryCommitPasses(w, b.Branch, verify), "First\nSecond\n")
	kit.Contains(t, w.Read("~/review2"), "added c", "!added a")
	kit.Contains(t, w.Read("~/prompt2"), "have landed meanwhile")
}

func TestATipThatHasMovedCostsAVerifyAndNoReview(t *testing.T) {
	w := world(t)
	runList(w, []string{first + "touch a", second + "touch b"}, "--parallel", "2",
		"--verify", "echo verify $(ls) >>~/steps$LOOPGUARD_ITEM", "--reviewer", "echo review >>~/steps$LOOPGUARD_ITEM; echo VERDICT: APPROVE").Want(0)
	if got := w.Read("~/steps2"); got != "verify README.md b src\nreview\nverify README.md a b src\n" {
		t.Errorf("got %s", got)
	}
}

func TestTwoTasksThatMakeTheSameChange(t *testing.T) {
	w := world(t)
	runList(w, []string{first + "touch a", second + "touch a"}, "--parallel", "2").
		Want(0, "2 of 2", "task 2: its commit changes nothing", "!task 1: its", "!round 2")
}

func TestAMovedSecretIsNeverCommitted(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", ".env\n.worktreeinclude\n")
	w.Write(".worktreeinclude", ".env")
	w.Write(".env", "swordfish")
	runList(w, []string{"a | do: mv .env env.txt"}, "--max-rounds", "1").Want(1, "may be secret", "stays in")
	kit.Contains(t, w.Git("log", "--all", "-p"), "!swordfish")
	w.Run("run_loop", "--resume", "--max-rounds", "2", "--worker", "mv env.txt .env; touch a").Want(0)
}

func TestSourceThatGitIgnoresIsSpokenOf(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", "lib/\ndist/\ndeps.py\n*.out\n")
	const work = "Split it | do: mkdir lib dist; touch lib/util.py dist/app.py cover.out src/new.py"
	runList(w, []string{work}, "--setup", "touch deps.py", "--verify", "true").
		Want(0, "the commit lacks what the worker wrote to cover.out, dist/app.py, lib/util.py, which")
}

func TestATaskThatNeedsAPersonIsParked(t *testing.T) {
	w := world(t)
	w.Config("[[observers]]\nevents = ['run_finished']\ncommand = 'cat >>~/events'")
	const asks = "Asks | do: if grep -q 'in [m]emory' ~/prompt1; then cat half mine >whole; else echo half >half; echo BLOCKED: where?; fi"
	report := runList(w, []string{asks, "Waits (after 1) | do: cp whole b", "Fails | do: touch bad", "Fine | do: touch d"},
		"--verify", "test ! -e bad", "--setup", "true", "--max-rounds", "1").Want(1, "needs you", "1 of 4 tasks landed", "where?", "waits for task 1")
	b := backlogOf(w, "failed skipped failed done")
	kit.Contains(t, report.Stdout, "run_loop say "+b.ID+` --item 1 "YOUR ANSWER" && run_loop --resume `+b.ID+" --item 1", "!undo")
	if b.Tasks[0].Needs.Kind != "question" || w.Git("show", b.Tasks[0].Branch+":half") != "half\n" {
		t.Errorf("got %+v", b.Tasks[0])
	}
	wantNoLeftovers(w)
	kit.Eventually(t, "each end is heard", func() bool { return strings.Count(w.Read("~/events"), "\n") == 4 })
	kit.Contains(t, w.Read("~/events"), `"item":1,"title":"Asks"`, `"kind":"question"`, `"commit":"`+b.Tasks[3].Commit)
	w.Run("run_loop", "diff", "--item", "3").Want(0, "bad")
	w.In("~/elsewhere").Run("run_loop", "--verify", "none", "--task", "other", "--worker", changes).Want(0)
	all := w.In("~/elsewhere").Run("run_loop", "list", "--all").Want(0, w.Workspace).Stdout
	kit.Contains(t, strings.SplitN(all, "\n", 2)[0], "needs you")

	// The user adds to the parked work.
	w.Git("switch", "-q", b.Tasks[0].Branch)
	w.Write("mine", "mine\n")
	w.Git("add", "mine")
	w.Git("commit", "-qm", "mine")
	w.Git("switch", "-q", b.Branch)
	w.Run("run_loop", "say", "--item", "1", "in memory").Want(0, "--item 1")
	w.Run("run_loop", "--resume", "--item", "1").Want(1, "is checked out")
	w.Git("switch", "-q", "master")
	w.Run("run_loop", "--resume", "--item", "1").Want(1, "3 of 4 tasks landed")
	backlogOf(w, "done done failed done")
	kit.Contains(t, w.Git("show", b.Branch+":b")+w.Read("~/prompt2"), "half\nmine\n", "!in memory")

	w.Run("run_loop", "prune", "--all").Want(0, "not merged", "Deleted 0")
	w.Git("merge", "-q", b.Branch)
	w.Run("run_loop", "prune").Want(0, "not merged: "+b.Tasks[2].Branch+".", "Deleted 0")
	w.Run("run_loop", "prune", "--force").Want(0, "Deleted 1")
	kit.Contains(t, w.Git("branch"), "!loop/")
}

func TestABacklogIsSteeredWhileItRuns(t *testing.T) {
	w := world(t)
	t.Cleanup(func() { w.Run("run_loop", "stop") })
	const waits = " | do: touch f$LOOPGUARD_ITEM; until [ -e ~/go ]; do sleep 0.02; done"
	w.Hook(kit.Prompt(invocation))
	runList(w, []string{"One" + waits, "Two" + waits, "Three" + waits}, "--parallel", "2", "--detach").Want(0, "landing on loop/")
	w.Await("~/prompt1")
	w.Await("~/prompt2")
	b := backlogOf(w, "running running waiting")

	// The conversation that asked stays denied; others, and other loops, go on.
	w.Hook(kit.Edit("a")).Denies("still running")
	w.Hook(inSession(kit.Edit("a"), "other")).Passes()
	task(w, changes).Want(0)
	w.Hook(kit.Edit("a")).Denies("still running")

	w.Run("run_loop", "--resume", b.ID).Want(3)
	w.Run("run_loop", "wait", b.ID, "--item", "1", "--timeout", "50ms").Want(124, "running")
	kit.Eventually(t, "the work shows", func() bool { return strings.Contains(w.Run("run_loop", "diff", b.ID, "--item", "2").Stdout, "f2") })
	w.Run("run_loop", "say", "--run", b.ID, "for all").Want(0)
	w.Run("run_loop", "stop", b.ID, "--item", "2").Want(0, "it was stopped", b.Branch+"-2")
	kit.Eventually(t, "the third has the note", func() bool { return strings.Contains(w.Read("~/prompt3"), "for all") })
	w.Run("run_loop", "--resume", b.ID, "--item", "2", "--detach").Want(0)
	w.Run("run_loop", "stop", b.ID).Want(0, "interrupted", "0 of 3")
	w.Hook(kit.Edit("a")).Passes()
	w.Write("~/go", "")
	w.Run("run_loop", "--resume", b.ID).Want(0, "3 of 3")
	wantNoLeftovers(w)
}

func TestAWorkerStaysInItsWorktree(t *testing.T) {
	w := world(t)
	w.Write(".loopguard.toml", "[[rules]]\nmatch = 'npm publish'\naction = 'deny'") // not committed
	const judge = `judge() { sed "s|{ws}|$PWD|; s|PATH|$2|" ~/$1.json | loopguard hook >~/$3; }`
	w.Write("~/edit.json", kit.Edit("PATH"))
	w.Write("~/bash.json", kit.Bash("PATH"))
	w.Run("run_loop", "--verify", "none", "--task", "t", "--worktree", "--worker", judge+`; touch a
		judge edit a own; judge edit ~/notes outside; judge edit $LOOPGUARD_ORIGIN/a users; judge edit ../other/a others
		judge bash "npm publish" rule`).Want(0, "1 of 1 task landed")
	kit.Contains(t, w.Read("~/own")+w.Read("~/outside"), "!Blocked")
	for _, name := range []string{"users", "others", "rule"} {
		kit.Contains(t, w.Read("~/"+name), "Blocked")
	}
	w.StartLoop()
	task(w, changes).Want(3, "--worktree")
	task(w, changes, "--worktree").Want(0)
}

func TestLimitsBoundTheWholeBacklog(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", `touch f$LOOPGUARD_ITEM; echo '{"type":"result","result":"ok","total_cost_usd":1}'`)
	list := []string{"a", "b", "c", "d"}
	runList(w, list, "--worker", "claude", "--reviewer", "none", "--max-cost", "2").Want(1, "--max-cost is $2")
	if b := backlogOf(w, "done done waiting waiting"); b.Cost != 2 {
		t.Errorf("it cost %g", b.Cost)
	}
	w.Run("run_loop", "--resume", "--max-cost", "9", "--worker", "touch g; sleep 600", "--max-time", "3s").Want(1, "--max-time of 3s")
	backlogOf(w, "done done waiting waiting")
	runList(w, list, "--verify", "nmp test").Want(1, "was not found", "no more tasks were started")
	backlogOf(w, "failed waiting waiting waiting")
	runList(w, list[:1], "--setup", "echo no network; false").Want(1, "--setup failed: no network")
	w.Run("run_loop", "--resume", "--setup", "true", "--worker", changes).Want(0)
}

func TestAUsageLimitPausesEveryTask(t *testing.T) {
	w := world(t)
	const worker = `if mkdir ~/limited; then echo 'usage limit reached' >&2; exit 1; fi; touch f$LOOPGUARD_ITEM`
	const setup = `[ $LOOPGUARD_ITEM = 1 ] || { until [ -e ~/limited ]; do sleep 0.02; done; sleep 0.7; }`
	runList(w, []string{"a", "b"}, "--parallel", "2", "--worker", worker, "--setup", setup).Want(0, "[task 2] usage limit")
}

func TestABacklogThatCannotStartLeavesNothing(t *testing.T) {
	w := world(t)
	one := []string{"a | do: touch a"}
	runList(w, nil).Want(2, "no items", "fix:")
	runList(w, []string{"a (after 2)", "b (after 1)"}).Want(2, "circle")
	for _, args := range [][]string{{"--parallel", "33"}, {"--parallel", "0"}, {"--task", "t"}, {"--item", "1"}, {"--resume"}} {
		runList(w, one, args...).Want(2, "fix:")
	}
	task(w, changes, "--setup", "true").Want(2, "--worktree")
	runList(w.With("GIT_AUTHOR_NAME=", "GIT_COMMITTER_NAME="), one).Want(2, "no identity", "user.name")
	runList(w.In("untracked"), one).Want(2, "in no commit")
	runList(w.In("~/bare"), one).Want(2, "no git repository")
	w.In("~/bare").Git("init", "-q")
	runList(w.In("~/bare"), one).Want(2, "no commit yet")
	w.Git("branch", "loop")
	runList(w, one).Want(2, "named loop")
	if w.Exists("~/.local") || w.Exists(".mam") {
		t.Errorf("left: %q", w.Files("~/.local"))
	}
}

func TestTheBoard(t *testing.T) {
	w := world(t)
	w.Program("worker", obeys)
	listArgs(w, []string{"A title that is far too long for a narrow terminal \x1b[2J | do: echo busy; sleep 1.2; touch a", "Next | do: touch b"})
	shown := atATerminal(w, 40, "stty rows 20; run_loop --verify none --tasks ~/todo.md --worker worker").Want(0, "  1 running", "A title", "  2 waiting", "round 1", "!\x1b[2J", "![task")
	for row := range strings.SplitSeq(shown.Stdout, "\x1b[?7l") {
		if row, _, _ = strings.Cut(row, "\r"); strings.Contains(row, "running") && len([]rune(row)) > 39+len("\x1b[33m\x1b[0m") {
			t.Errorf("too wide: %q", row)
		}
	}
}

func TestACommitAddedToAParkedBranchWhileItsTaskRunsIsKept(t *testing.T) {
	t.Parallel()
	for verify, exit := range map[string]int{"true": 0, "false": 1} {
		t.Run(verify, func(t *testing.T) {
			w := world(t)
			runList(w, []string{"a | do: touch a"}, "--verify", "false", "--max-rounds", "1").Want(1)
			b := backlogOf(w, "failed")
			parked := b.Tasks[0].Branch
			const commit = "(cd $LOOPGUARD_ORIGIN; git branch -f %s $(git commit-tree -p %[1]s -m mine %[1]s^{tree})); "
			commits := fmt.Sprintf(commit, parked)
			w.Run("run_loop", "--resume", "--verify", commits+verify).Want(exit)
			w.Run("run_loop", "status").Want(0, parked+" has commits that the task has not seen")
			w.Git("merge", "-q", b.Branch)
			w.Run("run_loop", "prune", "--all").Want(0, "not merged: "+parked, "Deleted 0")
			kit.Contains(t, w.Git("log", "--format=%s", parked), "mine")
			w.Run("run_loop", "prune", "--all", "--force").Want(0, "Deleted 1")
			kit.Contains(t, w.Git("branch"), "!loop/")
		})
	}
}

func TestATaskWhoseWorktreeIsGoneGoesBackToItsParkedBranch(t *testing.T) {
	w := world(t)
	list := []string{"a | do: touch a | do2: touch ~/working; sleep 600"}
	runList(w, list, "--verify", "false", "--max-rounds", "1").Want(1)
	w.Run("run_loop", "--resume", "--max-rounds", "3", "--detach").Want(0)
	w.Await("~/working")
	w.Run("run_loop", "stop").Want(0)
	if err := os.RemoveAll(w.Path("~/.local/share/loopguard/worktrees")); err != nil {
		t.Fatal(err)
	}
	w.Run("run_loop", "--resume", "--worker", "touch b", "--verify", "test -e a").Want(0)
}

func TestAChangeInASubmoduleDoesNotLand(t *testing.T) {
	w := world(t)
	w.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.TrimSpace(w.Git("rev-parse", "HEAD"))+",src/lib")
	w.Git("commit", "-qm", "a submodule")
	runList(w, []string{"a | do: rm src/lib/old; touch a"}, "--setup", "touch src/lib/old").
		Want(1, "changed the submodule src/lib", "take that change out of")
	b := backlogOf(w, "failed")
	w.Run("run_loop", "prune", "--all").Want(0, "not merged", "Deleted 0")
	w.Write(firstCheckoutOf(b)+"/src/lib/old", "")
	w.Run("run_loop", "--resume").Want(0, "1 of 1")
}

func TestABacklogFollowsAWorkspaceThatIsMoved(t *testing.T) {
	w := world(t)
	runList(w, []string{"a | do: touch a ~/working; sleep 600"}, "--detach").Want(0)
	w.Await("~/working")
	w.Run("run_loop", "stop").Want(0)
	w.Run("cp", "-R", ".", "../copy").Want(0)
	w.In("../copy").Run("run_loop", "list").Want(0, "No run")
	w.Run("mv", "../shop", "../moved").Want(0)
	w.In("../moved").Run("run_loop", "--resume", "--worker", "touch b", "--verify", "git status && test -e a").Want(0)
}

func TestWhatWaitsForALaterTaskThatIsSkippedIsSkippedToo(t *testing.T) {
	w := world(t)
	list := []string{"a (after 2)", "b (after 3)", "c (after 4)", "d (after 5)", "e (after 6)", "f | do: true"}
	runList(w, list, "--max-rounds", "1").Want(1)
	backlogOf(w, "skipped skipped skipped skipped skipped failed")
}
