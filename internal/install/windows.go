package install

import (
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

// onWindows is a variable, so that the tests on any system can cover Windows too.
var onWindows = runtime.GOOS == "windows"

// command is what one entry has a host run.
type command struct {
	line    string
	windows string // under the host's WindowsKey
	shell   string // under "shell"
}

// commandHere returns the command that install writes on this system.
func commandHere(h *host.Host, binary string) command {
	// A project's entry gets its Windows key on any system, for teammates, unless that could cost the entry its trust.
	addsWindowsKey := h.Setup.WindowsKey != "" && !h.Setup.HashesEntry && binary == ""
	if onWindows || addsWindowsKey {
		return windowsCommand(h, binary)
	}
	return command{line: hookLine(h, binary)}
}

// windowsCommand returns the command that install writes on Windows. A project's works on every system.
func windowsCommand(h *host.Host, binary string) command {
	binary = strings.ReplaceAll(binary, `\`, "/")
	c := command{line: hookLine(h, binary)}
	setup := &h.Setup
	switch {
	case setup.WindowsKey != "":
		c.windows = powerShellLine(h, binary)
	case setup.OnWindows == host.NoShell:
		c.line = `"` + binary + `"` + hookArgs(h)
		if binary == "" {
			c.line = "loopguard" + hookArgs(h)
		}
	case setup.OnWindows == host.AnyShell && binary != "":
		c = command{line: powerShellLine(h, binary), shell: "powershell"}
	case setup.OnWindows == host.AnyShell || setup.OnWindows == host.Cmd:
		c.line = cmdLine(h, binary)
	default:
		// To sh the quote is escaped, and all from # is a comment. To PowerShell all between the quotes is a text.
		c.line = `echo \" >/dev/null; ` + plainLine(h, binary) + ` #" | Out-Null; ` + powerShellLine(h, binary)
	}
	return c
}

// extraMembers returns the JSON members that an entry has beside its line, each after a comma.
func (c command) extraMembers(s *host.Setup) string {
	switch {
	case c.windows != "":
		return "," + text.Quote(s.WindowsKey) + ":" + text.Quote(c.windows)
	case c.shell != "":
		return `,"shell":` + text.Quote(c.shell)
	}
	return ""
}

// powerShellLine is hookLine for PowerShell.
func powerShellLine(h *host.Host, binary string) string {
	check, program := "Get-Command loopguard -ErrorAction Ignore", "loopguard"
	if binary != "" {
		quoted := "'" + strings.ReplaceAll(binary, "'", "''") + "'"
		check, program = "Test-Path -LiteralPath "+quoted, "& "+quoted
	}
	line := "if (" + check + ") { " + program + hookArgs(h)
	if h.Setup.DeniesByStatus {
		line += "; exit $LASTEXITCODE"
	}
	line += " }"
	if h.Setup.Missing != "" {
		line += " else { '" + h.Setup.Missing + "' }"
	}
	return line
}

// cmdLine is hookLine for cmd. It has no quotes, because hosts escape those in a way that cmd does not understand. With
// no binary, it works in sh too.
func cmdLine(h *host.Host, binary string) string {
	line := hookArgs(h) + " || exit 0"
	if binary == "" {
		return "loopguard" + line
	}
	// Of all commands only cd takes a path with spaces as it is.
	escapes := strings.NewReplacer("/", `\`, "^", "^^", "&", "^&", "(", "^(", ")", "^)", "%", "^%")
	return "cd /d " + escapes.Replace(path.Dir(binary)) + ` && .\` + path.Base(binary) + line
}

// binaryInWindowsLine guesses the binary's path from any of the lines of windowsCommand.
func binaryInWindowsLine(line string) string {
	forms := regexp.MustCompile(`& '(.*)' hook --host|^"(.*)" hook --host|^cd /d (.*) hook --host`)
	m := forms.FindStringSubmatch(line)
	if m == nil {
		return ""
	}
	inPowerShell, inQuotes, inCmd := m[1], m[2], m[3]
	if inCmd != "" {
		return strings.NewReplacer(` && .\`, "/", `\`, "/", "^^", "^", "^", "").Replace(inCmd)
	}
	return strings.ReplaceAll(inPowerShell, "''", "'") + inQuotes
}

// parseWindowsLine recognises a line that install wrote on Windows. It guesses the host and the binary, writes the line
// for those again, and compares the two.
func parseWindowsLine(line string) (hookUse, bool) {
	_, rest, _ := strings.Cut(line, " hook --host ")
	name, _, _ := strings.Cut(strings.ReplaceAll(rest, ";", " "), " ")
	h, binary := host.Named(name), ""
	if h == nil {
		return hookUse{}, false
	}
	use := hookUse{program: "loopguard", host: name}
	if strings.Contains(line, ".exe") || strings.Contains(line, "Test-Path") {
		binary = binaryInWindowsLine(line)
		use.program = binary
	}
	c := windowsCommand(h, binary)
	isOurs := line == c.line || line == c.windows
	return use, isOurs && strings.Contains(path.Base(use.program), "loopguard")
}

// windowsArgv returns the command with which the host would start an entry on Windows, or else the reason why the entry
// cannot run there.
func windowsArgv(h *host.Host, e entry) (argv []string, problem string) {
	const posixOnly = "its line is for a POSIX shell, so it does nothing on Windows"
	setup, line := &h.Setup, e.Command
	binaryAlone := []string{e.program, "hook", "--host", h.Name}
	isPosix := isPosixLine(h, line, "") || isPosixLine(h, line, e.program)
	isPowerShell := strings.HasPrefix(line, "if (")
	switch {
	case setup.Format == host.Plugin:
		return binaryAlone, ""
	case setup.WindowsKey != "" && e.Windows == "" && (isPosix || e.onlyBash):
		return nil, `it has no "` + setup.WindowsKey + `" key, so it does nothing on Windows`
	case e.Windows != "":
		line = e.Windows
	case setup.OnWindows == host.GitBash && gitBash() != "":
		return []string{gitBash(), "-c", line}, ""
	case isPosix:
		return nil, posixOnly
	case setup.OnWindows == host.NoShell:
		return binaryAlone, ""
	case !isPowerShell && (setup.OnWindows == host.Cmd || setup.OnWindows == host.AnyShell):
		return []string{"cmd", "/d", "/c", line}, ""
	}
	if i := slices.IndexFunc(powerShells, child.OnPath); i >= 0 {
		return []string{powerShells[i], "-NoProfile", "-NonInteractive", "-Command", line}, ""
	}
	if e.Standard {
		// Without PowerShell, at least the binary of a standard line can be tried.
		return binaryAlone, ""
	}
	return nil, "PowerShell is not on PATH, so its line cannot be run"
}

var powerShells = []string{"pwsh", "powershell"}

// gitBash returns the bash that comes with Git for Windows, or "". It is not looked up on PATH, where bash may start
// WSL.
func gitBash() string {
	git, _ := exec.LookPath("git") // without it, there is none
	bash, _ := exec.LookPath(path.Join(strings.ReplaceAll(git, `\`, "/"), "../../bin/bash.exe"))
	return bash
}
