package guard

import (
	"slices"
	"strings"
	"testing"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/workspace/stake"
)

func writing(path string) call.Effects { return call.Effects{Writes: []call.Write{{Path: path}}} }

func removing(path string) call.Effects {
	return call.Effects{Writes: []call.Write{{Path: path, Entry: true, Tree: true, Op: call.Remove}}}
}

func killing(targets call.Processes) call.Effects {
	return call.Effects{Signals: []call.Signal{{Targets: targets}}}
}

func killingBy(on call.Field, pattern string) call.Processes {
	return call.Processes{Filters: []call.Filter{{On: on, Pattern: pattern}}}
}

func operating(s call.Service) call.Effects { return call.Effects{Services: []call.Service{s}} }

// doneBy puts the effects down to a command.
func doneBy(command string, e call.Effects) call.Effects {
	by := &call.Command{Words: strings.Fields(command)}
	e.Commands, e.Writes, e.Dangers = []*call.Command{by}, slices.Clone(e.Writes), slices.Clone(e.Dangers)
	for i := range e.Writes {
		e.Writes[i].By = by
	}
	for i := range e.Dangers {
		e.Dangers[i].By = by
	}
	return e
}

func ruled(action config.Action, match string) world {
	return world{config: config.Config{Rules: []config.Rule{{Match: match, Action: action}}}}
}

var (
	live      = &Loop{Root: shop, Running: true, Run: "r1"}
	forcePush = call.Effects{Dangers: []call.Danger{{Key: call.GitForcePush}}}
)

func TestDelegation(t *testing.T) {
	edit := writing(shop + "/src/app.py")
	allowing := config.Config{Delegation: config.Delegation{Allow: []string{"plans", "*.md"}}}
	checkVerdicts(t, call.Deny, []verdictTest{
		{"no loop", world{}, edit, ""},
		{"a live loop", world{loop: live}, edit, "delegation.live-loop"},
		{"an invocation", world{loop: &Loop{Root: shop}}, edit, "delegation.invoked"},
		{"its worker", world{loop: live, run: "r1", role: call.Worker}, edit, ""},
		{"its reviewer", world{loop: live, run: "r1", role: call.Reviewer}, edit, "delegation.role"},
		{"another loop's worker", world{loop: live, run: "r2", role: call.Worker}, edit, "delegation.live-loop"},
		{"a worker of no run", world{loop: &Loop{Root: shop, Running: true}, role: call.Worker}, edit, "delegation.live-loop"},
		{"a sibling with a longer name", world{loop: live}, writing(shop + "2/a"), ""},
		{"a tree that holds the workspace", world{loop: live}, removing(home + "/c*"), "delegation.live-loop"},
		{"a file in an allowed folder", world{loop: live, config: allowing}, writing(shop + "/plans/a/b"), ""},
		{"an allowed name", world{loop: live, config: allowing}, writing(shop + "/a.md"), ""},
		{"that name lower down", world{loop: live, config: allowing}, writing(shop + "/docs/a.md"), "delegation.live-loop"},
		{"the host's memory", world{loop: live}, writing(shop + "/.agent/memory/a"), ""},
		{"the host's plans", world{loop: &Loop{Root: home, Running: true}}, writing(home + "/.agent/plans/a"), ""},
		{"a scheduled write", world{loop: live}, call.Effects{Writes: []call.Write{{Path: shop, Later: true}}}, ""},
		{"a remote write", world{loop: live}, call.Effects{Writes: []call.Write{{Path: shop, Remote: true}}}, ""},
	})
}

func TestLifecycle(t *testing.T) {
	newest, oldest := killingBy(call.ByName, "node"), killingBy(call.ByName, "node")
	newest.Newest, oldest.Oldest = true, true
	inBot := world{services: []call.Service{{Manager: call.Systemd, Name: "bot.service"}}}
	listed := world{config: config.Config{Lifecycle: config.Lifecycle{Services: []string{"db"}}}}
	inGateway := world{gateway: Gateway{Inside: true}}
	checkVerdicts(t, call.Deny, []verdictTest{
		{"the host's pid", world{}, killing(call.Processes{PIDs: []int{40}}), "lifecycle.process"},
		{"another pid", world{}, killing(call.Processes{PIDs: []int{50}}), ""},
		{"the host's group", world{}, killing(call.Processes{Groups: []int{4}}), "lifecycle.process"},
		{"its user", world{}, killing(call.Processes{Users: []string{"dev"}}), "lifecycle.process"},
		{"another user", world{}, killing(call.Processes{Users: []string{"www"}}), ""},
		{"its name", world{}, killing(killingBy(call.ByName, "node")), "lifecycle.process"},
		{"another command line", world{}, killing(killingBy(call.ByCommandLine, "vite")), ""},
		{"the newest of that name", world{}, killing(newest), ""},
		{"the oldest of that name", world{}, killing(oldest), "lifecycle.process"},
		{"a pattern that does not compile", world{}, killing(killingBy(call.ByName, "node(")), ""},
		{"the machine", world{}, operating(call.Service{Manager: call.Machine}), "lifecycle.machine"},
		{"its unit", inBot, operating(call.Service{Manager: call.Systemd, Name: "BOT"}), "lifecycle.service"},
		{"starting its unit", inBot, operating(call.Service{Manager: call.Systemd, Name: "bot", Starts: true}), ""},
		{"a user's unit of that name", inBot, operating(call.Service{Manager: call.SystemdUser, Name: "bot"}), ""},
		{"a listed service", listed, operating(call.Service{Manager: call.PM2, Name: "db"}), "lifecycle.service"},
		{"all of another manager", listed, operating(call.Service{Manager: call.PM2, Name: "*"}), ""},
		{"the gateway from inside", inGateway, operating(call.Service{Manager: call.Hermes}), "lifecycle.gateway"},
		{"by its profile", inGateway, operating(call.Service{Manager: call.Hermes, Name: "default"}), "lifecycle.gateway"},
		{"another profile's", inGateway, operating(call.Service{Manager: call.Hermes, Name: "work"}), ""},
		{"the gateway from outside", world{}, operating(call.Service{Manager: call.Hermes}), ""},
		{"the gateway, later", world{}, operating(call.Service{Manager: call.Hermes, Later: true}), "lifecycle.gateway"},
	})
}

func TestAuthorityAndRules(t *testing.T) {
	checkVerdicts(t, call.Deny, []verdictTest{
		{"an answer", world{}, call.Effects{Answers: []string{"approve"}}, "authority.command"},
		{"loopguard's state", world{}, writing(home + "/state/loopguard/approvals.json"), "authority.files"},
		{"a guardian's write", world{role: call.Guardian}, writing("/tmp/a"), "authority.guardian"},
		{"a guardian's read", world{role: call.Guardian}, doneBy("cat a", call.Effects{}), ""},
		{"a deny rule", ruled(config.Deny, "npm publish"), doneBy("npm publish -f", call.Effects{}), "rule:npm publish"},
		{"by its path", ruled(config.Deny, "/bin/npm"), doneBy("npm test", call.Effects{}), "rule:/bin/npm"},
		{"other words", ruled(config.Deny, "npm publish"), doneBy("npm test publish", call.Effects{}), ""},
		{"fewer words", ruled(config.Deny, "npm publish"), doneBy("npm", call.Effects{}), ""},
		{"a deny rule outranks an ask", ruled(config.Deny, "git"), doneBy("git push", forcePush), "rule:git"},
	})
}

func holding(work string, historyOnly bool) world {
	return world{repositories: []stake.Repository{{Root: home + "/code/blog", Work: work, HistoryOnly: historyOnly}}}
}

func TestDanger(t *testing.T) {
	tests := []verdictTest{
		{"a force push", world{}, forcePush, "git.force-push"},
		{"an ask rule", ruled(config.Ask, "make  ship"), doneBy("make ship", call.Effects{}), "rule:make ship"},
		{"a pass rule", ruled(config.Pass, "git push"), doneBy("git push", forcePush), ""},
		{"another's pass rule", ruled(config.Pass, "git pull"), doneBy("git push", forcePush), "git.force-push"},
		{"the hook's file", world{}, writing(shop + "/.agent/settings.json"), "loopguard.config"},
		{"the same under a pass rule", ruled(config.Pass, "rm"), doneBy("rm", writing(shop+"/settings.json")), "loopguard.config"},
		{"home", world{}, removing(home), "remove.home"},
		{"all in home", world{}, removing(home + "/*"), "remove.home"},
		{"a tool's cache", world{}, removing(home + "/.npm"), ""},
		{"the workspace", world{}, removing(shop), "remove.workspace"},
		{"its history", world{}, removing(shop + "/.git"), "remove.git"},
		{"a folder in it", world{}, removing(shop + "/src"), ""},
		{"a folder beside it", world{}, removing(home + "/code/blog"), "remove.folder"},
		{"a clone with no work of its own", holding("", false), removing(home + "/code/blog"), ""},
		{"a folder around that clone", holding("", false), removing(home + "/code/b*"), "remove.folder"},
		{"a repository in the workspace", holding("commits", false), removing(shop + "/lib"), "remove.folder"},
		{"its history", holding("commits", true), removing(shop + "/lib/.git"), "remove.git"},
		{"output beside it", world{}, removing(home + "/code/blog/node_modules"), ""},
		{"an empty one", world{}, removing(home + "/code/empty"), ""},
		{"a temporary one", world{}, removing("/tmp/work"), ""},
		{"a system folder", world{}, removing("/etc"), "remove.system"},
		{"a disk", world{}, writing("/dev/nvme0n1"), "disk.overwrite"},
		{"the users", world{}, writing("/etc/passwd"), "system.change"},
	}
	for dir := range strings.FieldsSeq(".ssh .aws .gnupg .kube .config .local .password-store .claude .codex .hermes .mozilla Documents Pictures") {
		tests = append(tests, verdictTest{dir, world{}, removing(home + "/" + dir), "remove.home"})
	}
	checkVerdicts(t, call.Ask, tests)
}

func TestACallWithNoEffectsAsksNothing(t *testing.T) {
	// Any question of these facts would panic.
	if v := Judge(&call.Effects{}, Facts{Repeats: world{}}); v.Decision != call.Pass {
		t.Errorf("got %+v", v)
	}
}

func TestReasonsCannotDriveATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\u202e\r\nb"
	asks, denies := ruled(config.Ask, "make"), ruled(config.Deny, "make")
	asks.config.Rules[0].Reason, denies.config.Rules[0].Reason = hostile, hostile
	for _, test := range []verdictTest{
		{name: "a path", world: world{loop: live}, effects: writing(shop + "/" + hostile)},
		{name: "a state file", effects: writing("/state/loopguard/" + hostile)},
		{name: "a deny rule", world: denies, effects: doneBy("make", call.Effects{})},
		{name: "an ask rule", world: asks, effects: doneBy("make", call.Effects{})},
	} {
		v := Judge(&test.effects, test.world.facts())
		if said := v.Reason + v.What(); strings.ContainsAny(said, "\x1b\u202e\r\n") || !strings.Contains(said, `a\x1b[2J`) {
			t.Errorf("%s: %q", test.name, said)
		}
	}
}

func TestAHostsArgumentsStayOutOfTheReason(t *testing.T) {
	effects := killing(call.Processes{Host: true})
	reason := Judge(&effects, world{}.facts()).Reason
	if !strings.Contains(reason, "node (pid 40)") || strings.Contains(reason, "secret") {
		t.Error(reason)
	}
}
