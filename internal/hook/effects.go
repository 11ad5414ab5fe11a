package hook

import (
	"os"
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/patch"
	"loopguard/internal/shell"
	"loopguard/internal/workspace"
)

// effectsOf reduces a call's actions to what they would do, and says what it could not follow.
func effectsOf(f *facts) (*call.Effects, []error) {
	if len(f.call.Actions) == 0 {
		return &call.Effects{}, nil
	}
	a := shell.New(shell.Env{Dir: f.dir(), Lookup: os.LookupEnv, InProject: f.inProject})
	for _, action := range f.call.Actions {
		switch action.Kind {
		case call.Edit:
			a.Effects.Writes = append(a.Effects.Writes, f.edit(action.Text))
		case call.Patch:
			for _, path := range patch.Paths(action.Text) {
				a.Effects.Writes = append(a.Effects.Writes, f.edit(path))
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
func (f *facts) edit(path string) call.Write {
	if path == "" {
		return call.Write{Path: f.Root()}
	}
	return call.Write{Path: workspace.Join(f.dir(), path)}
}

func (f *facts) inProject(path string) bool {
	path = workspace.Resolve(path)
	return slices.ContainsFunc(f.roots(), func(root string) bool { return workspace.Contains(root, path) })
}
