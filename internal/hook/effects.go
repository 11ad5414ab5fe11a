package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// effectsOf reduces a call's actions to what they would do.
func effectsOf(f *facts) *call.Effects {
	effects := &call.Effects{}
	for _, action := range f.call.Actions {
		effects.Writes = append(effects.Writes, call.Write{Path: f.editTarget(action.Text)})
	}
	return effects
}

// editTarget takes an edit that names no file as a write to the workspace.
func (f *facts) editTarget(path string) string {
	if path == "" {
		return f.roots()[0]
	}
	return workspace.Join(f.dir(), path)
}
