package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/backlog/checkout"
	"loopguard/internal/backlog/tasklist"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/output"
)

// backlogFlags is the part of the command line that is about a backlog.
type backlogFlags struct {
	lists          []string
	worktree       bool
	parallel, item int
	format         string
	isDryRun       bool
	list           tasklist.List // what --tasks names, once it has been read
}

func (f *runFlags) defineBacklogFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.lists, "tasks", nil, "a list in a `FILE`, or - for stdin: its tasks land on one branch")
	flags.StringVar(&f.format, "format", "", "the `NAME` of the list's format; default: told from its content")
	flags.BoolVar(&f.isDryRun, "dry-run", false, "show how the list is read, and start nothing")
	flags.BoolVar(&f.worktree, "worktree", false, "do the one task in a checkout, and land it on a branch")
	flags.IntVar(&f.parallel, "parallel", 0, "run `N` of the tasks at once; default: 1")
	flags.StringVar(&f.Setup, "setup", "", "a `CMD` to run first in each checkout, or none; default: by lockfile")
	itemFlag(flags, &f.item)
}

func (f *runFlags) isBacklog() bool { return f.has("tasks") || f.worktree }

// checkBacklog is the part of check that is about the backlog's flags.
func (f *runFlags) checkBacklog() error {
	switch {
	case len(f.lists) > 1 || f.has("tasks") && len(f.tasks)+len(f.taskFiles) > 0:
		return ui.Mistake("give one --tasks, and no --task or --task-file; text above the list goes to every task")
	case f.resume && f.isBacklog():
		return ui.Mistake("a resumed backlog reads its own list again; edit that file, or use run_loop add")
	case f.has("parallel") && (f.parallel < 1 || f.parallel > backlog.MostParallel):
		return ui.Mistake(fmt.Sprintf("--parallel must be from 1 to %d", backlog.MostParallel))
	case (f.has("format") && !f.resume || f.isDryRun) && !f.has("tasks"):
		return ui.Mistake("--format and --dry-run go with --tasks FILE")
	case f.item != 0 && !f.resume:
		return ui.Mistake("--item goes with --resume")
	case (f.has("parallel") || f.has("setup")) && !f.resume && !f.isBacklog():
		return ui.Mistake("--parallel and --setup go with --tasks FILE, or with --worktree")
	}
	return nil
}

// newBacklog makes a backlog of the list, or of the one task, and checks that it can start here.
func (f *runFlags) newBacklog(o *journal.Options, root string) (*journal.Backlog, error) {
	repo := &checkout.Repo{Root: root}
	head, err := repo.Check(string(o.Dir))
	if err != nil {
		return nil, ui.Usage(err, hint.Of(err))
	}
	if err := checkSetUp(*o, root); err != nil {
		return nil, err
	}
	f.warnOfUncommitted(repo)
	b := &journal.Backlog{Base: head, Parallel: cmp.Or(f.parallel, 1)}
	if !f.has("tasks") {
		backlog.AddTask(b, o.Task)
		return b, nil
	}
	o.Task = text.Count(len(f.list.Tasks), "task") + " from " + filepath.Base(f.list.Path)
	landed, err := backlog.FindLanded(repo, head)
	if err != nil {
		err = fmt.Errorf("git cannot say which tasks have landed before: %w", err)
		return nil, ui.Failed(err, "git fsck may say why")
	}
	f.fillFromList(b, root, landed)
	return b, nil
}

// fillFromList gives a new backlog the tasks of the list.
func (f *runFlags) fillFromList(b *journal.Backlog, root string, landed backlog.Landed) {
	b.List = backlog.NewList(root, f.list, f.format != "")
	backlog.TakeReading(b, root, f.list, landed)
}

// warnOfUncommitted names the user's uncommitted files, which no task will see. The list, its papers and installed
// packages are not among them.
func (f *runFlags) warnOfUncommitted(repo *checkout.Repo) {
	dir, _, _ := here() // start has already reported a failure
	own := workspace.Resolve(workspace.Join(dir, cmp.Or(slices.Concat(f.lists, f.taskFiles)...)))
	isLent := func(path string) bool {
		holdsIt := func(paper string) bool {
			return workspace.Contains(workspace.Resolve(paper), filepath.Join(repo.Root, path))
		}
		return filepath.Join(repo.Root, path) == own || f.has("tasks") && holdsIt(own) ||
			slices.ContainsFunc(f.list.Papers, holdsIt)
	}
	unseen := slices.DeleteFunc(repo.Uncommitted(), isLent)
	isInstalled := func(path string) bool {
		top, _, _ := strings.Cut(path, "/")
		isInVenv := workspace.Exists(filepath.Join(repo.Root, top, "pyvenv.cfg"))
		return isInVenv || slices.ContainsFunc(strings.Split(path, "/"), output.IsToolsName)
	}
	if unseen = slices.DeleteFunc(unseen, isInstalled); len(unseen) > 0 {
		warn("the tasks start from the last commit, and will not see your uncommitted work: " + text.Few(unseen, 5))
	}
}

// retryLive asks a backlog that is still running to take up a parked task again.
func (f *runFlags) retryLive(r *journal.Run) error {
	allowed := []string{"resume", "item", "json", "detach"}
	allowed = slices.DeleteFunc(allowed, func(flag string) bool { return !f.has(flag) })
	if f.flagCount > len(allowed) {
		err := fmt.Errorf("run %s is still going, so its options cannot be changed", r.ID)
		return &ui.Error{Code: ui.ExitBusy, Err: err, Hint: r.AddIDToHint("leave them out, or run_loop stop it first")}
	}
	if err := r.SendOrder(journal.Order{Verb: journal.Retry, Item: f.item}); err != nil {
		return errors.Join(errors.New("the backlog cannot be told"), err)
	}
	if f.detach {
		return reportRun(r, 0, f.json)
	}
	return wait(r.ID, 0, forever, f.json)
}

// setUpLines returns the set-up of a backlog for its header. Any other run has none.
func setUpLines(r *journal.Run) (lines []string) {
	if r.Backlog == nil {
		return nil
	}
	for _, command := range backlog.SetUpPlan(r.Options, r.Root).Commands {
		lines = append(lines, short(command))
	}
	return lines
}
