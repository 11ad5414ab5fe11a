package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/internal/host"
	"loopguard/test/kit"
)

var windowsBinaries = []string{"", `C:\tools\loopguard.exe`, `C:\Program Files (x86)\O'Brien & Co\loopguard.exe`}

func installOn(t *testing.T, windows bool, h *host.Host, binary, text string) (target, string) {
	defer func(was bool) { onWindows = was }(onWindows)
	onWindows = windows
	target := hookTarget(h, h.Setup.User, binary)
	text, err := target.add(text, false)
	kit.Check(t, err)
	return target, text
}

func TestWhatWindowsInstallsIsKnownAgain(t *testing.T) {
	for _, h := range host.All {
		for _, binary := range windowsBinaries {
			target, text := installOn(t, true, h, binary, "")
			if _, again := installOn(t, true, h, binary, text); again != text {
				t.Errorf("%s %s: a second install makes it\n%s", h.Name, binary, again)
			}
			if left, err := target.remove(text, ""); left != "" || err != nil {
				t.Errorf("%s %s: uninstall leaves %s, %v", h.Name, binary, left, err)
			}
			entries, _ := target.entries(text)
			want := strings.ReplaceAll(binary, `\`, "/")
			if len(entries) == 0 || !strings.HasSuffix(strings.ReplaceAll(entries[0].program, `\`, "/"), want) {
				t.Fatalf("%s %s: the entries are %+v", h.Name, binary, entries)
			}
			if _, problem := windowsArgv(h, entries[0]); problem != "" {
				t.Errorf("%s %s: %s", h.Name, binary, problem)
			}
		}
	}
}

func TestTeammatesOnTwoSystemsSettleOnOneFile(t *testing.T) {
	for _, h := range host.All {
		if h.Setup.Project == "" {
			continue
		}
		target, first := installOn(t, false, h, "", "")
		_, second := installOn(t, true, h, "", first)
		if _, third := installOn(t, false, h, "", second); third != second {
			t.Errorf("%s: it is changed back to\n%s", h.Name, third)
		}
		entries, _ := target.entries(first)
		if _, problem := windowsArgv(h, entries[0]); (problem != "") != (first != second) {
			t.Errorf("%s: on Windows doctor says %q", h.Name, problem)
		}
	}
}

func TestALineWithMoreForPowerShellIsNotOurs(t *testing.T) {
	gemini := host.Named("gemini")
	for _, hook := range []host.Hook{
		{Command: windowsCommand(gemini, "").line + "; other"},
		{Command: hookLine(gemini, ""), Windows: "other"},
	} {
		if e := newEntry(hook); e.onlyRunsHook() {
			t.Errorf("%+v", e)
		}
	}
}

// The binary is a stand-in that repeats its arguments and its input. PowerShell is tried where it is on PATH.
func TestEachShellRunsItsLine(t *testing.T) {
	w := kit.NewBare(t)
	standIn := w.With("PATH=/usr/bin:/bin").Program("loopguard", `echo "$@"; cat`)
	spaced := filepath.Join(w.In("~/Program Files (x86)/O'Brien").Dir, "loopguard")
	kit.Check(t, os.Symlink(standIn, spaced))
	pwsh, _ := exec.LookPath("pwsh")
	w = w.Feed("the payload").With("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1")
	w = w.With("PATH=" + filepath.Dir(standIn) + ":/usr/bin:/bin")
	try := func(h *host.Host, binary string, shell ...string) {
		argv := shell[1:]
		got := w.Run(shell[0], argv...).Want(0)
		if got.Stdout+got.Stderr != "hook --host "+h.Name+"\nthe payload" {
			t.Errorf("%q printed %q", shell, got.Stdout+got.Stderr)
		}
		if binary == "" { // a teammate has no binary
			if got := w.With("PATH=/usr/bin:/bin").Run(shell[0], argv...).Want(0); strings.TrimSpace(got.Stdout) != h.Setup.Missing {
				t.Errorf("without the binary, %q printed %q", shell, got.Stdout)
			}
		}
	}
	for _, name := range []string{"claude", "cursor", "copilot", "windsurf", "antigravity"} {
		h := host.Named(name)
		for _, binary := range []string{"", spaced} {
			c := windowsCommand(h, binary)
			if binary == "" || h.Setup.OnWindows != host.Cmd {
				try(h, binary, "/bin/sh", "-c", c.line)
			}
			if pwsh != "" && h.Setup.OnWindows != host.Cmd {
				try(h, binary, pwsh, "-NoProfile", "-Command", cmp.Or(c.windows, c.line))
			}
		}
	}
}
