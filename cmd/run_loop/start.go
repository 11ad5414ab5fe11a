package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/config"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/awake"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// start begins a run, or resumes one.
func start(f *runFlags) error {
	if f.AcceptChangedTests {
		if err := refuseToAcceptInLoop(); err != nil {
			return err
		}
	}
	dir, root, err := here()
	if err != nil {
		return err
	}
	if f.has("tasks") {
		if err := f.loadList(dir); err != nil {
			return err
		}
	}
	if f.isDryRun {
		return f.dryRun(dir, rootOfRun(dir, root))
	}
	if !f.resume {
		return startNew(f, dir, rootOfRun(dir, root))
	}
	return resume(f, dir)
}

// resume goes on with an earlier run. A run that is still done is only reported.
func resume(f *runFlags, dir string) error {
	earlier, err := findWithItem(f.resumeID, f.item)
	switch {
	case err != nil:
		return err
	case earlier.Status == journal.Running && f.item != 0:
		return f.retryLive(earlier)
	case f.leavesDone(earlier):
		return reportItem(earlier, f.item, 0, f.json)
	}
	if err := f.checkResumable(earlier); err != nil {
		return err
	}
	if err := checkGit(earlier.Root, earlier.Backlog != nil); err != nil {
		return err
	}
	spec := backlog.Spec{Item: f.item, Format: f.format}
	spec.Root = store.Name(earlier.Root)
	spec.Resume = earlier.ID
	spec.Options = withoutNone(f.applyTo(earlier.Options))
	if earlier.Backlog != nil {
		spec.Backlog = &journal.Backlog{Parallel: cmp.Or(f.parallel, earlier.Backlog.Parallel)}
	}
	if err := f.resolvePaths(&spec.Options, dir, earlier.Root); err != nil {
		return err
	}
	c, err := configForRun(earlier.Root)
	if err := cmp.Or(err, f.checkProofOfResume(earlier.Options)); err != nil {
		return err
	}
	return reportBreaker(earlier, f.json, launch(f, spec, &c))
}

// leavesDone reports whether a resume has nothing to do. An ordinary run that was done must be proven again if the tree
// has changed since, or if the flags change what "done" means. A backlog's list may have gained a task.
func (f *runFlags) leavesDone(r *journal.Run) bool {
	if !isDone(r, f.item) {
		return false
	}
	if r.Backlog != nil {
		return !backlog.ListHasNews(r)
	}
	return !f.asksForMoreProof() && loop.TreeIsUnchanged(r)
}

// startNew starts a run or a backlog from dir, in the workspace at root.
func startNew(f *runFlags, dir, root string) error {
	if err := checkGit(root, f.isBacklog()); err != nil {
		return err
	}
	c, err := configForRun(root)
	if err != nil {
		return err
	}
	var spec backlog.Spec
	spec.Root = store.Name(root)
	spec.Options, err = f.newRunOptions(&c, dir, root)
	if err == nil {
		err = f.resolvePaths(&spec.Options, dir, root)
	}
	if err == nil && f.isBacklog() {
		spec.Backlog, err = f.newBacklog(&spec.Options, root)
	}
	if err != nil {
		return err
	}
	return launch(f, spec, &c)
}

// launch carries out a run, in this process or in a detached one, and reports how it has ended or started.
func launch(f *runFlags, spec backlog.Spec, c *config.Config) error {
	if err := checkEnvironment(spec.Options, c, f.detach); err != nil {
		return err
	}
	if f.detach {
		return detach(spec, f.json)
	}
	display := newDisplay(f.json)
	ended, err := execute(spec, loop.Env{
		Config: c, Watcher: display, OpenRequests: openRequests, AtATerminal: ui.IsTerminal(os.Stdin),
	})
	display.close()
	if ended.Run == nil {
		return withExitCode(err)
	}
	// Once a run has begun, its outcome decides the exit code, and an error in winding up is only shown.
	ui.Report(program, err)
	if spec.Item != 0 && ended.Run.Backlog != nil && ended.Run.Backlog.Items[spec.Item-1].Status == journal.Done {
		sayOfTask(spec.Item, "has landed", f.json)
	}
	return reportEnded(ended.Run, exitOf(ended), f.json)
}

// reportEnded reports a run that this process has carried out.
func reportEnded(r *journal.Run, exit int, asJSON bool) error {
	backlog.Reconcile(r)
	return reportRun(r, exit, asJSON)
}

// execute runs a backlog or, if the spec has no list, an ordinary run.
func execute(spec backlog.Spec, env loop.Env) (loop.Ended, error) {
	release := awake.Keep()
	defer release()
	if spec.Backlog == nil {
		return loop.Run(spec.RunSpec, env)
	}
	_ = os.Unsetenv(marker.Env) // each checkout needs a marker of its own; a valid name cannot fail
	return backlog.Run(spec, env)
}

// reportBreaker prints the run as JSON, if that was asked for and the restart breaker has refused the resume. It
// returns err.
func reportBreaker(r *journal.Run, asJSON bool, err error) error {
	if e, ok := errors.AsType[*ui.Error](err); ok && e.Code == ui.ExitBreaker && asJSON {
		r.Reason, r.Hint = e.Error(), e.Hint
		return errors.Join(err, ui.JSON(r.Result()))
	}
	return err
}

// checkResumable refuses to resume a run that is live, that has no steps, or that the flags do not fit.
func (f *runFlags) checkResumable(r *journal.Run) error {
	switch {
	case r.Status == journal.Running:
		err := fmt.Errorf("another loop is live in this workspace: run %s", r.ID)
		return &ui.Error{Code: ui.ExitBusy, Err: err, Hint: "run_loop wait follows it"}
	case r.Options.Command != nil:
		err := fmt.Errorf("run %s wrapped another loop runner, so it has no steps to resume", r.ID)
		return ui.Usage(err, "start that command again")
	case r.AsTask != nil:
		return ui.Usage(errors.New("this is a task's checkout"), r.AddIDToHint("in your own tree, run_loop --resume"))
	case r.Backlog == nil && (f.has("parallel") || f.has("setup") || f.has("format")):
		return ui.Mistake("--parallel, --setup and --format are for a backlog, and run " + r.ID + " is none")
	}
	return nil
}
