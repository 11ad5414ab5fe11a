package config

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const everyTable = `[delegation]
allow = ["NOTES.md", "plans/**"]
[lifecycle]
services = ["my-agent.service"]
[approvals]
mode = "smart"
surface = "gateway"
wait = "5s"
guardian = "claude"
denial_breaker_threshold = 4 # 0 turns it off
[[observers]]
command = "notify-approval"
events = ["run_finished"]
[[rules]]
match = "npm publish"
action = "pass"
reason = "why"
[loop]
worker = "codex"
planner = "local"
reviewer = "codex"
verify = "make"
max_time = "1h"
reviewers = ["claude:opus"]
max_rounds = 2
max_cost = 1.5
timeout = "1m"
idle_timeout = "2m"
setup = "make deps"
protect = ["tests/**"]
allow = ["ls"]
[agents.local]
command = "aider"
args = ["--yes"]
[stuck]
note = 3
deny = 0
[restarts]
max = 0
window = "90s"
[saves]
enabled = false
days = 3
max_size = "500MB"
`

func isBuiltin(agent string) bool { return agent == "claude" || agent == "codex" }

func isCommand(spec string) bool {
	name, isWord := AgentName(spec)
	return !isWord || spec != "" && spec != "none" && !isBuiltin(name)
}

// Any file gives usable settings, and a workspace's file gains nothing that is the user's alone.
func FuzzConfig(f *testing.F) {
	f.Add(everyTable)
	f.Add("\ufeffloop = {worker = 'sh x', max_cost = inf}\r\napprovals.mode = 'off'\r\nrules = [{match = 'a', action = 'ask'}]")
	f.Add("[[loop]]\n[rules.a]\nb = 2026-12-25T07:32:10Z\n\"\\u00e9\" = \"\"\"a\"\"\"")
	path := filepath.Join(f.TempDir(), "config.toml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		user, project := defaults(), defaults()
		(&file{path: path}).addTo(&user)
		(&file{path: path, inWorkspace: true, isBuiltin: isBuiltin}).mergeInto(&project, &file{})
		if !usable(user) || !usable(project) {
			t.Errorf("unusable settings: %+v, %+v", user, project)
		}
		if overreaches(project) {
			t.Errorf("a workspace's file gave %+v", project)
		}
	})
}

func usable(c Config) bool {
	a, l := c.Approvals, c.Loop
	return slices.Contains([]Mode{Manual, Smart, Off}, a.Mode) && slices.Contains([]Surface{Auto, CLI, Gateway}, a.Surface) &&
		a.Wait >= 0 && a.Wait <= maxWait && a.DenialThreshold >= 0 &&
		l.MaxRounds > 0 && l.Timeout > 0 && l.MaxTime > 0 && l.MaxCost >= 0 && l.MaxCost <= math.MaxFloat64 &&
		c.Restarts.Max >= 0 && c.Restarts.Window > 0
}

func overreaches(c Config) bool {
	agents := append([]string{c.Loop.Worker, c.Loop.Planner}, c.Loop.Reviewers...)
	return c.Approvals != defaults().Approvals || c.Restarts != defaults().Restarts || len(c.Observers)+len(c.Agents) > 0 ||
		c.Saves != defaults().Saves || c.Stuck.Deny == 0 || c.Delegation.allowsAnyName() ||
		slices.ContainsFunc(c.Rules, func(r Rule) bool { return r.Action == Pass }) ||
		slices.ContainsFunc(agents, func(agent string) bool { return isCommand(agent) })
}
