package ui

import (
	"fmt"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/history"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// Telling is what PrintOutcome needs to know beside the outcome itself.
type Telling struct {
	// Program starts each line on stderr, and Dir is the folder from which paths are named.
	Program, Dir string
	DryRun       bool
	// Holder returns the ID of the entry that has a spared file as it was before the work, or "". It may be nil.
	Holder func(path string) string
}

// PrintOutcome lists what a restore, a rewind or an undo has done, what it has left, and how to take it back.
// Failures go to stderr. The exit code is the caller's to choose, from done.Failures.
func PrintOutcome(done history.Outcome, t Telling) {
	if done.Plan == nil {
		return
	}
	t.printSteps(done.Steps)
	t.printMoves(done.Moves)
	for _, note := range done.Spared {
		t.printNote("Left alone", note)
		t.printWayToSpared(note.Path)
	}
	for _, note := range done.Left {
		t.printNote("Left alone", note)
	}
	for _, note := range done.Lost {
		t.printNote("Not restored", note)
	}
	if done.WayBack != "" {
		fmt.Printf("What was there is saved; loopguard restore %s takes this back.\n", done.WayBack)
	}
}

func (t Telling) printSteps(steps []restore.Step) {
	hasStepInside := map[string]bool{}
	for _, step := range steps {
		hasStepInside[filepath.Dir(step.Path)] = true
	}
	for _, step := range steps {
		name := Shown(step.Path, t.Dir)
		switch {
		case step.Err != nil:
			Warn(t.Program, name+": "+step.Err.Error())
		case goesWithoutSaying(step, hasStepInside[step.Path]):
		case step.Want.Kind == tree.Absent:
			fmt.Println(t.verb("removed", "would remove"), name)
		default:
			fmt.Println(t.verb("restored", "would restore"), name)
		}
	}
}

// goesWithoutSaying reports whether a step only makes or removes the folder around other steps. It also passes over
// the removal of a folder that holds someone else's files, since that folder will stay.
func goesWithoutSaying(step restore.Step, hasStepInside bool) bool {
	isMade := step.Now.Kind == tree.Absent && step.Want.Kind == tree.Folder
	isRemoved := step.Now.Kind == tree.Folder && step.Want.Kind == tree.Absent
	return isMade && hasStepInside || isRemoved && (hasStepInside || workspace.HoldsFiles(step.Path))
}

func (t Telling) printMoves(moves []restore.Move) {
	for _, move := range moves {
		from, to := Shown(move.From, t.Dir), Shown(move.To, t.Dir)
		if move.Err != nil {
			Warn(t.Program, fmt.Sprintf("%s cannot be moved back to %s: %v", from, to, move.Err))
		} else {
			fmt.Println(t.verb("moved", "would move"), from, "back to", to)
		}
	}
}

func (t Telling) printNote(fate string, note restore.Note) {
	fmt.Printf("%s, since it %s: %s\n", fate, note.Why, Shown(note.Path, t.Dir))
}

func (t Telling) printWayToSpared(path string) {
	if t.Holder == nil {
		return
	}
	id := t.Holder(path)
	if id == "" {
		return
	}
	name := nameFrom(t.Dir, path)
	if strings.HasPrefix(name, "-") { // It would be read as a flag.
		name = "./" + name
	}
	word, _ := syntax.Quote(name, syntax.LangBash) // It fails only for a NUL, which no path has.
	fmt.Printf("  to put it back all the same: loopguard restore %s %s\n", text.Line(id), text.Escape(word))
}

func (t Telling) verb(done, inDryRun string) string {
	if t.DryRun {
		return inDryRun
	}
	return done
}

// Shown returns an absolute path as a person in dir would type it, escaped for a terminal.
func Shown(path, dir string) string { return text.Line(nameFrom(dir, path)) }

func nameFrom(dir, path string) string {
	if name, isBelow := workspace.Relative(dir, path); isBelow && dir != filepath.Dir(dir) {
		return name
	}
	return path
}
