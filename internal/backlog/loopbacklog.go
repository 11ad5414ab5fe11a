package backlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// The exported methods in this file implement loop.Backlog, which documents them. A task's run calls them from its
// goroutine.

func (t *task) TakeTurn(ctx context.Context, onLongWait func()) error {
	const longWait = time.Second
	for isLong := time.After(longWait); !t.hasTurn; {
		select {
		case t.turn <- struct{}{}:
			t.hasTurn = true
		case <-isLong:
			onLongWait()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (t *task) GiveUpTurn() {
	if t.hasTurn {
		t.hasTurn = false
		<-t.turn
	}
}

func (t *task) Land(ctx context.Context, own *journal.Run, p loop.Proposal) (attempt loop.Attempt, err error) {
	work, err := t.commitWork(own, p.Paths, "Waiting to land: ")
	if err != nil {
		return attempt, err
	}
	attempt.Work = work.Commit
	if len(p.Paths) == 0 {
		if err := t.noteNoChange(work.Base); err != nil {
			return attempt, err
		}
	}
	if work.Base != own.AsTask.Base {
		const moved = "the worker moved HEAD back to %.7s; what the branch has gained since is kept"
		attempt.Warnings = append(attempt.Warnings, fmt.Sprintf(moved, work.Base))
	}
	err = t.keepWork(own, work)
	// A branch that the user has taken over stops no landing, since the checkout still holds the work.
	if err != nil && !errors.Is(err, errBranchStays) {
		return attempt, err
	}
	if err := t.TakeTurn(ctx, p.OnLongWait); err != nil {
		return attempt, err
	}
	replaced, err := t.commitsToReplace(ctx)
	if err != nil {
		return attempt, err
	}
	l := landing{work: work, item: t.number, round: own.Rounds(), output: p.Output}
	l.message = commitMessage(own, t.atStart, p.Subject, p.Proof)
	if l.tip, err = t.tip(); err != nil {
		return attempt, err
	}
	for {
		attempt.IsBehind = l.tip != own.AsTask.Base || l.tip != work.Base
		result, err := t.makeCommit(ctx, l)
		if err != nil {
			t.haltIf(errors.Is(err, errMissingHook))
			return attempt, err
		}
		if t.hasRewordedList() {
			result.warnings = append(result.warnings, "the commit lacks the worker's edit of the list, "+t.repo.List)
		}
		if len(replaced) > 0 {
			err = t.rewrite(ctx, replaced, result.commit)
		} else {
			err = t.moveTip(l.tip, result.commit)
		}
		if err == nil {
			attempt.Warnings, attempt.IsEmpty = append(attempt.Warnings, result.warnings...), result.isEmpty
			return attempt, nil
		}
		// If the user has added to the branch meanwhile, the work goes on top of that.
		tip, tipErr := t.tip()
		if tipErr != nil || tip == l.tip || len(replaced) > 0 {
			return attempt, err
		}
		l.tip = tip
	}
}

// commitsToReplace returns the branch's commits from the task's own on, if this is a revision. Otherwise it checks that
// what the task waited for is still on the branch. The task must have the turn to land.
func (t *task) commitsToReplace(ctx context.Context) ([]placedCommit, error) {
	t.mu.Lock()
	isRevision := t.item(t.number).Replaces != ""
	lacksGround := slices.ContainsFunc(predecessors(t.run.Backlog, *t.item(t.number)), func(earlier journal.Item) bool {
		return earlier.OnBranch() == "" && slices.Contains(t.waitedFor, earlier.Item)
	})
	t.mu.Unlock()
	switch {
	case isRevision:
		return t.beginRewrite(ctx, t.number)
	case lacksGround:
		t.cancel(errGroundGone)
		return nil, errGroundGone
	}
	return nil, nil
}

// moveTip lands a verified commit of the landing checkout, if the branch is still at tip.
func (t *task) moveTip(tip, commit string) error {
	// The commit is recorded before the branch moves, so that a resume after a kill can ask git whether it landed.
	if err := t.update(func() { t.item(t.number).Landing = commit }); err != nil {
		return err
	}
	branch := t.run.Backlog.Branch
	move := func() error { return t.repo.Move(branch, tip, commit) }
	if err := t.landingCheckout().Publish(checkout.Work{Base: tip, Commit: commit}, branch, move); err != nil {
		return err
	}
	defer t.GiveUpTurn()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.item(t.number).Commit, t.run.Backlog.Tip = commit, commit
	t.baselines[commit] = journal.Step{Passed: true}
	t.run.Backlog.TipFails, t.failuresInARow = false, 0
	return nil
}

func (t *task) RewindToTip(own *journal.Run) (m loop.Merge, err error) {
	m.Work = own.AsTask.SavedWork
	if strings.HasPrefix(m.Work, "refs/") { // It is the task's branch, which the user may have deleted.
		m.Work = cmp.Or(t.repo.Resolve(m.Work), own.AsTask.Base)
		own.AsTask.KnownTips = append(own.AsTask.KnownTips, m.Work)
	}
	if m.Tip, err = t.tip(); err != nil {
		return m, err
	}
	m.Base = t.repo.BaseOf(checkout.Work{Base: own.AsTask.Base, Commit: m.Work}, m.Tip)
	t.keepUsersEditOfList(own, checkout.Work{Base: m.Base, Commit: m.Work})
	if err := t.checkout.Rewind(m.Work, m.Tip); err != nil {
		return m, err
	}
	if m.LostReliance, err = t.lostReliance(t.checkout, t.number, m.Base, m.Tip); err != nil {
		return m, err
	}
	return m, t.copyHostSettings()
}

func (t *task) Merge(m loop.Merge) (*journal.Conflict, error) {
	work := checkout.Work{Base: m.Base, Commit: m.Work}
	files, err := t.checkout.Merge(m.Tip, work)
	if err == nil {
		_, err = t.noteOverlap(t.checkout, t.number, m.Tip, work)
	}
	if err != nil || len(files) == 0 {
		return nil, err
	}
	conflict := &journal.Conflict{Base: m.Base, Work: m.Work, Files: files}
	conflict.Unmarked = slices.DeleteFunc(slices.Clone(files), t.HasMarkers)
	conflict.Landed, conflict.TakenOff = t.lastSubjects(m.Base, m.Tip), t.lastSubjects(m.Tip, m.Base)
	return conflict, nil
}

// lastSubjects lists the subjects of the latest commits that to has, and from lacks.
func (t *task) lastSubjects(from, to string) (last []string) {
	const most = 20
	subjects := t.repo.Subjects(from, to)
	for _, subject := range subjects[max(0, len(subjects)-most):] {
		last = append(last, text.Clip(text.Line(subject), 200))
	}
	return last
}

func (t *task) LinesBroughtBack(path string, conflict *journal.Conflict, tip string) []string {
	return t.checkout.LinesBroughtBack(path, checkout.Work{Base: conflict.Base, Commit: conflict.Work}, tip)
}

func (t *task) HasMarkers(path string) bool { return t.checkout.HasMarkers(path) }

func (t *task) Verify(ctx context.Context, run func() (passed bool)) error {
	return t.verifies.run(ctx, run)
}

func (t *task) Baseline(commit string) (journal.Step, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	baseline, isKnown := t.baselines[commit]
	return baseline, isKnown
}

func (t *task) ShareBaseline(commit string, baseline journal.Step) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A failure is not handed on: its cause may pass, and each worker is to have the whole output.
	if baseline.Passed {
		t.baselines[commit] = baseline
	}
	if commit == t.run.Backlog.Tip {
		t.run.Backlog.TipFails = !baseline.Passed
	}
}

func (t *task) OthersCost(own float64) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.item(t.number).Cost = own
	return t.cost() - own
}

func (t *task) SharePause(agent string, p loop.Pause) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.Until.After(t.pauses[agent].Until) {
		t.pauses[agent] = p
	}
}

func (t *task) SharedPause(agent string) loop.Pause {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pauses[agent]
}
