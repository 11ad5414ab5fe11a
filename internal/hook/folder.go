package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/hook/session"
	"loopguard/internal/workspace"
)

// recallFolder puts the call where an earlier cd has left the shell, for a host that does not say.
func (p *place) recallFolder() {
	if !p.call.KeepsDir || len(p.call.Actions) == 0 && p.call.Message == nil {
		return
	}
	folder := session.FolderOf(p.conversation(), p.call.Session)
	p.isLost = !call.Known(folder.Path)
	for _, dir := range []string{folder.Path, folder.Before} { // the cd may have failed
		if !p.isLost && workspace.IsDir(dir) {
			p.call.Dir = dir
			return
		}
	}
}

// shellDir is where the call's relative paths start, which may not be known.
func (p *place) shellDir() string {
	if p.isLost {
		return call.Unknown
	}
	return p.dir()
}

// followFolder notes where a call that passes will leave the shell.
func (p *pipeline) followFolder(effects *call.Effects) {
	from := p.place.shellDir()
	if !p.call.KeepsDir || !p.call.MovesDir || effects.EndDir == "" || effects.EndDir == from {
		return
	}
	folder := session.Folder{Session: p.call.Session, Path: effects.EndDir, Before: from}
	p.remember("the folder", func(r *session.Record) { r.Folder = folder })
}
