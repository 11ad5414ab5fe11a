// Package agent turns an agent's name into the command line that runs it headless.
package agent

import (
	"fmt"
	"os/exec"
	"strings"

	"loopguard/internal/child"
	"loopguard/internal/ui"
)

// Worker is the command line of spec, which is "claude" or a shell command. It reads its prompt on stdin.
func Worker(spec, verify string) ([]string, error) {
	spec = strings.TrimSpace(spec)
	if _, err := exec.LookPath(spec); err != nil && !strings.ContainsAny(spec, " \t\n<>|&;$") {
		return nil, ui.Usage(fmt.Errorf("no such agent: %q is not on PATH", spec),
			`install it, or give --worker claude or a shell command such as --worker "sh work.sh"`)
	}
	if spec != "claude" {
		return child.Shell(spec), nil
	}
	argv := []string{"claude", "-p", "--permission-mode", "acceptEdits"}
	if verify != "" {
		argv = append(argv, "--allowedTools", "Bash("+verify+")")
	}
	return argv, nil
}
