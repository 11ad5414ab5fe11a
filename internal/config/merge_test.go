package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A new setting fails this test until everyTable has it, and then until it has a merge rule or is the user's alone.
func TestEveryKeyHasAMergeRule(t *testing.T) {
	f := &file{path: filepath.Join(t.TempDir(), "config.toml")}
	write(t, f.path, strings.NewReplacer(" = 0\n", " = 1\n", "false", "true").Replace(everyTable))
	var c Config
	f.addTo(&c)
	c.Loop.Narrow, c.Saves.LimitsUnread = c.Loop.Allow, true // No key sets these two.
	wantNoZeroField(t, "Config", reflect.ValueOf(c))

	keys := slices.Clone(userOnlyTables)
	for _, rule := range mergeRules(&c, &Config{}) {
		keys = append(keys, rule.key)
	}
	for _, used := range f.used {
		if !slices.ContainsFunc(keys, func(key string) bool { return isPartOf(used, key) }) {
			t.Errorf("%s has no rule in mergeRules, and is not in userOnlyTables", used[1:])
		}
	}
}

func wantNoZeroField(t *testing.T, name string, value reflect.Value) {
	if value.Kind() == reflect.Struct {
		for i := range value.NumField() {
			wantNoZeroField(t, name+"."+value.Type().Field(i).Name, value.Field(i))
		}
	} else if value.IsZero() {
		t.Errorf("everyTable does not set %s", name)
	}
}

func TestAProjectLoosensNothing(t *testing.T) {
	user := strings.NewReplacer("deny = 0", "deny = 6", `["NOTES.md", "plans/**"]`, "[]").Replace(everyTable)
	want, _ := loadFiles(t, user, "")
	for _, line := range []string{
		"delegation.allow = ['src']", "stuck.note = 0", "stuck.note = 4", "stuck.deny = 0", "stuck.deny = 7",
		"loop.worker = 'claude'", "loop.worker = ''", "loop.planner = 'none'",
		"loop.reviewers = []", "loop.reviewers = ['none']", "loop.reviewer = 'none'", "loop.reviewer = ''",
		"loop.verify = 'none'", "loop.verify = ' '", "loop.setup = 'none'", "loop.allow = 'all'",
		"loop.max_rounds = 3", "loop.max_cost = 9999", "loop.max_cost = 0", "LOOP.Max_Cost = 2",
		"loop.max_time = '2h'", "loop.timeout = '2m'", "loop.idle_timeout = '3m'",
		"rules = [{match = 'a', action = 'PASS'}]", "approvals.mode = 'off'", "saves.days = 1", "restarts.max = 9",
		"agents.local.command = 'sh'", "observers = [{command = 'sh'}]",
	} {
		if got, problems := loadFiles(t, user, line); !reflect.DeepEqual(got, want) || len(problems) != 1 {
			t.Errorf("%s gave %+v, %v", line, got, problems)
		}
	}
}

func TestWhatAProjectMayChange(t *testing.T) {
	for _, row := range []struct{ user, project, same string }{
		{"loop.verify = 'a'", "loop.verify = 'b'", "loop.verify = 'b'"},
		{"loop.reviewer = 'claude'", "loop.reviewers = ['codex', 'claude']", "loop.reviewers = ['claude', 'codex']"},
		{"loop.reviewer = 'none'", "loop.reviewer = 'codex'", "loop.reviewer = 'codex'"},
		{"loop.max_cost = 5", "loop.max_cost = 1", "loop.max_cost = 1"},
		{"loop.max_cost = 0", "loop.max_cost = 9", "loop.max_cost = 9"},
		{"stuck.deny = 0", "stuck.deny = 20", "stuck.deny = 20"},
		{"", "loop.timeout = '2h'", "loop.timeout = '2h'"},
		{"", "loop.worker = 'codex'", "loop.worker = 'codex'"},
		{"loop.protect = ['a']", "loop.protect = ['b']", "loop.protect = ['a', 'b']"},
	} {
		want, _ := loadFiles(t, row.same, "")
		if got, problems := loadFiles(t, row.user, row.project); !reflect.DeepEqual(got, want) || problems != nil {
			t.Errorf("%+v gave %+v, %v", row, got, problems)
		}
	}
}
