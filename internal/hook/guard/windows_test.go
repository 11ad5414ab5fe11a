package guard

import (
	"cmp"
	"testing"

	"loopguard/internal/analyze"
	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/sys/paths"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/test/kit"
)

var windowsRules = paths.Rules{Windows: true, Home: `C:\users\dev`, Temp: `C:\users\dev\AppData\Local\Temp`}

// windows is the made-up world on that system.
type windows struct {
	world
	ownDirs []string
}

func (w windows) Caller() Caller {
	site := workspace.Site{Home: windowsRules.Home, Temp: windowsRules.Temp, Roots: []string{kit.WindowsWorkspace}}
	return Caller{Site: site, OwnDirs: w.ownDirs}
}

func (windows) Resolve(w call.Write) string { return paths.Clean(w.Path) }

func (windows) Ancestors() []proc.Described {
	return []proc.Described{{Process: proc.Process{Name: "claude.exe"}}, {Process: proc.Process{Name: "node.exe"}}}
}

func TestVerdictsOnWindows(t *testing.T) {
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", windowsRules.Home)
	t.Setenv("TEMP", windowsRules.Temp)
	for _, test := range kit.WindowsCases(t) {
		h, c := host.Decode(store.Text([]byte(test.Payload)), host.Named(test.Host))
		env := analyze.Env{Paths: windowsRules, Dir: windowsRules.Join(`C:\`, c.Dir), IsAgent: host.IsAgent}
		effects, problems := analyze.Effects(c.Actions, env)

		w := windows{ownDirs: h.OwnDirs}
		if test.InLoop {
			w.loop = &Loop{Root: kit.WindowsWorkspace, Running: true}
		}
		facts := w.facts()
		facts.Place, facts.System = w, w
		verdict := Judge(effects, facts)
		if got := cmp.Or(string(verdict.Decision), "pass"); got != test.Want || problems != nil || c.Actions == nil {
			t.Errorf("%s\ngot %s %s for %q %v", test.Line, got, verdict.Rule, effects.Describe(), problems)
		}
	}
}
