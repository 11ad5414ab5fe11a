package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/hook/guard"
	"loopguard/internal/sys/proc"
)

// system answers the guards' questions about the processes and services that the agent runs in.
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

// runsHookLine reports whether p is a shell that the host started just to run loopguard.
func runsHookLine(p proc.Described) bool {
	shells := []string{"sh", "bash", "dash", "zsh", "pwsh", "powershell", "cmd"}
	isShell := slices.Contains(shells, strings.TrimSuffix(strings.ToLower(p.Name), ".exe"))
	line := strings.ToLower(p.CommandLine)
	hasCommandFlag := strings.Contains(line, "c ") || strings.Contains(line, "-command ") // -c, -lc or /c
	return isShell && hasCommandFlag && strings.Contains(line, "loopguard")
}

func (s *system) AllProcesses() []proc.Described {
	return slices.DeleteFunc(proc.All(), func(p proc.Described) bool { return p.PID == os.Getpid() })
}

func (s *system) UID(user string) (int, bool) { return proc.UID(user) }

// Gateway reads the variables that the Hermes gateway sets for its children.
func (s *system) Gateway() guard.Gateway {
	g := guard.Gateway{Inside: os.Getenv("_HERMES_GATEWAY") == "1"}
	if home := filepath.Clean(os.Getenv("HERMES_HOME")); filepath.Base(filepath.Dir(home)) == "profiles" {
		g.Profile = filepath.Base(home)
	}
	return g
}
