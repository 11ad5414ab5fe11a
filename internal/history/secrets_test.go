package history_test

import (
	"testing"

	"loopguard/test/kit"
)

func TestNoDiffShowsAnIgnoredFileOrACopyOfIt(t *testing.T) {
	for name, scripts := range map[string][]string{
		"it is edited":                    {"echo more >>.env"},
		"it is removed":                   {"rm .env"},
		"it is copied":                    {"cp .env copy"},
		"it is copied over another file":  {"cp .env top"},
		"it is renamed":                   {"mv .env plain"},
		"it is edited and then copied":    {"echo more >>.env; cp .env .a; cp .env z"},
		"it is edited and unignored":      {"echo more >>.env; : >.gitignore"},
		"a new one has a new rule":        {"echo key >>.gitignore; echo SECRET2 >key"},
		"it is copied in two turns":       {"cp .env one", "cp .env two"},
		"a copy is later removed":         {"cp .env copy", "rm copy"},
		"a copy is later edited":          {"cp .env copy", "echo more >>copy"},
		"a copy is later renamed":         {"cp .env copy", "mv copy other"},
		"it is renamed, and renamed back": {"mv .env plain", "mv plain .env"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, someFiles)
			var ids []string
			for _, script := range scripts {
				ids = append(ids, p.turn(script+"; echo shown >>src/a"))
			}
			for _, id := range append(ids, p.rewind("").WayBack) {
				kit.Contains(t, p.diff(id), "shown", "!SECRET")
			}
		})
	}
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	for name, script := range map[string]string{
		"a copy of a tracked file's twin":    "cp .env copy",
		"the tracked twin itself":            "echo more >>example",
		"the source of an ignored file":      "echo KEY=new >example; cp example .env",
		"the source of a new, ignored file":  "echo KEY=new >fresh; mkdir data; cp fresh data/fresh",
		"a tracked file that a rule matches": "echo example >>.gitignore; echo more >>example",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "echo KEY= >example; cp example .env")
			kit.Contains(t, p.diff(p.turn(script)), "KEY=")
		})
	}
}
