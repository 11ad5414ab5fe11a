package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// This file puts a task's work on the tip in its own checkout, and sees its conflicts through.

// triesForConflict is how many rounds a worker has to resolve a conflict.
const triesForConflict = 2

// putWorkOnTip carries out a Merge step. A conflict fails the step and goes to the worker, and the task keeps its turn
// to land meanwhile, so that it meets no second one.
func (l *loop) putWorkOnTip(ctx context.Context, s journal.Step) error {
	s.From, s.Started = l.state.Name, time.Now()
	if err := l.Task.TakeTurn(ctx, l.tellOfWait); err != nil {
		return err
	}
	merge, err := l.Task.RewindToTip(l.run)
	if err == nil {
		err = l.checkpoint(ctx)
	}
	if err != nil {
		return err
	}
	// The checkout of a task that was parked is new, so the tree that held its work is known only from the record.
	if merge.Work == l.run.AsTask.ParkedWork {
		s.From = l.run.AsTask.ParkedTree
	}
	s.Open(l.state)
	s.Conflict, err = l.Task.Merge(merge)
	if err == nil {
		err = l.checkpoint(ctx)
	}
	if err != nil {
		return errors.Join(errors.New("its work cannot be put on the tip"), err)
	}
	s.Close(l.state)
	if s.Conflict == nil {
		l.Task.GiveUpTurn()
	} else {
		s.Conflicts = s.Conflict.Files
		s.Output = "it conflicts with what has landed since, in " + text.Few(s.Conflicts, 20)
	}
	// The step, the new base and the cleared SavedWork go in one write, so a kill before it only repeats the step.
	l.run.AsTask.Base, l.run.AsTask.SavedWork = merge.Tip, ""
	if len(merge.LostReliance) > 0 {
		nextRound := len(l.run.Finished(journal.Work)) + 1
		l.run.AsTask.WasDone = false
		l.run.AsTask.Redo = journal.Redo{Round: nextRound, Files: firstFew(merge.LostReliance)}
	}
	l.addMergeStep(s)
	if err := l.refreshChanges(ctx); err != nil {
		return err
	}
	return l.save()
}

// addMergeStep records a Merge step, which has passed if it has left no conflicts.
func (l *loop) addMergeStep(s journal.Step) {
	s.Finished, s.Passed = true, len(s.Conflicts) == 0
	s.JudgedTree, s.Verify = l.state.Name, l.run.Options.VerifyID()
	l.run.Steps = append(l.run.Steps, s)
	l.announce(s)
}

// judgeResolution records whether a worker that has just had a round has resolved its conflict. It ends the run if the
// worker has had all of its tries.
func (l *loop) judgeResolution() (ending, error) {
	r := l.run
	conflict := r.OpenConflict()
	lastMerge, _ := r.Last(journal.Merge)
	if conflict == nil || len(r.InRound(journal.Work, lastMerge.Round+1)) == 0 {
		return ending{}, nil
	}
	merged := r.LastMergeOfFiles()
	s := journal.Step{Kind: journal.Merge, Round: r.Rounds(), Started: time.Now(), Output: "the conflict is resolved"}
	marked := slices.DeleteFunc(slices.Clone(conflict.Files), func(file string) bool {
		return !l.Task.HasMarkers(file)
	})
	passedOver := slices.DeleteFunc(slices.Clone(conflict.Unmarked), func(file string) bool {
		return l.isDecided(file, merged)
	})
	var faults []string
	if len(marked) > 0 {
		faults = append(faults, "conflict markers are still in "+fewPaths(marked))
	}
	if len(passedOver) > 0 {
		faults = append(faults, "the conflict in "+fewPaths(passedOver)+" has no markers, and was left as it was")
	}
	s.Conflicts = slices.Concat(marked, passedOver)
	if len(faults) > 0 {
		s.Output = strings.Join(faults, "; ")
	}
	l.addMergeStep(s)
	if len(faults) > 0 && s.Round-merged.Round >= triesForConflict {
		reason := fmt.Sprintf("its conflict is not resolved after %d tries: %s", triesForConflict, s.Output)
		return failed(reason, `tell the worker how with run_loop say "...", then run_loop --resume`), l.save()
	}
	return ending{}, l.save()
}

// objectionsToResolutions names each file in which a resolution has kept lines of a task that was dropped or revised.
func (l *loop) objectionsToResolutions() (objections []string) {
	for _, merge := range l.run.Finished(journal.Merge) {
		if merge.Conflict == nil || len(merge.Conflict.TakenOff) == 0 {
			continue
		}
		for _, file := range merge.Conflict.Files {
			if lines := l.Task.LinesBroughtBack(file, merge.Conflict, l.run.AsTask.Base); len(lines) > 0 {
				const format = "%s brings back lines that the user has taken off the branch, such as `%s`"
				objections = append(objections, fmt.Sprintf(format, file, masked(text.Clip(lines[0], 80))))
			}
		}
	}
	return slices.Compact(objections)
}

// isDecided reports whether someone has dealt with a conflict that has no markers: by changing the file, or by a line
// "KEEP: FILE" for one that is right as it stands.
func (l *loop) isDecided(file string, merged journal.Step) bool {
	then, thenErr := tree.Lookup(l.recorder.Blobs(), merged.Span().After, file)
	now, nowErr := tree.Lookup(l.recorder.Blobs(), l.state, file)
	if thenErr == nil && nowErr == nil && (!now.SameContent(then) || now.IsExecutable() != then.IsExecutable()) {
		return true
	}
	return slices.ContainsFunc(l.run.Finished(journal.Work), func(work journal.Step) bool {
		return work.Round > merged.Round && saysKeep(work.Output, file)
	})
}

func saysKeep(answer, file string) bool {
	const markdown = " \t\r\n*`"
	for line := range strings.Lines(answer) {
		named, hasMark := strings.CutPrefix(strings.TrimLeft(line, markdown+"-"), "KEEP:")
		if hasMark && strings.Trim(named, markdown) == file {
			return true
		}
	}
	return false
}
