package loop

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/git"
)

// This file lands a task that is done, or sends it back to its worker.

// subjectMark matches the line in which a worker gives the subject of its commit.
var subjectMark = lazy.Regexp(`(?m)^[ \t*_` + "`" + `]*COMMIT[*_]*:[ \t*_]*(\S.*)$`)

// land asks the backlog to commit the task's work. It returns the zero ending if the work was turned down, and the run
// goes on.
func (l *loop) land(ctx context.Context) (ending, error) {
	l.recordProof()
	changes, err := l.run.TaskChanges(l.state)
	if err != nil {
		return ending{}, err
	}
	objections := append(l.Task.Objections(l.run, changes), l.objectionsToResolutions()...)
	if len(objections) > 0 && !IsCommitAccepted(l.run, l.state.Name) {
		return l.object(strings.Join(objections, "\n"))
	}
	if err := l.warnOfUnrecordedOutput(ctx); err != nil {
		return ending{}, err
	}
	s := l.addLandingStep()
	if err := l.save(); err != nil {
		return ending{}, err
	}
	stream := l.newStream(*s)
	stream.emit(journal.StepStarted, "", l.stepName(*s))
	attempt, err := l.Task.Land(ctx, l.run, Proposal{
		Paths:   WorkPaths(changes),
		Subject: workersSubject(l.run),
		Proof:   strings.Join(proofLines(l.run), "\n"),
		Output:  stream,

		OnLongWait: l.tellOfWait,
	})
	stream.close()
	s.Took = time.Since(s.Started)
	for _, warning := range attempt.Warnings {
		l.warn(warning)
	}
	if refusal, isRefused := errors.AsType[*Refusal](err); isRefused {
		return ending{}, l.sendBack(s, refusal, attempt)
	}
	if err != nil {
		return ending{}, err
	}
	l.warnOfEmptyCommit(l.run.NoChange == "" && (attempt.IsEmpty || len(WorkPaths(changes)) == 0))
	s.Finished, s.Passed = true, true
	l.announce(*s)
	return ending{status: journal.Done}, nil
}

// warnOfEmptyCommit makes the run's warnings true of its latest commit, since a task may land more than once.
func (l *loop) warnOfEmptyCommit(isEmpty bool) {
	const warning = "its commit changes nothing, since the branch already had the same change"
	l.run.Warnings = slices.DeleteFunc(l.run.Warnings, func(earlier string) bool { return earlier == warning })
	if isEmpty {
		l.warn(warning)
	}
}

func (l *loop) addLandingStep() *journal.Step {
	l.run.Steps = append(l.run.Steps, journal.Step{Kind: journal.Landing, Round: l.run.Rounds(), Started: time.Now()})
	return &l.run.Steps[len(l.run.Steps)-1]
}

// IsCommitAccepted reports whether a person has answered the objections to a task's commit, for that tree.
func IsCommitAccepted(r *journal.Run, now tree.Name) bool { return isAccepted(r, journal.Commit, now) }

// object sends objections back to the worker. If a worker has already had its chance, or no round is left, the run
// needs a person.
func (l *loop) object(objections string) (ending, error) {
	r := l.run
	wasTold := slices.ContainsFunc(r.Steps[min(r.StepsAtLastResume, len(r.Steps)):], func(s journal.Step) bool {
		return s.Objection == objections
	})
	s := l.addLandingStep()
	s.Finished, s.Objection, s.Error = true, objections, objections
	l.announce(*s)
	if wasTold || r.Rounds() >= r.RoundLimit() {
		return needsAcceptance(r, journal.Commit, "run_loop objects to the commit: "+objections), l.save()
	}
	return ending{}, l.save()
}

// sendBack records why a landing has failed. If the tip has moved, the work is put on it next, so that the worker meets
// what the landing met.
func (l *loop) sendBack(s *journal.Step, refusal *Refusal, attempt Attempt) error {
	s.Error, s.Output = refusal.Why, refusal.Output
	// The merge that follows a conflict is the step that fails, and says in which files.
	s.Finished = refusal.Kind != Conflicted
	if refusal.Kind == VerifyFailed {
		s.Files = l.ignoredWork()
	}
	if s.Finished {
		l.announce(*s)
	}
	if attempt.IsBehind {
		l.run.MoveWorkTo(attempt.Work)
		l.run.AsTask.WasDone = true
	}
	return l.save()
}

// ignoredWork names a few of the ignored files and folders that the worker has made, which a fresh checkout lacks.
func (l *loop) ignoredWork() string {
	var made []string
	for _, span := range l.run.SpansInEffect(journal.Work) {
		edits, _ := tree.Compare(l.recorder.Blobs(), span) // The names are only a hint.
		for _, e := range edits {
			if e.After.Ignored && e.After.Kind != tree.Folder {
				made = append(made, e.Path)
			}
		}
	}
	return fewPaths(slices.Compact(slices.Sorted(slices.Values(made))))
}

// workersSubject returns the subject that a worker has last given in a line "COMMIT: ...", or "".
func workersSubject(r *journal.Run) string {
	const longest = 200
	for _, work := range slices.Backward(r.Finished(journal.Work)) {
		for _, match := range slices.Backward(subjectMark().FindAllStringSubmatch(work.Output, -1)) {
			subject := strings.TrimRight(match[1], " \t\r*")
			if strings.Count(subject, "`")%2 == 1 { // The line's first backtick went with the mark.
				subject = strings.TrimSuffix(subject, "`")
			}
			if isQuoted := len(subject) > 1 && strings.Trim(subject, "`") == subject[1:len(subject)-1]; isQuoted {
				subject = strings.Trim(subject, "`")
			}
			if subject != "" {
				return text.Clip(subject, longest)
			}
		}
	}
	return ""
}

// warnOfUnrecordedOutput warns of what the worker made that git would commit, but no checkpoint holds.
func (l *loop) warnOfUnrecordedOutput(ctx context.Context) error {
	made, err := l.run.UnrecordedOutput()
	// Many tools put a .gitignore into their own folder, which no checkpoint looks into.
	made = slices.DeleteFunc(made, func(path string) bool {
		g := git.In(ctx, l.run.Root).WithEnv("GIT_LITERAL_PATHSPECS=1")
		seen, err := g.Text("ls-files", "--others", "--cached", "--exclude-standard", "--", path)
		return err == nil && seen == ""
	})
	if len(made) > 0 {
		l.warn(fewPaths(made) + " is left out of the commit: git does not ignore it, but it looks like a tool's output")
	}
	return err
}

// whyNotLanded says in one line why a landing has failed.
func whyNotLanded(s journal.Step) string {
	if strings.TrimSpace(s.Output) == "" {
		return s.Error
	}
	printed := s
	printed.Error = ""
	return s.Error + ": " + masked(summaryLine(printed))
}
