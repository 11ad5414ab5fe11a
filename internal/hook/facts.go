package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/guard"
	"loopguard/internal/host"
	"loopguard/internal/marker"
	"loopguard/internal/pause"
	"loopguard/internal/proc"
	"loopguard/internal/store"
	"loopguard/internal/workspace"
)

// facts answers the guards' questions about one call. Each answer is fetched
// when it is first asked for, so a call with no effects touches no file.
type facts struct {
	host *host.Host
	call call.Call
	warn func(message string)
	// readOnly keeps the facts from noting what they see.
	readOnly bool

	via string // the hook line and the event by which the call came

	caller     *guard.Caller
	lastWrite  call.Write
	lastTarget string
	workspaces []string
	configs    map[string]*config.Config
	signal     *signal
	ancestors  []proc.Described
}

func newFacts(h *host.Host, c call.Call, warn func(string)) *facts {
	return &facts{host: h, call: c, warn: warn}
}

// dir is where the call's relative paths start.
func (f *facts) dir() string {
	if filepath.IsAbs(f.call.Dir) {
		return f.call.Dir
	}
	base, _ := os.Getwd() // without one, relative paths start at the root and lie in no workspace
	if len(f.call.Workspaces) > 0 {
		base = workspace.Join(base, f.call.Workspaces[0])
	}
	return workspace.Join(base, f.call.Dir)
}

// placed reports whether the payload says where the agent works.
func (f *facts) placed() bool { return len(f.call.Workspaces) > 0 || f.call.Dir != "" }

// roots lists the workspaces of the payload.
func (f *facts) roots() []string {
	if f.workspaces == nil {
		for _, dir := range f.call.Workspaces {
			f.workspaces = append(f.workspaces, workspace.Root(workspace.Join(f.dir(), dir)))
		}
	}
	if f.workspaces == nil && !f.placed() && len(f.call.Actions) > 0 && filepath.IsAbs(f.call.Actions[0].Dir) {
		if root, ok := workspace.GitRoot(workspace.Resolve(f.call.Actions[0].Dir)); ok {
			f.workspaces = []string{root}
		}
	}
	if f.workspaces == nil {
		f.workspaces = []string{workspace.Root(f.dir())}
	}
	return f.workspaces
}

// conversation is the key under which messages, denials and grants are kept.
func (f *facts) conversation() string {
	if key := cmp.Or(call.Getenv(call.EnvRun), f.call.Session, f.call.Transcript); key != "" {
		return key
	}
	return f.Root()
}

func (f *facts) Root() string { return f.roots()[0] }

func (f *facts) Role() call.Role { return call.Role(call.Getenv(call.EnvRole)) }

func (f *facts) Caller() guard.Caller {
	if f.caller == nil {
		f.caller = f.findCaller()
	}
	return *f.caller
}

func (f *facts) findCaller() *guard.Caller {
	own := slices.Clone(f.call.OwnDirs)
	for i, dir := range own {
		if filepath.IsAbs(dir) {
			own[i] = workspace.Resolve(dir)
		}
	}
	caller := &guard.Caller{Run: call.Getenv(call.EnvRun), Role: f.Role(), Temp: workspace.Resolve(os.TempDir()), Roots: f.roots(), OwnDirs: own}
	if home := store.Home(); home != "" {
		caller.Home = workspace.Resolve(home)
	}
	return caller
}

func (f *facts) Config(root string) *config.Config {
	if c, ok := f.configs[root]; ok {
		return c
	}
	c, problems := config.Load(root)
	for _, problem := range problems {
		if f.configs == nil || problem.File != config.UserFile() {
			f.warn(problem.String())
		}
	}
	if f.configs == nil {
		f.configs = map[string]*config.Config{}
	}
	f.configs[root] = &c
	return &c
}

func (f *facts) LoopOver(path string) (guard.Loop, bool) {
	loop, found := f.findLoop(path)
	if !found {
		return loop, false
	}
	_, paused := pause.Until(loop.Root)
	return loop, !paused
}

func (f *facts) findLoop(path string) (guard.Loop, bool) {
	if m, live := marker.Governing(path, func(dir string) bool { return slices.Contains(f.roots(), dir) }); live {
		f.noteLoop(m)
		return guard.Loop{Root: m.Root, Running: true, Run: m.Run}, true
	}
	root, armed := f.signalOver(path)
	return guard.Loop{Root: root}, armed
}

// record reports a failure to store something, which never changes a verdict.
func (f *facts) record(what string, err error) {
	if err != nil {
		f.warn("could not record " + what + ": " + err.Error())
	}
}
