package loop

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/weaken"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/snapshot"
)

// This file records the tree after each step, and whenever time has passed without one, and works out what changed.

// checkpointGrace is how long a run that has been told to end may take to record its last step. After that, the next
// resume or undo closes the step, as it does after a kill.
const checkpointGrace = 3 * time.Second

// withGrace returns a context that ends checkpointGrace after ctx does.
func withGrace(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(checkpointGrace, cancel) })
	return longer, func() { stop(); cancel() }
}

// checkpointBetweenSteps takes a snapshot that belongs to no step: at the start of a session, or after a wait. It
// closes the step that a kill has left open, if there is one.
func (l *loop) checkpointBetweenSteps(ctx context.Context) (err error) {
	l.state, err = l.snapshots.Take(ctx)
	if err != nil {
		return err
	}
	killed := l.run.OpenStep()
	if err := closeKilledStep(ctx, l.run, l.snapshots, l.state, l.lastAlive); err != nil {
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
		if last := cmp.Or(s.Saw, s.After); last != "" {
			now, err := r.Snapshots().Take(context.Background())
			return err == nil && now.Tree == last
		}
	}
	return true // it wrapped another loop runner
}

// closeKilledStep ends a step that has no snapshot after it. What has changed since the run was last alive is not the
// step's doing, and is left out of it.
func closeKilledStep(
	ctx context.Context, r *journal.Run, snapshots *snapshot.Store, now snapshot.State, alive time.Time,
) error {
	step := r.OpenStep()
	if step == nil {
		return nil
	}
	then, err := snapshots.AsOf(ctx, snapshot.Span{Before: step.Span().Before, After: now}, alive)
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
	after, err := l.snapshots.Take(ctx)
	if err != nil {
		return err
	}
	l.state = after
	changed, err := l.snapshots.Paths(ctx, []snapshot.Span{{Before: before, After: after}})
	if err != nil {
		return err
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
		s.Saw, s.Verify = after.Tree, l.run.Options.VerifyID()
	}
	// A reviewer judged the tree that it was shown, and not what it may have made of it.
	if s.Kind == journal.Review {
		s.Saw = before.Tree
	}
	if after.Tree == before.Tree {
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

// spansInEffect lists the run's spans that have not been undone, up to the latest snapshot.
func (l *loop) spansInEffect(kinds ...journal.Kind) []snapshot.Span {
	return l.run.SpansInEffectUpTo(l.state, kinds...)
}

// refreshChanges works out all that the run has changed so far. It updates the situation that next decides from, and
// the changes and warnings of the report.
func (l *loop) refreshChanges(ctx context.Context) error {
	worked, err := l.snapshots.Paths(ctx, l.spansInEffect(journal.Work, journal.Land))
	if err != nil {
		return err
	}
	l.now = situation{tree: l.state.Tree, worked: len(worked) > 0 || landedByAnotherTask(l.run)}
	// A worker could hide an edit to a protected file by having git ignore it, so such edits count too.
	hidden, err := l.snapshots.HiddenEdits(ctx, l.run.SpansInEffect(journal.Work))
	if err != nil {
		return err
	}
	if len(hidden) > 0 {
		l.warn("the worker changed " + fewPaths(hidden) + " and had git ignore it, so no diff shows that change")
	}
	l.now.changedProtected = slices.DeleteFunc(slices.Concat(worked, hidden), func(path string) bool {
		return !config.Protects(l.run.Options.Protect, path)
	})
	changes, err := l.snapshots.Changes(ctx, l.spansInEffect())
	if err != nil {
		return err
	}
	l.run.Changes = changes
	l.warnOfLargeFiles()
	return l.findWeakened(ctx)
}

// landedByAnotherTask reports whether a task was done, and putting its work on the tip changed nothing. Another task
// has then landed the very same change, and the work counts although no difference is left.
func landedByAnotherTask(r *journal.Run) bool {
	last, ok := r.Last(journal.Land)
	return ok && r.Part.WasDone && last.Passed && last.After == last.Before
}

func (l *loop) warnOfLargeFiles() {
	const what = "over %d MiB, so snapshots name but do not copy: %s. Undo cannot restore such a file"
	if large := l.snapshots.Large(); len(large) > 0 {
		l.warn(fmt.Sprintf(what, snapshot.MaxCopied>>20, fewPaths(large)))
	}
}

// findWeakened looks for tests that the run has removed or skipped. It replaces its earlier findings, so that a test
// that is put back is no longer reported.
func (l *loop) findWeakened(ctx context.Context) error {
	o := l.run.Options
	verify := weaken.Verify{Commands: o.VerifyCommands(), Dir: string(o.Dir), Read: func(path string) string {
		data, _ := store.ReadFile(filepath.Join(l.run.Root, path), 1<<20) // what cannot be read runs nothing
		return string(data)
	}}
	texts, err := l.snapshots.Texts(ctx, l.spansInEffect(), weaken.Interest(verify))
	if err != nil {
		return err
	}
	var changes []weaken.Change
	for _, t := range texts {
		changes = append(changes, weaken.Change{
			Path: t.Path, Before: t.Before, After: t.After, Added: t.Kind == "added", Removed: t.Kind == "removed",
		})
	}
	l.run.Weakened = weaken.Warnings(changes, verify)
	return nil
}

// head returns the user's branch and commit with a space between them, or "" outside a repository.
func (l *loop) head(ctx context.Context) string {
	if l.Task != nil { // whatever a worker does to its worktree's HEAD, the task lands as one commit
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
	// A step from an older record has neither a head nor a layout, so there is nothing to compare with.
	isUnrecorded := s.Head == "" && s.BeforeLayout == ""
	switch {
	case now == s.Head || ctx.Err() != nil || isUnrecorded:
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
