//go:build wine

package windows

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"loopguard/test/kit"
)

// The commands here are text for the hook. None is ever run.

// hook calls it as a child of claude.exe, below node.exe, and returns its decision.
func (s shop) hook(host, payload string) string {
	r := s.feed(payload).run("node", "claude", "loopguard", "hook", "--host", host).Want(0)
	// A call that is held for removing a whole drive has more to save than fits in the hook's time.
	isTooMuchToSave := strings.Contains(r.Stdout, `"ask"`) && strings.Contains(r.Stderr, "not fully saved")
	if r.Stderr != "" && !isTooMuchToSave {
		s.T.Errorf("the hook says: %s\nof: %s", r.Stderr, payload)
	}
	for _, key := range []string{"hookSpecificOutput.permissionDecision", "permissionDecision", "decision"} {
		if decision := gjson.Get(r.Stdout, key).Str; decision != "" {
			return decision
		}
	}
	return "pass"
}

func TestVerdicts(t *testing.T) {
	s := newShop(t, kit.WindowsWorkspace)
	kit.Check(t, os.MkdirAll(onLinux(`C:\Work\Other`), 0o755))
	for _, inLoop := range []bool{false, true} {
		if inLoop {
			s.startLoop("verdicts")
		}
		for i, c := range kit.WindowsCases(t) {
			if c.InLoop != inLoop {
				continue
			}
			payload := strings.Replace(c.Payload, `"s1"`, fmt.Sprintf(`"case-%d"`, i), 1)
			if got := s.hook(c.Host, payload); got != c.Want {
				t.Errorf("got %s: %s", got, c.Line)
			}
		}
	}
}

func TestWhatACallWouldDestroyIsSaved(t *testing.T) {
	const dir = `C:\Work\Saves`
	s := newShop(t, dir)
	for _, payload := range []string{
		kit.PowerShell(`Remove-Item -Recurse .\notes`), kit.Bash("rm /c/Work/Saves/notes/*.txt"), kit.Edit(dir + `\notes\a.txt`),
	} {
		s.Write("notes/a.txt", payload)
		if got := s.hook("claude", strings.Replace(payload, `"{ws}"`, kit.Quote(dir), 1)); got != "pass" {
			t.Errorf("got %s: %s", got, payload)
		}
		kit.Check(t, os.RemoveAll(s.Path("notes")))
		s.run("loopguard", "restore").Want(0)
		kit.Contains(t, s.Read("notes/a.txt"), payload)
	}
}
