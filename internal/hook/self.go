package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/guard"
	"loopguard/internal/proc"
)

// These facts say what the agent runs in.

func (f *facts) Ancestors() []proc.Described {
	if f.ancestors == nil {
		f.ancestors = proc.Ancestors()
		// The shell that runs the hook line is gone by the time that the command runs.
		for len(f.ancestors) > 1 && runsHookLine(f.ancestors[0]) {
			f.ancestors = f.ancestors[1:]
		}
	}
	return f.ancestors
}

func runsHookLine(p proc.Described) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh"}, p.Name) &&
		strings.Contains(p.CommandLine, "c ") && strings.Contains(p.CommandLine, "loopguard")
}

func (f *facts) AllProcesses() []proc.Described {
	return slices.DeleteFunc(proc.All(), func(p proc.Described) bool { return p.PID == os.Getpid() })
}

func (f *facts) UID(user string) (int, bool) { return proc.UID(user) }

func (f *facts) OwnServices() []call.Service { return proc.OwnServices() }

func (f *facts) Gateway() guard.Gateway {
	g := guard.Gateway{Inside: os.Getenv("_HERMES_GATEWAY") == "1"}
	if home := filepath.Clean(os.Getenv("HERMES_HOME")); filepath.Base(filepath.Dir(home)) == "profiles" {
		g.Profile = filepath.Base(home)
	}
	return g
}
