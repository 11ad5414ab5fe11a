package program

import (
	"path/filepath"
	"slices"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// WrongDir describes a shell whose cd has failed, and is zero for any other. The shell's commands are followed in the
// Intended folder, as their author expects. What they would destroy in the Actual folder is recorded as well.
type WrongDir struct{ Intended, Actual string }

// FailedCd returns where the shell is left if a cd to dir is sure to fail, and otherwise the zero value. The cd is
// sure to fail only if dir does not exist and no earlier command of the call may have made it.
func (p Process) FailedCd(dir string) WrongDir {
	const maxCommands = 64
	if p.Remote || p.Later || !call.Known(p.Dir+dir) || len(p.Effects.Commands) > maxCommands || p.Disk.IsDir(dir) {
		return WrongDir{}
	}
	mayMakeFolders := func(c *call.Command) bool {
		const harmless = "cd pushd popd set echo printf ls pwd cat test [ true : rm mkdir date sleep head tail wc grep"
		return !list.Has(harmless, c.Words[0])
	}
	mayMakeDir := func(w call.Write) bool {
		made, _ := filepath.Rel(dir, filepath.Clean(w.Path))
		return w.Op == call.Create && (filepath.IsLocal(made) || !call.Known(w.Path))
	}
	if slices.ContainsFunc(p.Effects.Commands, mayMakeFolders) || slices.ContainsFunc(p.Effects.Writes, mayMakeDir) {
		return WrongDir{}
	}
	// If the cd before this one failed too, the shell is still where that one left it.
	if p.WrongDir.Intended == p.Dir {
		return WrongDir{Intended: dir, Actual: p.WrongDir.Actual}
	}
	return WrongDir{Intended: dir, Actual: p.Dir}
}

// WriteTo records a write to a name as it was typed. After a failed cd, a destructive write to a relative name is
// recorded a second time, in the folder that the shell is really in.
func (p Process) WriteTo(name string, w call.Write) {
	if name == "" {
		return
	}
	if list := p.originOf(name).file; list != "" {
		p.addUnplaced(call.Unplaced{Op: w.Op, ListedIn: list, Entry: w.Entry, Tree: w.Tree})
		return
	}
	w.Path = p.Path(name)
	p.Write(w)
	if p.WrongDir.Intended == p.Dir && w.Op.Destroys() && !paths.IsAbs(name) {
		p.Dir = p.WrongDir.Actual
		w.Path, w.From, w.AfterFailedCd = p.Path(name), "", true
		p.Write(w)
	}
}
