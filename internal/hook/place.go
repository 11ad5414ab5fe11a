package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/hook/guard"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// place answers where a call is made. Like the other facts, it looks each thing
// up when it is first asked for, so a call with no effects touches no file.
type place struct {
	call *call.Call

	dirUnknown bool // a cd has taken the shell to a folder that cannot be known
	workspaces []string
	caller     *guard.Caller
	// Resolve caches its last answer: each guard asks about the same write in turn, and most calls have just one.
	lastWrite  call.Write
	lastTarget string
}

// dir is where the call's relative paths start.
func (p *place) dir() string {
	if filepath.IsAbs(p.call.Dir) {
		return workspace.Join("", p.call.Dir) // Windows has several ways to spell it
	}
	base, _ := os.Getwd() // if this fails, relative paths start at the root and lie in no workspace
	if len(p.call.Workspaces) > 0 {
		base = workspace.Join(base, p.call.Workspaces[0])
	}
	return workspace.Join(base, p.call.Dir)
}

// isInPayload reports whether the payload says where the agent works.
func (p *place) isInPayload() bool { return len(p.call.Workspaces) > 0 || p.call.Dir != "" }

// root returns the call's main workspace.
func (p *place) root() string { return p.roots()[0] }

// roots lists the call's workspaces: those that the payload names, or else the one around the folder in which the call
// runs. It is never empty.
func (p *place) roots() []string {
	if p.workspaces != nil {
		return p.workspaces
	}
	for _, dir := range p.call.Workspaces {
		p.workspaces = append(p.workspaces, workspace.Root(workspace.Join(p.dir(), dir)))
	}
	if actions := p.call.Actions; !p.isInPayload() && len(actions) > 0 && filepath.IsAbs(actions[0].Dir) {
		if root, ok := workspace.GitRoot(workspace.Resolve(actions[0].Dir)); ok {
			p.workspaces = []string{root}
		}
	}
	if p.workspaces == nil {
		p.workspaces = []string{workspace.Root(p.dir())}
	}
	return p.workspaces
}

// projectOf returns the workspace whose config, grants and saves apply in root. That is root itself, except in a task's
// checkout or a submodule of it, where it is the user's workspace.
func projectOf(root string) string {
	if workspace.Contains(call.Getenv(call.EnvWorktree), root) {
		return cmp.Or(call.Getenv(call.EnvOrigin), root)
	}
	return root
}

func (p *place) isRoot(dir string) bool { return slices.Contains(p.roots(), dir) }

// holds reports whether path leads into one of the call's workspaces.
func (p *place) holds(path string) bool {
	path = workspace.Resolve(path)
	return slices.ContainsFunc(p.roots(), func(root string) bool { return workspace.Contains(root, path) })
}

// conversation returns the key under which messages, denials and grants are kept. All the agents of a run count as one
// conversation.
func (p *place) conversation() string {
	if key := cmp.Or(call.Getenv(call.EnvRun), p.call.Session, p.call.Transcript); key != "" {
		return key
	}
	return p.root()
}

func role() call.Role { return call.Role(call.Getenv(call.EnvRole)) }

// inLoop reports whether the calling agent was started by run_loop.
func inLoop() bool { return call.Getenv(call.EnvRun) != "" }

func (p *place) Caller() guard.Caller {
	if p.caller != nil {
		return *p.caller
	}
	c := guard.Caller{Run: call.Getenv(call.EnvRun), Role: role()}
	c.Worktree, c.Origin = call.Getenv(call.EnvWorktree), call.Getenv(call.EnvOrigin)
	c.List = call.Getenv(call.EnvList)
	c.Roots, c.Temp = p.roots(), workspace.Resolve(os.TempDir())
	if home := store.Home(); home != "" {
		c.Home = workspace.Resolve(home)
	}
	for _, dir := range p.call.OwnDirs {
		if filepath.IsAbs(dir) {
			dir = workspace.Resolve(dir)
		}
		c.OwnDirs = append(c.OwnDirs, dir)
	}
	p.caller = &c
	return c
}

func (p *place) Resolve(w call.Write) string {
	key := call.Write{Path: w.Path, Entry: w.Entry}
	switch {
	case key == p.lastWrite:
	case w.Entry:
		p.lastWrite, p.lastTarget = key, workspace.ResolveEntry(w.Path)
	default:
		p.lastWrite, p.lastTarget = key, workspace.Resolve(w.Path)
	}
	return p.lastTarget
}
