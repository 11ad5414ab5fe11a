package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// logsItsTask is a worker that notes the first line of its task in ~/ran, and makes a file of its own.
const logsItsTask = `cat >~/prompt$LOOPGUARD_ITEM; sed -n '/^<task>/{n;p;q;}' ~/prompt$LOOPGUARD_ITEM >>~/ran
	echo $$ >file$LOOPGUARD_ITEM`

// heldAtFirst is logsItsTask, but the first task does not end until ~/go exists.
const heldAtFirst = logsItsTask + `; [ $LOOPGUARD_ITEM != 1 ] || until [ -e ~/go ]; do sleep 0.02; done`

func checklist(titles ...string) string { return "- [ ] " + strings.Join(titles, "\n- [ ] ") + "\n" }

// startHeld starts a backlog of the list in ~/todo.md, and returns once its first task is at work.
func startHeld(w *kit.World, list string, args ...string) *kit.Process {
	args = append(args, "--verify", "none", "--worker", heldAtFirst, "--tasks", w.Write("~/todo.md", list))
	p := w.Start("run_loop", args...)
	w.Await("~/ran")
	return p
}

func wantRan(w *kit.World, titles ...string) {
	w.T.Helper()
	if got := strings.Split(strings.TrimSpace(w.Read("~/ran")), "\n"); !slices.Equal(got, titles) {
		w.T.Errorf("these ran: %q, want %q", got, titles)
	}
}

func commitList(w *kit.World, content string) {
	w.Write("TODO.md", content)
	w.Git("add", "TODO.md")
	w.Git("commit", "-qm", "Plan")
}

func TestAListIsEditedWhileItRuns(t *testing.T) {
	w := world(t)
	p := startHeld(w, checklist("Add the lgoin page", "Sort by name", "Take me out", "Tick me", "Move me up"))
	w.Write("~/todo.md", checklist("Brand new", "Move me up", "Add the login page", "Sort by date")+"- [x] Tick me\n")
	w.Write("~/go", "")
	p.Wait().Want(0, "task 6 has joined", "task 3 is skipped, since it was taken out", "4 of 4 tasks landed",
		"task 1: its words in the list were changed", "taken out of the list: 3 (Take me out)")
	wantRan(w, "Add the lgoin page", "Brand new", "Move me up", "Sort by date")
	backlogOf(w, "done done skipped skipped done done")

	w.Run("run_loop", "--resume").Want(0, "!started")
	w.Write("~/todo.md", checklist("Take me out", "Sort by date", "Last"))
	w.Run("run_loop", "--resume").Want(0, "6 of 6")
	wantRan(w, "Add the lgoin page", "Brand new", "Move me up", "Sort by date", "Take me out", "Last")
}

func TestAListThatIsCaughtHalfWrittenKeepsItsLastReading(t *testing.T) {
	t.Parallel()
	whole := checklist("First", "Remove the old tables")
	for name, half := range map[string]string{
		"empty": "", "cut in a line": strings.TrimSuffix(whole, " old tables\n"), "in a fence": "```\n" + whole,
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			p := startHeld(w, whole)
			w.Write("~/todo.md", half)
			w.Write("~/go", "")
			p.Wait().Want(0, "its last reading stands", "2 of 2")
			wantRan(w, "First", "Remove the old tables")
		})
	}
}

func TestNoTaskStartsUntilTheListHasLainStill(t *testing.T) {
	w := world(t)
	// The first task's verify begins a write, which the backlog would see complete only later.
	const slowWrite = `[ -e ~/began ] || [ ! -e file1 ] || { touch ~/began; printf -- '- [ ] Remove the' >>~/todo.md; }`
	p := w.Start("run_loop", "--verify", slowWrite, "--worker", logsItsTask, "--tasks", w.Write("~/todo.md", checklist("First")))
	w.Await("~/began")
	kit.Eventually(t, "the write has begun", func() bool { return strings.HasSuffix(w.Read("~/todo.md"), "the") })
	w.Write("~/todo.md", checklist("First", "Remove the old tables"))
	p.Wait().Want(0)
	wantRan(w, "First", "Remove the old tables")
}

func TestATaskIsAddedByCommand(t *testing.T) {
	w := world(t)
	p := startHeld(w, checklist("First"), "--parallel", "2")
	w.Run("run_loop", "add", "--dashes (after 1)").Want(0, "task 2")
	w.Run("run_loop", "add", "Too far (after 9)").Want(2, "no item 9")
	w.Run("run_loop", "add", " ").Want(2, "no task")
	w.Write("~/go", "")
	p.Wait().Want(0, "2 of 2")
	w.Run("run_loop", "add", "Later").Want(0, "task 3", "--resume")
	w.Run("run_loop", "status").Want(0, "interrupted", "waiting   3. Later")
	w.Run("run_loop", "--resume").Want(0, "3 of 3")
	wantRan(w, "First", "--dashes", "Later")
	if w.Read("~/todo.md") != checklist("First") {
		t.Error("the user's list was changed")
	}
	w.Run("run_loop", "--task", "a", "--worker", "touch a", "--verify", "true").Want(0)
	w.Run("run_loop", "add", "More").Want(2, "is no backlog")
}

func TestALoopsOwnAgentsMayNotAddOrDrop(t *testing.T) {
	w := world(t)
	runList(w, []string{"a | do: run_loop add more 2>~/said; run_loop drop --item 1 2>>~/said; touch a"}).Want(0, "1 of 1")
	kit.Contains(t, w.Read("~/said"), "may not add a task", "may not drop a task")
	loop := w.StartLoop()
	defer loop.Finish()
	for _, command := range []string{"run_loop add 'more work'", "run_loop drop --item 2"} {
		w.With(loop.As("worker")...).Hook(kit.Bash(command)).Denies("may not add")
		w.Hook(kit.Bash(command)).Passes()
	}
}

var anyBox = regexp.MustCompile(`\[[ xX~-]\]`)

func TestEachFormatLandsAndThenRepeatsNothing(t *testing.T) {
	t.Parallel()
	wants, err := filepath.Glob(kit.Repo("testdata", "lists", "*.want.json"))
	kit.Check(t, err)
	for _, want := range wants {
		samples, _ := filepath.Glob(strings.TrimSuffix(want, ".want.json") + "*")
		sample := samples[0]
		t.Run(filepath.Base(sample), func(t *testing.T) {
			w, name := world(t), filepath.Base(sample)
			w.Run("cp", "-R", sample, name).Want(0)
			w.Git("add", ".")
			w.Git("commit", "-qm", "Plan")
			args := []string{"--tasks", name, "--verify", "true", "--worker", logsItsTask, "--parallel", "2"}
			format := dryRunOf(w, name).Format
			w.Run("run_loop", args...).Want(0, "format    "+format)
			ran := w.Read("~/ran")
			w.Git("merge", "-q", backlogOf(w, "").Branch)
			for changed := range strings.Lines(w.Git("diff", "--name-only", "ORIG_HEAD", "--", name)) {
				changed = strings.TrimSpace(changed)
				before, after := w.Git("show", "ORIG_HEAD:"+changed), w.Read(changed)
				if anyBox.ReplaceAllString(before, "") != anyBox.ReplaceAllString(after, "") {
					t.Errorf("more than boxes has changed in:\n%s", after)
				}
			}
			w.Run("run_loop", args...).Want(0, "0 of 0")
			if w.Read("~/ran") != ran || ran == "" {
				t.Errorf("first these ran:\n%sand in all:\n%s", ran, w.Read("~/ran"))
			}
			// In another folder the digests differ, so only the ticks speak.
			if strings.HasSuffix(name, ".md") && anyBox.MatchString(w.Read(name)) && name != "fixplan.md" {
				w.Run("run_loop", "--dry-run", "--tasks", w.Write("~/copy.md", w.Read(name))).Want(0, "0 tasks to run")
			}
		})
	}
}

func TestWhatIsRunAgainAfterAMerge(t *testing.T) {
	w := world(t)
	commitList(w, "\ufeff"+strings.ReplaceAll(checklist("Kept", "Opened again", "Reverted"), "\n", "\r\n"))
	args := []string{"--tasks", "TODO.md", "--verify", "true", "--worker", logsItsTask, "--parallel", "3"}
	w.Run("run_loop", args...).Want(0, "!conflict")
	w.Git("merge", "-q", backlogOf(w, "").Branch)
	if got := w.Read("TODO.md"); got != "\ufeff- [x] Kept\r\n- [x] Opened again\r\n- [x] Reverted\r\n" {
		t.Errorf("got %q", got)
	}
	w.Write("TODO.md", "- [x] Kept\n- [ ] Opened again\n")
	w.Run("run_loop", "--tasks", "TODO.md", "--dry-run").Want(0, "waiting  2. Opened again")
}

func TestAListThatIsNotTickedIsKnownByItsCommits(t *testing.T) {
	w := world(t)
	commitList(w, checklist("One"))
	w.Write("TODO.md", checklist("One", "Two"))
	w.Run("run_loop", "--tasks", "TODO.md", "--verify", "true", "--worker", logsItsTask).Want(0)
	b := backlogOf(w, "done done")
	dryRun := func(phrases ...string) {
		t.Helper()
		w.Run("run_loop", "--tasks", "TODO.md", "--dry-run").Want(0, phrases...)
	}
	dryRun("2 tasks to run")
	w.Git("merge", "-q", "--no-ff", "--no-edit", b.Branch) // It would fail if the edited list had been ticked.
	dryRun("0 tasks to run", "it has landed before, as "+b.Tasks[1].Commit[:7])
	w.Git("revert", "--no-edit", b.Tasks[1].Commit)
	dryRun("1 task to run", "waiting  2. Two")
	w.Git("revert", "--no-edit", "HEAD")
	dryRun("0 tasks to run")
	w.Git("revert", "--no-edit", "-m", "1", "HEAD~2")
	dryRun("2 tasks to run")
}

func TestAWorkersEditOfTheListIsNoWork(t *testing.T) {
	w := world(t)
	commitList(w, checklist("Only ticks", "Rewrites"))
	const worker = `cat >/dev/null; sed 's/\[ \]/[x]/' TODO.md >~/t; cp ~/t TODO.md
		[ $LOOPGUARD_ITEM = 1 ] || { echo '- [ ] Mine' >>TODO.md; touch b; }`
	w.Run("run_loop", "--tasks", "TODO.md", "--verify", "true", "--worker", worker).
		Want(1, "changed nothing", "task 2: the commit lacks the worker's edit of the list")
	if got := w.Git("show", backlogOf(w, "failed done").Branch+":TODO.md"); got != "- [ ] Only ticks\n- [x] Rewrites\n" {
		t.Errorf("got %q", got)
	}
}

func TestAWorkerIsLentThePapersThatAreNotCommitted(t *testing.T) {
	w := world(t)
	w.Write("change/design.md", "Use a trie.\n")
	w.Write("change/tasks.md", "## 1. Core\n\n- [ ] 1.1 Index\n- [x] 1.2 Old\n- [ ] 1.3 Search\n")
	const reads = `cat >~/prompt; cat "$(sed -n 's/^    \(.*papers\)$/\1/p' ~/prompt)/change/design.md" >f$LOOPGUARD_ITEM
		[ $LOOPGUARD_ITEM = 1 ] || cp f1 saw-first`
	w.Run("run_loop", "--tasks", "change/tasks.md", "--verify", "none", "--worker", reads, "--parallel", "3").
		Want(0, "!uncommitted")
	// The ticked task in between does not free the third from the first.
	kit.Contains(t, w.Git("show", backlogOf(w, "done skipped done").Branch+":saw-first"), "Use a trie.")
	kit.Contains(t, w.Read("~/prompt"), dryRunOf(w, "change/tasks.md").Tasks[2].Prompt)
}

func TestATickNeverHidesATaskThatHasFailed(t *testing.T) {
	w := world(t)
	const worker = `touch bad; echo '- [x] Fails' >"$LOOPGUARD_LIST"`
	w.Run("run_loop", "--tasks", w.Write("~/todo.md", checklist("Fails")), "--verify", "test ! -e bad", "--worker", worker).Want(1)
	kit.Contains(t, w.Read("~/todo.md"), "[x]")
	w.Run("run_loop", "--resume").Want(1, "1 task did not land")
	task := inCheckout(w).With("LOOPGUARD_LIST=" + w.Path("~/todo.md"))
	task.Hook(kit.Edit(w.Path("~/todo.md"))).Denies("the user's list")
	task.Hook(kit.Bash("cat ~/todo.md >notes")).Passes()
}

func TestTasksWithTheSameWordsAreToldApartByTheirHeadings(t *testing.T) {
	w := world(t)
	const api, web = "## api\n### Tests\n- [ ] Add tests\n", "## web\n### Tests\n- [ ] Add tests\n"
	const worker = "cat >/dev/null; [ $LOOPGUARD_ITEM = 1 ] && touch f$LOOPGUARD_ITEM"
	list := w.Write("~/todo.md", api+web)
	w.Run("run_loop", "--tasks", list, "--verify", "true", "--worker", worker, "--max-rounds", "1").Want(1)
	w.Git("merge", "-q", backlogOf(w, "done failed").Branch)
	w.Write("~/todo.md", web)
	w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "1 task to run")
	w.Write("~/todo.md", api)
	w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "0 tasks to run")
}

func TestATaskThatIsAddedAboveItsLandedTwinRuns(t *testing.T) {
	w := world(t)
	const api, web = "## api\n- [ ] Add tests\n", "## web\n- [ ] Add tests\n"
	list := w.Write("~/todo.md", web)
	w.Run("run_loop", "--tasks", list, "--verify", "true", "--worker", "cat >/dev/null; touch f").Want(0)
	w.Git("merge", "-q", backlogOf(w, "done").Branch)
	w.Write("~/todo.md", api+web)
	w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "1 task to run", "waiting  1. Add tests")
	w.Write("~/todo.md", "## The shop\n- [ ] Add tests\n")
	w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "0 tasks to run")
}

func TestASquashedTaskThatIsRevertedRunsAgain(t *testing.T) {
	w := world(t)
	b := night(w, "true", "A | do: touch a", "B | do: touch b")
	w.Git("merge", "-q", "--squash", b.Branch)
	w.Git("commit", "-q", "--no-edit")
	w.Git("revert", "--no-edit", b.Tasks[0].Commit)
	w.Run("run_loop", "--tasks", w.Path("~/todo.md"), "--dry-run").Want(0, "1 task to run", "waiting  1. A")
}

func TestAResumeSaysThatNewWordsCameTooLate(t *testing.T) {
	w := world(t)
	list := w.Write("~/todo.md", checklist("Add the login page"))
	w.Run("run_loop", "--tasks", list, "--verify", "true", "--worker", logsItsTask).Want(0)
	w.Write("~/todo.md", checklist("Add tests for the login page"))
	w.Run("run_loop", "--resume").Want(0, "that did not count", "run_loop add")
}
