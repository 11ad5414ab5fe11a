// Package analyze reduces a call's actions to their effects, without running anything.
package analyze

import (
	"os"

	"loopguard/internal/call"
	"loopguard/internal/patch"
	"loopguard/internal/shell"
	"loopguard/internal/workspace"
)

// Env is where the actions would take place. Its functions are called only when an action needs them.
type Env struct {
	Dir  string
	Root func() string // the workspace
	// InProject reports whether a script is one of the project's own, whose writes are its own business.
	InProject func(path string) bool
	// IsAgent reports whether a program is an agent host, which takes its prompt as the user's message.
	IsAgent func(program string) bool
}

// Effects is what the actions would do, and what could not be followed.
func Effects(actions []call.Action, env Env) (*call.Effects, []error) {
	a := shell.New(shell.Env{Dir: env.Dir, Lookup: os.LookupEnv, InProject: env.InProject})
	for _, action := range actions {
		switch action.Kind {
		case call.Edit:
			a.Effects.Writes = append(a.Effects.Writes, env.edit(action.Text))
		case call.Patch:
			for _, path := range patch.Paths(action.Text) {
				a.Effects.Writes = append(a.Effects.Writes, env.edit(path))
			}
		case call.Shell:
			a.Shell(action.Text, action.Dir)
		case call.Python:
			a.Python(action.Text)
		case call.Schedule:
			a.Job(action.Text, action.Script)
		}
	}
	return &a.Effects, a.Problems
}

// edit takes an edit that names no file as a write to the workspace.
func (env Env) edit(path string) call.Write {
	if path == "" {
		return call.Write{Path: env.Root()}
	}
	return call.Write{Path: workspace.Join(env.Dir, path)}
}
