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

// system is where install runs. It is a value, so that the tests on any system cover Windows too.
type system int

const (
	posix system = iota
	windows
)

var thisSystem = systemNamed(runtime.GOOS)

func systemNamed(name string) system {
	if name == "windows" {
		return windows
	}
	return posix
}

// command is what one entry has a host run.
type command struct {
	line    string
	windows string // under the host's WindowsKey
	shell   string // under "shell"
}

// commandOn is the command that an install on a system writes. A project's from Windows works on every system.
func commandOn(s system, h *host.Host, binary string) command {
	if s == windows {
		binary = strings.ReplaceAll(binary, `\`, "/")
	}
	c, setup := command{line: hookLine(h, binary)}, &h.Setup
	switch {
	case s == posix && (setup.WindowsKey == "" || setup.HashesEntry || binary != ""):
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
		c.line = `echo \" >/dev/null; ` + c.line + ` #" | Out-Null; ` + powerShellLine(h, binary)
	}
	return c
}

// members are the keys of an entry beside its line, as JSON.
func (c command) members(s *host.Setup) string {
	switch {
	case c.windows != "":
		return "," + text.Quote(s.WindowsKey) + ":" + text.Quote(c.windows)
	case c.shell != "":
		return `,"shell":` + text.Quote(c.shell)
	}
	return ""
}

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

// cmdLine has no quotes, which hosts escape in a way that cmd does not know. A project's works in sh too.
func cmdLine(h *host.Host, binary string) string {
	line := hookArgs(h) + " || exit 0"
	if binary == "" {
		return "loopguard" + line
	}
	// Of all commands only cd takes a path with spaces as it is.
	escapes := strings.NewReplacer("/", `\`, "^", "^^", "&", "^&", "(", "^(", ")", "^)", "%", "^%")
	return "cd /d " + escapes.Replace(path.Dir(binary)) + ` && .\` + path.Base(binary) + line
}

// programIn guesses the binary in a line for Windows.
func programIn(line string) string {
	forms := regexp.MustCompile(`& '(.*)' hook --host|^"(.*)" hook --host|^cd /d (.*) hook --host`)
	m := forms.FindStringSubmatch(line)
	switch {
	case m == nil:
		return ""
	case m[3] != "":
		return strings.NewReplacer(` && .\`, "/", `\`, "/", "^^", "^", "^", "").Replace(m[3])
	}
	return strings.ReplaceAll(m[1], "''", "'") + m[2]
}

// readWindowsLine recognises a line that an install on Windows wrote, by writing it again.
func readWindowsLine(line string) (lineUse, bool) {
	_, rest, _ := strings.Cut(line, " hook --host ")
	name, _, _ := strings.Cut(strings.ReplaceAll(rest, ";", " "), " ")
	h, binary := host.Named(name), ""
	if h == nil {
		return lineUse{}, false
	}
	use := lineUse{program: "loopguard", host: name}
	if strings.Contains(line, ".exe") || strings.Contains(line, "Test-Path") {
		binary = programIn(line)
		use.program = binary
	}
	c := commandOn(windows, h, binary)
	isOurs := line == c.line || line == c.windows
	return use, isOurs && strings.Contains(path.Base(use.program), "loopguard")
}

// windowsArgv is how a host would start an entry on Windows. Without one, problem says why not, if it is the entry's.
func windowsArgv(h *host.Host, e entry) (argv []string, problem string) {
	const posixOnly = "its line is for a POSIX shell, so it does nothing on Windows"
	setup, line := &h.Setup, e.Command
	switch isPosix := line == hookLine(h, "") || line == hookLine(h, e.program); {
	case setup.Format == host.Plugin:
		return []string{e.program, "hook", "--host", h.Name}, ""
	case setup.WindowsKey != "" && e.Windows == "" && (isPosix || e.onlyBash):
		return nil, `it has no "` + setup.WindowsKey + `" key, so it does nothing on Windows`
	case e.Windows != "":
		line = e.Windows
	case setup.OnWindows == host.GitBash && gitBash() != "":
		return []string{gitBash(), "-c", line}, ""
	case isPosix:
		return nil, posixOnly
	case setup.OnWindows == host.NoShell:
		return []string{e.program, "hook", "--host", h.Name}, ""
	case !strings.HasPrefix(line, "if (") && (setup.OnWindows == host.Cmd || setup.OnWindows == host.AnyShell):
		return []string{"cmd", "/d", "/c", line}, ""
	}
	if i := slices.IndexFunc(powerShells, child.OnPath); i >= 0 {
		return []string{powerShells[i], "-NoProfile", "-NonInteractive", "-Command", line}, ""
	}
	if e.Standard { // then at least the binary can be tried
		return []string{e.program, "hook", "--host", h.Name}, ""
	}
	return nil, "PowerShell is not on PATH, so its line cannot be run"
}

var powerShells = []string{"pwsh", "powershell"}

// gitBash lies beside git's own folder. The bash on PATH may be the door to another system.
func gitBash() string {
	git, _ := exec.LookPath("git") // without it, there is none
	bash, _ := exec.LookPath(path.Join(strings.ReplaceAll(git, `\`, "/"), "../../bin/bash.exe"))
	return bash
}
