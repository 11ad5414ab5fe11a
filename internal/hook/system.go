package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/hook/guard"
	"loopguard/internal/sys/proc"
)

// system answers what the agent runs in.
type system struct{ ancestors []proc.Described }

func (s *system) Ancestors() []proc.Described {
	if s.ancestors == nil {
		s.ancestors = proc.Ancestors()
		// The shell that runs the hook line is gone by the time that the command runs.
		for len(s.ancestors) > 1 && runsHookLine(s.ancestors[0]) {
			s.ancestors = s.ancestors[1:]
		}
	}
	return s.ancestors
}

func runsHookLine(p proc.Described) bool {
	shells := []string{"sh", "bash", "dash", "zsh", "pwsh", "powershell", "cmd"}
	line := strings.ToLower(p.CommandLine)
	return slices.Contains(shells, strings.TrimSuffix(strings.ToLower(p.Name), ".exe")) &&
		(strings.Contains(line, "c ") || strings.Contains(line, "-command ")) && strings.Contains(line, "loopguard")
}

func (s *system) AllProcesses() []proc.Described {
	return slices.DeleteFunc(proc.All(), func(p proc.Described) bool { return p.PID == os.Getpid() })
}

func (s *system) UID(user string) (int, bool) { return proc.UID(user) }

func (s *system) Gateway() guard.Gateway {
	g := guard.Gateway{Inside: os.Getenv("_HERMES_GATEWAY") == "1"}
	if home := filepath.Clean(os.Getenv("HERMES_HOME")); filepath.Base(filepath.Dir(home)) == "profiles" {
		g.Profile = filepath.Base(home)
	}
	return g
}
