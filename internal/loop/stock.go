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

// This file looks at the tree: after each step, and whenever time has passed without one.

// lastLook is how long a run that has been told to end may take to record its last step. Past it, the step is
// closed by the next resume or undo, as after a kill.
const lastLook = 3 * time.Second

// graced is a context that ends a while after ctx does.
func graced(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lastLook, cancel) })
	return longer, func() { stop(); cancel() }
}

// look takes a snapshot that belongs to no step.
func (l *loop) look(ctx context.Context) (err error) {
	l.state, err = l.snapshots.Take(ctx)
	if err != nil {
		return err
	}
	killed := l.run.Unclosed()
	if err := closeKilled(ctx, l.run, l.snapshots, l.state, l.lastAlive); err != nil {
		return err
	}
	if killed != nil && killed.Kind == journal.Work {
		l.remarkOnHead(ctx, killed)
	}
	return l.sumUp(ctx)
}

// Stands reports whether the tree is still the one with which a run ended.
func Stands(r *journal.Run) bool {
	for _, s := range slices.Backward(r.Steps) {
		if last := cmp.Or(s.Saw, s.After); last != "" {
			now, err := r.Snapshots().Take(context.Background())
			return err == nil && now.Tree == last
		}
	}
	return true // it wrapped another loop runner
}

// closeKilled ends a step that has no snapshot after it. What has changed since it was last alive is not its doing.
func closeKilled(ctx context.Context, r *journal.Run, in *snapshot.Store, now snapshot.State, alive time.Time) error {
	step := r.Unclosed()
	if step == nil {
		return nil
	}
	then, err := in.AsOf(ctx, snapshot.Span{Before: step.Span().Before, After: now}, alive)
	if err == nil {
		step.Close(then)
	}
	return err
}

// takeStock finds out what a step has changed, even one that was cut short, so that undo covers it.
func (l *loop) takeStock(run context.Context, s *journal.Step) error {
	ctx, cancel := graced(run)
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
	if s.Kind.MayChange() {
		s.Close(after)
		s.Files = few(changed)
	} else if s.Kind.IsAgents() && len(changed) > 0 {
		l.disqualify(s, changed)
	}
	if s.Kind == journal.Work {
		l.remarkOnHead(ctx, s)
	} else {
		s.Saw, s.Verify = after.Tree, l.run.Options.VerifyID()
	}
	if s.Kind == journal.Review {
		s.Saw = before.Tree
	}
	if after.Tree == before.Tree {
		return nil
	}
	return l.sumUp(ctx)
}

func few(paths []string) string { return text.Clip(text.Few(paths, 5), 500) }

// disqualify deals with a planner or a reviewer during whose step files changed.
func (l *loop) disqualify(s *journal.Step, changed []string) {
	problem := fmt.Sprintf("%s changed during the %s, which may change nothing", few(changed), s.Kind)
	l.warn(problem)
	if s.Passed {
		s.Passed, s.Output = false, problem+". The tree is no longer what was verified: check it."
	}
}

// standing is the run's spans that have not been undone, up to the tree as it stands.
func (l *loop) standing(kinds ...journal.Kind) []snapshot.Span {
	return l.run.StandingUpTo(l.state, kinds...)
}

// sumUp works out what the run has changed, all told.
func (l *loop) sumUp(ctx context.Context) error {
	worked, err := l.snapshots.Paths(ctx, l.standing(journal.Work, journal.Land))
	if err != nil {
		return err
	}
	l.now = present{tree: l.state.Tree, worked: len(worked) > 0}
	if last, ok := l.run.Last(journal.Land); ok && l.run.Part.WasDone && last.Passed && last.After == last.Before {
		l.now.worked = true // another task has landed the very same change
	}
	hidden, err := l.snapshots.HiddenEdits(ctx, l.run.Standing(journal.Work))
	if err != nil {
		return err
	}
	if len(hidden) > 0 {
		l.warn("the worker changed " + few(hidden) + " and had git ignore it, so no diff shows that change")
	}
	l.now.trespassed = slices.DeleteFunc(slices.Concat(worked, hidden), func(path string) bool {
		return !config.Protects(l.run.Options.Protect, path)
	})
	changes, err := l.snapshots.Changes(ctx, l.standing())
	if err != nil {
		return err
	}
	l.run.Changes = changes
	l.remarkOnLargeFiles()
	return l.findWeakened(ctx)
}

func (l *loop) remarkOnLargeFiles() {
	const what = "over %d MiB, so snapshots name but do not copy: %s. Undo cannot restore such a file"
	if large := l.snapshots.Large(); len(large) > 0 {
		l.warn(fmt.Sprintf(what, snapshot.MaxCopied>>20, few(large)))
	}
}

// findWeakened replaces its earlier findings, so that a test that is put back is no longer spoken of.
func (l *loop) findWeakened(ctx context.Context) error {
	o := l.run.Options
	verify := weaken.Verify{Commands: o.VerifyCommands(), Dir: string(o.Dir), Read: func(path string) string {
		data, _ := store.ReadFile(filepath.Join(l.run.Root, path), 1<<20) // what cannot be read runs nothing
		return string(data)
	}}
	texts, err := l.snapshots.Texts(ctx, l.standing(), weaken.Interest(verify))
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

// head is the user's branch and commit, or "" outside a repository.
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

func (l *loop) remarkOnHead(ctx context.Context, s *journal.Step) {
	now := l.head(ctx)
	wasOn, wasAt, _ := strings.Cut(s.Head, " ")
	isOn, isAt, _ := strings.Cut(now, " ")
	const stays = "; undo puts back files, not branches or commits"
	switch {
	case now == s.Head || ctx.Err() != nil || s.Head == "" && s.BeforeLayout == "":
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
