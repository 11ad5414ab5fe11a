// Package setup makes a backlog's checkout ready to be worked in and verified. Detect finds the commands that install
// its dependencies, and Isolate keeps those commands, the worker and verify away from the user's tree.
//
// Both take dir, the folder of the checkout in which commands run, and origin, the same folder of the user's tree.
// Neither writes to the user's tree, or changes a tracked file.
package setup

import (
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
)

// Plan is how a checkout is made ready.
type Plan struct {
	// Commands are shell lines, to be run in order in dir, with the environment that Isolate returns.
	Commands []string
	// Stamp changes when the commands must run again. It is "" if there are none.
	Stamp string
	// Missing names a package manager that the commands need, and that is not on PATH. It is "" if there is none.
	Missing string
}

// step is one command of a plan.
type step struct {
	folder  string // where the command runs
	command string
	inputs  []string // the texts that decide what the command installs
	manager string   // the program that must be on PATH, if any
}

// Detect finds the set-up from .gitmodules, and from the lockfiles in each folder from the repository's root down to
// dir. It only reads, so dir may be the user's tree itself.
func Detect(dir, origin string) Plan {
	t := treesOf(dir, origin)
	var plan Plan
	var inputs []string
	for _, s := range slices.Concat(t.submoduleSteps(), t.nodeSteps(), t.pythonSteps(), t.otherSteps()) {
		plan.Commands = append(plan.Commands, s.lineFrom(t.dir))
		inputs = append(inputs, s.inputs...)
		if s.manager != "" && !child.OnPath(s.manager) {
			plan.Missing = s.manager
		}
	}
	if len(plan.Commands) > 0 {
		plan.Stamp = store.Digest(slices.Concat(plan.Commands, inputs)...)
	}
	return plan
}

// lineFrom returns the step as a line for a shell that is in dir. The line leaves the shell there, so that lines can
// be joined.
func (s step) lineFrom(dir string) string {
	folder, err := filepath.Rel(dir, s.folder)
	if err != nil || folder == "." {
		return s.command
	}
	return "(cd " + quote(filepath.ToSlash(folder)) + " && " + s.command + ")"
}

// quote returns text as one word of a shell line. Text that no shell can spell becomes an empty word.
func quote(text string) string {
	word, err := syntax.Quote(text, syntax.LangPOSIX)
	if err != nil {
		return "''"
	}
	return word
}
