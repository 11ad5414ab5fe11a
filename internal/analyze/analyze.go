// Package analyze reduces a call's actions to their effects, without running anything.
package analyze

import (
	"cmp"
	"os"
	"time"

	"loopguard/internal/analyze/patch"
	"loopguard/internal/analyze/powershell"
	"loopguard/internal/analyze/program"
	"loopguard/internal/analyze/shell"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// timeLimit bounds the analysis of one call. It is short enough to leave the guards time to judge what was found.
const timeLimit = 1200 * time.Millisecond

// Env describes where the actions would take place. Its functions may read the disk, so they are called only when
// an action needs them.
type Env struct {
	Paths paths.Rules
	Dir   string
	Shell string        // the name or the path of the agent's POSIX shell, or "" if that is not known
	Root  func() string // the workspace
	// InProject reports whether a script belongs to the project. The writes of such a script are not recorded.
	InProject func(path string) bool
	// IsAgent reports whether a program is an agent host, which takes its prompt as the user's message.
	IsAgent func(program string) bool
}

// Effects returns what the actions would do, and an error for each part that could not be followed. The effects are
// valid even when there are errors: they hold everything that was found.
func Effects(actions []call.Action, env Env) (*call.Effects, []error) {
	deadline := time.Now().Add(timeLimit)
	p := program.Start(program.World{
		Disk:            disk{},
		Paths:           env.Paths,
		Posix:           shell.New(),
		PowerShell:      powershell.Script,
		UID:             os.Getuid(),
		Getenv:          os.LookupEnv,
		IsProjectScript: env.InProject,
		IsAgent:         env.IsAgent,
		OutOfTime:       func() bool { return time.Now().After(deadline) },
	}, env.Dir)
	p.Dialect = program.DialectOf(env.Shell)
	for _, action := range actions {
		switch action.Kind {
		case call.Edit:
			p.Write(env.editWrite(cmp.Or(action.Op, call.Modify), action.Text))
		case call.Patch:
			for _, w := range patch.Writes(action.Text) {
				p.Write(env.editWrite(w.Op, w.Path))
			}
		case call.Shell:
			if action.Dialect == call.PowerShell || action.Dialect == call.Native && env.Paths.Windows {
				p.RunPowerShell(action.Text, action.Dir)
			} else {
				p.RunShell(action.Text, action.Dir)
			}
		case call.Python:
			p.RunPython(action.Text)
		case call.SQL:
			p.RunSQL(action.Text)
		case call.Schedule:
			p.RunJob(action.Text, action.Script)
		}
	}
	return &p.Effects, p.Problems
}

// editWrite returns the write of an edit tool, with its path made absolute. An edit that names no file counts as a
// write to the workspace.
func (env Env) editWrite(op call.Op, path string) call.Write {
	if path == "" {
		return call.Write{Op: call.Modify, Path: env.Root()}
	}
	return call.Write{Op: op, Path: env.Paths.Join(env.Dir, path)}
}
