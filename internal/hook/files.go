package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/store"
	"loopguard/internal/workspace"
)

// These facts say what is at a path.

func (f *facts) Resolve(w call.Write) string {
	// Each guard asks about the same write in turn, and most calls have just one.
	if key := (call.Write{Path: w.Path, Entry: w.Entry}); key != f.lastWrite {
		if f.lastWrite = key; w.Entry {
			f.lastTarget = workspace.ResolveEntry(w.Path)
		} else {
			f.lastTarget = workspace.Resolve(w.Path)
		}
	}
	return f.lastTarget
}

func (f *facts) InRepository(path string) bool {
	_, ok := workspace.GitRoot(path)
	return ok
}

func (f *facts) HoldsFiles(dir string) bool { return workspace.HoldsFiles(dir) }

func (f *facts) IsOwnFile(w call.Write) bool {
	// Every edit comes here, so names are looked at before paths are resolved. The config may be a link into a dotfiles repository.
	target := f.Resolve(w)
	if !strings.Contains(w.Path, "loopguard") && !strings.Contains(target, "loopguard") && filepath.Ext(target) != ".toml" {
		return false
	}
	return slices.ContainsFunc([]string{store.StateDir(), store.ConfigDir(), config.UserFile()}, func(own string) bool {
		return own != "" && workspace.Contains(workspace.Resolve(own), target)
	})
}

func (f *facts) ConfiguresGuard(w call.Write) bool {
	name := filepath.Base(w.Path)
	if name == config.WorkspaceFile {
		return true
	}
	for _, h := range host.All {
		for file := range h.Setup.HookFiles {
			// The write is to the file itself or, for a whole tree, to one of its folders.
			below, found := "", strings.HasSuffix(file, name) && filepath.Base(file) == name
			if !found && w.Tree && w.Entry {
				_, below, found = strings.Cut("/"+file, "/"+name+"/")
			}
			if found && f.isHookFile(filepath.Join(w.Path, below), file) {
				return true
			}
		}
	}
	return false
}

// isHookFile reports whether path is where a host reads the given file from, and runs the hook.
func (f *facts) isHookFile(path, file string) bool {
	if !slices.ContainsFunc(f.roots(), func(root string) bool {
		return workspace.Resolve(workspace.Join(root, file)) == workspace.Resolve(path)
	}) {
		return false
	}
	data, _ := store.ReadFile(path, 8<<20) // what cannot be read runs nothing
	return strings.Contains(string(data), "loopguard")
}
