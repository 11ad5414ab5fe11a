package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"loopguard/internal/sys/store"
)

// loadFiles loads a user's file and a project's, in a home of their own.
func loadFiles(t *testing.T, user, project string) (Config, []Problem) {
	home := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "config"))
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, "state"))
	write(t, UserFile(), user)
	write(t, filepath.Join(home, WorkspaceFile), project)
	return Load(home, isBuiltin)
}

func write(t *testing.T, path, source string) {
	if err := store.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, source string, inWorkspace bool) (Config, []Problem) {
	if inWorkspace {
		return loadFiles(t, "", source)
	}
	return loadFiles(t, source, "")
}

func TestEveryKeyIsRead(t *testing.T) {
	want := Config{
		Delegation: Delegation{Allow: []string{"NOTES.md", "plans/**"}},
		Lifecycle:  Lifecycle{Services: []string{"my-agent.service"}},
		Approvals:  Approvals{Mode: Smart, Surface: Gateway, Wait: 5 * time.Second, Guardian: "claude", DenialThreshold: 4},
		Observers:  []Observer{{Command: "notify-approval", Events: []Event{RunFinished}}},
		Rules:      []Rule{{Match: "npm publish", Action: Pass, Reason: "why"}},
		Loop: Loop{
			Worker: "codex", Planner: "local", Reviewers: []string{"codex", "claude:opus"}, Verify: "make",
			MaxRounds: 2, MaxCost: 1.5, Timeout: time.Minute, MaxTime: time.Hour,
			Setup: "make deps", IdleTimeout: 2 * time.Minute, Protect: []string{"tests/**"}, Allow: []string{"ls"},
		},
		Agents:   map[string]Agent{"local": {Command: "aider", Args: []string{"--yes"}}},
		Restarts: Restarts{Max: 0, Window: 90 * time.Second},
		Saves:    Saves{Days: 3, MaxSize: 5e8},
		Stuck:    Stuck{Note: 3},
	}
	if got, problems := read(t, everyTable, false); !reflect.DeepEqual(got, want) || problems != nil {
		t.Errorf("got %+v, %v", got, problems)
	}
}

// Each line of the full file is spoilt in turn, and must cost just what leaving it out does.
func TestAValueOfTheWrongTypeIsSkippedAlone(t *testing.T) {
	lines := strings.Split(everyTable, "\n")
	with := func(i int, line string) string {
		return strings.Join(lines[:i], "\n") + "\n" + line + "\n" + strings.Join(lines[i+1:], "\n")
	}
	for i, line := range lines {
		key, value, isKey := strings.Cut(line, " = ")
		if !isKey {
			continue
		}
		if key == "action" { // A rule outlasts a bad action, which the next test shows.
			continue
		}
		want, _ := read(t, with(i, ""), false)
		wrong := []string{"true", "2026-12-25", "{a = 1}", `"5"`}
		if value[0] == '"' {
			wrong = []string{"true", "30", "1.5", `["a"]`}
		}
		if line == `allow = ["ls"]` { // One choice may stand without a list.
			wrong = wrong[:3]
		}
		if value == "false" {
			wrong[0] = "0"
		}
		for _, value := range wrong {
			got, problems := read(t, with(i, key+" = "+value), false)
			want.Saves.LimitsUnread = key == "days" || key == "max_size"
			if !reflect.DeepEqual(got, want) || len(problems) == 0 {
				t.Fatalf("%s = %s gave %+v, %v", key, value, got, problems)
			}
			if p := problems[0]; p.Fatal || p.Line != i+1 || !strings.Contains(p.Message, key+" must be") {
				t.Errorf("%s = %s on line %d: %v", key, value, i+1, p)
			}
		}
	}
}

func TestADenyRuleOutlastsItsNeighbours(t *testing.T) {
	const rule = "[[rules]]\nmatch = 'npm publish'\naction = 'deny'\n"
	for source, wantLine := range map[string]int{
		"[loop]\ntimeout = 30m\n" + rule:                                              2,
		rule + "reason = no quotes\n[approvals":                                       4,
		rule + "[[rules]]\nmatch = 'git push'\naction = 'pass'\n=":                    7,
		"[[ Rules ]] # mine\nmatch = 'npm publish'\naction = deny":                    3,
		"[[rules]\nmatch = 'npm publish'\naction = 'deny'":                            1,
		"[[rules]]\nmatch = 'npm publish'\naction = ' Deny'":                          0,
		"[[rules]]\nmatch = 'npm publish'\naction = 'block'":                          3,
		"[[rules]]\nmatch = 'npm publish'\nactoin = 'deny'":                           1,
		"[[rulse]]\nmatch = 'npm publish'\naction = 'deny'":                           1,
		"[[rule]]\nmatch = 'npm publish'\naction = 'deny'":                            1,
		"[[approvals.rules]]\nmatch = 'npm publish'\naction = 'deny'":                 1,
		"[stuck]\nnote = 3\nmatch = 'npm publish'\naction = 'deny'":                   3,
		"match = 'npm publish'\naction = 'deny'\n[[x]]\nmatch = 'a'\naction = 'pass'": 1,
		rule + "match = 'git push'\naction = 'pass'":                                  4,
		"rules = [{match = 'npm publish', action = 'deny'}]\n=":                       2,
		"rules = [\n{match = 'npm publish', action = 'deny'},\n]\n=":                  4,
		"loop = 5\n" + rule:                                                     1,
		rule + "[[loop]]\nmax_rounds = 2":                                       4,
		rule + "[[rules]]\naction = 'deny'":                                     4,
		rule + "[loop]\ntimeout.minutes = 5":                                    5,
		rule + "[delegation]\nallow = ['a', 5, '[']":                            5,
		"\nagents = {a = 5, b = {args = 1}}\n" + rule:                           2,
		"rules = [5, {match = 'npm publish', action = 'deny', reason = 1}]":     1,
		"[RULES]\nMatch = 'npm publish'\naction = 'deny'\n[Loop]\nMAX_COST = 3": 0,
	} {
		for _, inWorkspace := range []bool{false, true} {
			c, problems := read(t, source, inWorkspace)
			problems = append(problems, Problem{})
			isKept := len(c.Rules) == 1 && c.Rules[0].Match == "npm publish" && c.Rules[0].Action == Deny
			if !isKept || problems[0].Line != wantLine {
				t.Errorf("%q gave %+v, %v", source, c.Rules, problems)
			}
		}
	}
}

func TestARuleThatCannotBeAppliedIsMarked(t *testing.T) {
	for source, want := range map[string]bool{
		"[[rule]]\nmatch = 'a'\naction = 'deny'":      true,
		"[[rules]]\nmatch = ['a']\naction = 'deny'":   true,
		"[[rulse]]\nmatch = 'a'\naction = 'deny'":     true,
		"[[rules]]\nmatch = 'A=1 a'\naction = 'deny'": true,
		"rules = ['npm publish']":                     true,
		"[[rules]]\nmatch = 'a'\naction = 'block'":    true,
		"[loop]\nmax_rounds = 'a'":                    false,
	} {
		if _, problems := read(t, source, false); problems[0].WeakensGuards() != want {
			t.Errorf("%q gave %+v", source, problems)
		}
	}
}

func TestTheLastFileThatParsedStandsIn(t *testing.T) {
	good, _ := read(t, everyTable, false)
	save := func(source string) Config {
		write(t, UserFile(), source)
		if err := KeepLastGood(); err != nil {
			t.Fatal(err)
		}
		c, _ := Load(t.TempDir(), isBuiltin)
		return c
	}
	save(everyTable)
	good.Saves.LimitsUnread = true
	if got := save("timeout = 30m"); !reflect.DeepEqual(got, good) {
		t.Errorf("got %+v", got)
	}
	if err := errors.Join(os.Remove(UserFile()), KeepLastGood()); err != nil {
		t.Fatal(err)
	}
	if got := save("timeout = 30m"); got.Approvals != defaults().Approvals {
		t.Errorf("a deleted file came back: %+v", got)
	}
}

func TestAProjectCannotAllowEveryFile(t *testing.T) {
	for globs, isRefused := range map[string]bool{
		`"**"`: true, `"**/*"`: true, `"/**/"`: true, `"./**"`: true, `"*", "*/**"`: true, `"{a,**}"`: true,
		`"**/*.*"`: true, `"*/*"`: true, `"*"`: false, `"**/*.md"`: false, `"src/**"`: false,
	} {
		c, problems := read(t, "[delegation]\nallow = ["+globs+"]", true)
		if (len(problems) == 1) != isRefused || (len(c.Delegation.Allow) == 0) != isRefused {
			t.Errorf("%s: %v", globs, problems)
		}
	}
}

func TestOnlyTheUserMayTurnSetUpOff(t *testing.T) {
	for _, row := range []struct {
		value       string
		inWorkspace bool
		want        string
	}{
		{"make deps", false, "make deps"}, {"make deps", true, "make deps"},
		{"none", false, "none"}, {"none", true, ""},
	} {
		c, problems := read(t, "[loop]\nsetup = '"+row.value+"'", row.inWorkspace)
		if c.Loop.Setup != row.want || (len(problems) > 0) != (row.want == "") {
			t.Errorf("%+v gave %q, %v", row, c.Loop.Setup, problems)
		}
	}
}
