package program

import (
	"path/filepath"
	"slices"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// Stranded is a shell whose cd has failed. Its commands are followed in the folder that was meant, as their
// author expects, and what they would destroy in the folder that it is really in is noted too.
type Stranded struct{ Meant, In string }

// Strands is what becomes of the shell if it tries to move to dir. It is zero unless that is sure to fail.
func (p Process) Strands(dir string) Stranded {
	const mostLookedAt = 64
	if p.Remote || p.Later || !call.Known(p.Dir+dir) || len(p.Effects.Commands) > mostLookedAt || p.Disk.IsDir(dir) {
		return Stranded{}
	}
	mayMakeFolders := func(c *call.Command) bool {
		const harmless = "cd pushd popd set echo printf ls pwd cat test [ true : rm mkdir date sleep head tail wc grep"
		return !list.Has(harmless, c.Words[0])
	}
	mayMakeIt := func(w call.Write) bool {
		made, _ := filepath.Rel(dir, filepath.Clean(w.Path))
		return w.Op == call.Create && (filepath.IsLocal(made) || !call.Known(w.Path))
	}
	if slices.ContainsFunc(p.Effects.Commands, mayMakeFolders) || slices.ContainsFunc(p.Effects.Writes, mayMakeIt) {
		return Stranded{}
	}
	if p.Stranded.Meant == p.Dir {
		return Stranded{Meant: dir, In: p.Stranded.In}
	}
	return Stranded{Meant: dir, In: p.Dir}
}

// WriteTo records a write to a name as it was typed.
func (p Process) WriteTo(name string, w call.Write) {
	if name == "" {
		return
	}
	w.Path = p.Path(name)
	p.Write(w)
	if p.Stranded.Meant == p.Dir && w.Op.Destroys() && !paths.IsAbs(name) {
		p.Dir = p.Stranded.In
		w.Path, w.From, w.Astray = p.Path(name), "", true
		p.Write(w)
	}
}
