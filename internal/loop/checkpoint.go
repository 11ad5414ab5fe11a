package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/swap"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/git"
)

// This file records the tree after each step, and whenever time has passed without one.

// checkpointGrace is how long a run that has been told to end may take to record its last step. After that, the next
// resume or undo closes the step, as it does after a kill.
const checkpointGrace = 3 * time.Second

// withGrace returns a context that ends checkpointGrace after ctx does.
func withGrace(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(checkpointGrace, cancel) })
	return longer, func() { stop(); cancel() }
}

// checkpoint records the tree as it is now, and makes that the loop's state.
func (l *loop) checkpoint(ctx context.Context) error {
	scanned, err := l.run.Checkpoint(ctx, l.state)
	if errors.Is(err, blob.ErrDiskFull) || errors.Is(err, syscall.ENOSPC) {
		_ = l.recorder.Sweep() // No entry names the part that did fit, so it would only keep the disk full.
	}
	if err != nil {
		return err
	}
	l.state = scanned.Checkpoint
	l.warnOfLargeFiles(scanned.LeftOut)
	return nil
}

// warnOfLargeFiles passes over ignored files, since a project's data sets would otherwise be named in every report.
func (l *loop) warnOfLargeFiles(leftOut []tree.Located) {
	const what = "over %d MiB, so checkpoints name but do not copy: %s. Undo cannot restore such a file"
	var large []string
	for _, file := range leftOut {
		if file.Kind == tree.LargeFile && !file.Ignored {
			large = append(large, file.Path)
		}
	}
	if len(large) > 0 {
		l.warn(fmt.Sprintf(what, tree.MaxFile>>20, fewPaths(large)))
	}
}

// checkpointBetweenSteps takes a checkpoint that belongs to no step: at the start of a session, or after a wait. It
// closes the step that a kill has left open, if there is one.
func (l *loop) checkpointBetweenSteps(ctx context.Context) error {
	if err := l.checkpoint(ctx); err != nil {
		return err
	}
	killed := l.run.OpenStep()
	if err := closeKilledStep(l.run, l.state, l.lastAlive); err != nil {
		return err
	}
	if killed != nil && killed.Kind == journal.Work {
		l.warnIfHeadMoved(ctx, killed)
	}
	return l.refreshChanges(ctx)
}

// TreeIsUnchanged reports whether the tree is still the one with which a run ended.
func TreeIsUnchanged(r *journal.Run) bool {
	for _, s := range slices.Backward(r.Steps) {
		if last := cmp.Or(s.JudgedTree, s.After); last != "" {
			now, err := r.Recorder().Checkpoint(context.Background(), r.Root, tree.Amount{})
			return err == nil && now.Name == last
		}
	}
	return true // it wrapped another loop runner
}

// closeKilledStep ends a step that has no checkpoint after it. What has changed since the run was last alive is not
// the step's doing, and is left out of it.
func closeKilledStep(r *journal.Run, now tree.Checkpoint, alive time.Time) error {
	step := r.OpenStep()
	if step == nil {
		return nil
	}
	then, err := r.Recorder().AsOf(tree.Span{Before: step.Span().Before, After: now}, alive)
	if err == nil {
		step.Close(then)
	}
	return err
}

// checkpointAfterStep records what a step has changed, and which tree it judged. It does so even for a step that was
// cut short, so that undo covers it.
func (l *loop) checkpointAfterStep(runCtx context.Context, s *journal.Step) error {
	ctx, cancel := withGrace(runCtx)
	defer cancel()
	before := l.state
	if err := l.checkpoint(ctx); err != nil {
		return err
	}
	after := l.state
	changes, err := tree.Changes(l.recorder.Blobs(), []tree.Span{{Before: before, After: after}})
	if err != nil {
		return err
	}
	if s.Kind == journal.Work {
		swap.FreshenWork(l.run, changes, s.Started)
	}
	// Even a reviewer may run a tool that writes to an ignored file.
	changed := tree.Paths(slices.DeleteFunc(changes, func(c tree.Change) bool { return c.Ignored && !isHidden(c) }))
	if s.Kind == journal.Setup && l.run.AsTask.IsInCheckout {
		l.run.AsTask.MadeBySetUp = slices.Concat(l.run.AsTask.MadeBySetUp, changed)
	}
	if s.Kind.MayChangeTree() {
		s.Close(after)
		s.Files = fewPaths(changed)
	} else if s.Kind.RunsAgent() && len(changed) > 0 {
		l.disqualify(s, changed)
	}
	if s.Kind == journal.Work {
		l.warnIfHeadMoved(ctx, s)
	} else {
		s.JudgedTree, s.Verify = after.Name, l.run.Options.VerifyID()
	}
	// A reviewer judged the tree that it was shown, and not what it may have made of it. So did a recheck.
	if s.Kind == journal.Review || s.Kind == journal.Recheck {
		s.JudgedTree = before.Name
	}
	if s.Kind == journal.Recheck {
		if err := l.checkRechecksSettle(changed); err != nil {
			return err
		}
	}
	if after == before {
		return nil
	}
	return l.refreshChanges(ctx)
}

// fewPaths names the first few of paths, for a message.
func fewPaths(paths []string) string { return text.Clip(text.Few(paths, 5), 500) }

// disqualify warns that files changed during a plan or a review, and voids the review's approval.
func (l *loop) disqualify(s *journal.Step, changed []string) {
	problem := fmt.Sprintf("%s changed during the %s, which may change nothing", fewPaths(changed), s.Kind)
	l.warn(problem)
	if s.Passed {
		s.Passed, s.Output = false, problem+". The tree is no longer what was verified: check it."
	}
}

// head returns the user's branch and commit with a space between them, or "" outside a repository.
func (l *loop) head(ctx context.Context) string {
	if l.Task != nil { // whatever a worker does to its checkout's HEAD, the task lands as one commit
		return ""
	}
	g := git.In(ctx, l.run.Root).WithEnv("GIT_DIR=" + filepath.Join(l.run.Root, ".git"))
	lines, err := g.Lines("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil || len(lines) != 2 {
		return ""
	}
	return strings.TrimPrefix(lines[1], "refs/heads/") + " " + lines[0]
}

// warnIfHeadMoved warns of a worker that has committed, reset or switched branch, which undo cannot take back.
func (l *loop) warnIfHeadMoved(ctx context.Context, s *journal.Step) {
	now := l.head(ctx)
	wasOn, wasAt, _ := strings.Cut(s.Head, " ")
	isOn, isAt, _ := strings.Cut(now, " ")
	const stays = "; undo puts back files, not branches or commits"
	switch {
	case now == s.Head || ctx.Err() != nil:
	case now == "":
		l.warn(fmt.Sprintf("the worker removed the repository, or left it on no commit; it was at %.12s", wasAt))
	case s.Head != "" && isOn != wasOn:
		l.warn(fmt.Sprintf("the worker switched branch, from %s to %s", wasOn, isOn) + stays)
	case s.Head != "":
		l.warn(fmt.Sprintf("the worker committed or reset: %s has gone from %.7s to %.7s", isOn, wasAt, isAt) + stays)
	default:
		l.warn(fmt.Sprintf("the worker made the first commit, %.7s", isAt) + stays)
	}
}
