package loop

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/installed"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace"
)

// This file keeps a verify from passing on a worker's edit of an installed package, which no one else would get.

// failIfPackagesAreEdited fails a verify that has passed while such an edit stands. It comes after the commands, so
// that what they generate inside a package has a later time than the worker's step. A backlog needs none of this,
// since it verifies in a second checkout.
func (l *loop) failIfPackagesAreEdited(s *journal.Step) error {
	isApplicable := s.Kind == journal.Verify && s.Passed && l.Task == nil
	if !isApplicable || l.run.Options.AcceptChangedTests || hasPatch(l.run.Changes) {
		return nil
	}
	edited, err := l.editedPackageFiles()
	if len(edited) > 0 {
		s.Passed, s.Exit = false, 1
		s.Output = "Error: an installed package was edited, and no one else would get that change: " +
			fewPaths(edited) + "\nRemove that package, install it again, and change the project's own files instead."
	}
	return err
}

// hasPatch reports whether the work includes a patch, which is how a project keeps an edit of a package.
func hasPatch(changes []tree.Change) bool {
	return slices.ContainsFunc(WorkPaths(changes), func(path string) bool { return strings.HasSuffix(path, ".patch") })
}

func (l *loop) editedPackageFiles() (edited []string, err error) {
	periods := workPeriods(l.run.Steps)
	err = tree.Walk(l.recorder.Blobs(), l.state.Root, func(n tree.Located) bool {
		if n.Kind != tree.Output && n.Kind != tree.Bulk {
			return true
		}
		for _, file := range installed.Edited(filepath.Join(l.run.Root, n.Path), periods) {
			name, _ := workspace.Relative(l.run.Root, file)
			edited = append(edited, name)
		}
		return true
	})
	return edited, err
}

// workPeriods returns when a worker was running. A step that was killed lasts until the next one starts.
func workPeriods(steps []journal.Step) (periods []installed.Period) {
	// The time that a file is given may lag behind the clock by this much.
	const clockTick = 10 * time.Millisecond
	for i, s := range steps {
		if !isWork(s) {
			continue
		}
		end := s.Started.Add(s.Took)
		if s.Took == 0 && i+1 < len(steps) {
			end = steps[i+1].Started
		}
		periods = append(periods, installed.Period{From: s.Started.Add(-clockTick), To: end})
	}
	return periods
}
