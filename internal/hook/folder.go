package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/hook/session"
	"loopguard/internal/workspace"
)

// restoreShellDir moves the call to the folder where an earlier cd has left the shell. Some hosts keep one shell, but
// report only the folder in which it started.
func (p *place) restoreShellDir() {
	if !p.call.KeepsDir || len(p.call.Actions) == 0 && p.call.Message == nil {
		return
	}
	folder := session.FolderOf(p.conversation(), p.call.Session)
	p.dirUnknown = !call.Known(folder.Path)
	for _, dir := range []string{folder.Path, folder.Before} { // the cd may have failed
		if !p.dirUnknown && workspace.IsDir(dir) {
			p.call.Dir = dir
			return
		}
	}
}

// shellDir returns the folder where the call's relative paths start, or call.Unknown.
func (p *place) shellDir() string {
	if p.dirUnknown {
		return call.Unknown
	}
	return p.dir()
}

// recordShellDir stores the folder in which a call that passes will leave the shell, for restoreShellDir.
func (p *pipeline) recordShellDir(effects *call.Effects) {
	from := p.place.shellDir()
	changesDir := effects.EndDir != "" && effects.EndDir != from
	if !p.call.KeepsDir || !p.call.MovesDir || !changesDir {
		return
	}
	folder := session.Folder{Session: p.call.Session, Path: effects.EndDir, Before: from}
	p.remember("the folder", func(r *session.Record) { r.Folder = folder })
}
