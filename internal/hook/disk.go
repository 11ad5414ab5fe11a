package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// disk answers the guards' questions about files. Its methods are described at guard.Disk.
type disk struct{ place *place }

func (d disk) InRepository(path string) bool {
	_, ok := workspace.GitRoot(path)
	return ok
}

func (d disk) IsDir(path string) bool { return workspace.IsDir(path) }

func (d disk) HoldsFiles(dir string) bool { return workspace.HoldsFiles(dir) }

func (d disk) IsOwnFile(w call.Write) bool {
	// Every edit comes here, so names are looked at before paths are resolved.
	// The config may be a link into a dotfiles repository.
	target := d.place.Resolve(w)
	mayBeOwn := strings.Contains(w.Path+" "+target, "loopguard") || filepath.Ext(target) == ".toml"
	if !mayBeOwn {
		return false
	}
	holds := func(own string) bool { return own != "" && workspace.Contains(workspace.Resolve(own), target) }
	return holds(store.StateDir()) || holds(store.ConfigDir()) || holds(config.UserFile())
}

func (d disk) ConfiguresGuard(w call.Write) bool {
	name := filepath.Base(w.Path)
	if name == config.WorkspaceFile {
		return true
	}
	for _, h := range host.All {
		for file := range h.HookFiles {
			// The write is to the file itself or, for a whole tree, to one of its folders.
			below, found := "", strings.HasSuffix(file, name) && filepath.Base(file) == name
			if !found && w.Tree && w.Entry {
				_, below, found = strings.Cut("/"+file, "/"+name+"/")
			}
			if found && d.isHookFile(filepath.Join(w.Path, below), file) {
				return true
			}
		}
	}
	return false
}

// isHookFile reports whether path is the host's settings file called file in one of the workspaces, and whether it
// mentions loopguard.
func (d disk) isHookFile(path, file string) bool {
	isIn := func(root string) bool {
		return workspace.Resolve(workspace.Join(root, file)) == workspace.Resolve(path)
	}
	if !slices.ContainsFunc(d.place.roots(), isIn) {
		return false
	}
	data, _ := store.ReadFile(path, 8<<20) // what cannot be read runs nothing
	return strings.Contains(string(data), "loopguard")
}
