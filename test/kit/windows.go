package kit

import (
	"fmt"
	"strings"
	"testing"
)

// WindowsWorkspace is where the calls of testdata/cases/windows.tsv are made.
const WindowsWorkspace = `C:\Work\Shop`

// WindowsCase is one line of that file.
type WindowsCase struct {
	Line    string
	InLoop  bool
	Host    string
	Payload string
	Want    string // pass, ask or deny
}

// WindowsCases reads them all.
func WindowsCases(t testing.TB) (cases []WindowsCase) {
	t.Helper()
	for _, line := range strings.Split(strings.TrimSpace(Seeds(t, "cases/windows.tsv")[0]), "\n")[1:] {
		f := strings.Split(line, "\t")
		loop, tool, dir, want, input := f[0], f[1], f[2], f[3], f[4]
		if dir == "-" {
			dir = WindowsWorkspace
		}
		host, payload := windowsCall(tool, input)
		payload = strings.NewReplacer(`"{ws}"`, Quote(dir), "{transcript}", "").Replace(payload)
		cases = append(cases, WindowsCase{line, loop == "yes", host, payload, want})
	}
	return cases
}

func windowsCall(tool, input string) (host, payload string) {
	command := `{"command":` + Quote(input) + `}`
	switch tool {
	case "Write":
		return "claude", Edit(input)
	case "Write+BOM":
		return "claude", "\ufeff" + Edit(input)
	case "codex":
		return tool, Bash(input)
	case "apply_patch":
		patch := "*** Begin Patch\r\n*** Update File: " + input + "\r\n*** End Patch\r\n"
		return "codex", Claude(tool, `{"command":`+Quote(patch)+`}`)
	case "gemini":
		return tool, strings.Replace(Claude("run_shell_command", command), "PreToolUse", "BeforeTool", 1)
	case "copilot":
		return tool, fmt.Sprintf(`{"sessionId":"s1","cwd":"{ws}","toolName":"powershell","toolArgs":%s}`, Quote(command))
	}
	return "claude", Claude(tool, command)
}
