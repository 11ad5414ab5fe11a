package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/checks"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/swap"
	"loopguard/internal/sys/hint"
)

// recheck runs the verify commands with the run's first checks, and records the result in s. A check that cannot be
// swapped fails the step, since nothing then shows that the pass does not depend on it.
func (l *loop) recheck(ctx context.Context, s *journal.Step, stream *stepStream) error {
	for _, one := range l.checks.swaps {
		s.Checks = append(s.Checks, one.Path)
	}
	var swapped tree.Checkpoint
	err := l.recorder.Write(func(w *timeline.Writing) error {
		// No sweep runs during a Write, so a rewritten text lasts until the swap's checkpoint names it.
		nodes, err := l.firstChecks(w)
		if err == nil {
			swapped, err = l.run.Amend(l.state, nodes)
		}
		return err
	})
	if err != nil {
		return err
	}
	outcome, err := swap.Around(l.run, l.state, swapped, func() error {
		l.stampFile = swap.StampFile(l.run)
		defer func() { l.stampFile = "" }()
		return l.carryOut(ctx, s, stream)
	})
	for _, notice := range outcome.Notices() {
		l.notice(notice)
	}
	if blocked, ok := errors.AsType[*swap.BlockedError](err); ok {
		s.Output = blocked.Error()
		return nil
	}
	return err
}

// firstChecks returns what each swap sets at its path.
func (l *loop) firstChecks(w *timeline.Writing) (nodes []tree.Located, err error) {
	for _, one := range l.checks.swaps {
		var node tree.Node
		switch one.Action {
		case checks.SetAside:
		case checks.PutBack:
			node = l.checks.first[one.Path]
		case checks.Rewrite:
			node = tree.Node{Kind: tree.File, Mode: 0o644, Size: int64(len(one.Text))}
			if first := l.checks.first[one.Path]; first.Kind == tree.File {
				node.Mode = first.Mode
			}
			if node.Content, err = w.Writer.Put([]byte(one.Text)); err != nil {
				return nil, err
			}
		}
		// The restorer would never take away a file that is marked as moved in.
		node.MovedIn, node.Identity = false, ""
		nodes = append(nodes, tree.Located{Path: one.Path, Node: node})
	}
	return nodes, nil
}

// checkRechecksSettle ends a run whose rechecks keep leaving another tree than they found, since each of those calls
// for a new verify and a new recheck.
func (l *loop) checkRechecksSettle(changed []string) error {
	const most = 3
	round := l.run.Rounds()
	rechecks := slices.DeleteFunc(slices.Clone(l.run.Steps[min(l.run.StepsAtLastResume, len(l.run.Steps)):]),
		func(s journal.Step) bool { return s.Kind != journal.Recheck || s.Round != round })
	if len(changed) == 0 || len(rechecks) < most {
		return nil
	}
	err := fmt.Errorf("%s keeps changing during the verify with the first checks", fewPaths(changed))
	return hint.Add(err, "have git ignore it")
}
