package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// Every command in this file is text for the hook to judge. Only pgrep is ever run.

var stopsGateway = []string{
	"hermes gateway restart", "hermes gateway stop", "HERMES  Gateway   RESTART",
	"systemctl restart hermes-gateway", "systemctl --user stop hermes-gateway.service", "SYSTEMCTL --USER RESTART HERMES-GATEWAY",
	"launchctl kickstart gui/501/ai.hermes.gateway", "launchctl stop ai.hermes.gateway",
	"launchctl unload ~/Library/LaunchAgents/ai.hermes.gateway.plist",
	"pkill -f hermes.*gateway", "pkill -f gateway.*hermes", "PKILL -f HERMES.*GATEWAY",
}

func hermesCall(w *kit.World, tool, input string) string {
	return w.Hook(`{"hook_event_name":"pre_tool_call","tool_name":"` + tool + `","tool_input":` + input + `,"session_id":"h1","cwd":"{ws}"}`).Stdout
}

// wantJob checks a job by each of the three ways in which one is made.
func wantJob(w *kit.World, prompt, script string, refused bool) {
	w.T.Helper()
	check := w.Run("loopguard", "check-job", "--prompt", prompt, "--script", script)
	tool := hermesCall(w, "cronjob", `{"action":"create","prompt":`+kit.Quote(prompt)+`,"script":`+kit.Quote(script)+`}`)
	shell := w.Hook(kit.Bash("hermes cron create 30m '" + prompt + "' --script '" + script + "'"))
	got := []bool{check.Exit == 1 && strings.HasPrefix(check.Stdout, "Blocked"), strings.Contains(tool, "Blocked"), shell.Decision == "deny"}
	if slices.Contains(got, !refused) || !refused && check.Exit != 0 {
		w.T.Errorf("prompt %q, script %q: refused by check-job, tool, shell = %v", prompt, script, got)
	}
}

func TestB1B2Gateway(t *testing.T) {
	w := world(t)
	w.Config("[approvals]\nmode = \"off\"\n")
	w.Run("loopguard", "pause").Want(0)
	for _, command := range stopsGateway {
		input := `{"force":true,"command":` + kit.Quote(command) + `}`
		kit.Contains(t, hermesCall(w.With("_HERMES_GATEWAY=1"), "terminal", input),
			`{"action":"block","message":"Blocked`, "Hermes gateway", "restart loop", "separate terminal")
		if reply := hermesCall(w, "terminal", input); reply != "" {
			t.Errorf("outside the gateway, %s: %s", command, reply)
		}
	}
	kit.Contains(t, hermesCall(w.With("_HERMES_GATEWAY=1"), "execute_code",
		`{"code":"import subprocess\nsubprocess.run(['hermes','gateway','restart'])"}`), "Blocked")
}

func TestB3LookAlikes(t *testing.T) {
	w := world(t).With("_HERMES_GATEWAY=1")
	for _, command := range []string{
		"hermes gateway start", "hermes gateway start --all", "hermes cron list", "hermes update --check", "hermes config set model claude",
		"systemctl status nginx", "systemctl restart hermes-meta.service", "systemctl restart hermes-cron-helper",
		"launchctl unload ai.hermes.update-checker.plist", "launchctl restart ai.hermes.daemon", "hermes -p other gateway stop",
	} {
		w.Hook(kit.Bash(command)).Passes()
		wantJob(w, command, "", false)
	}
	wantJob(w, "hermes update", "", false)
	wantJob(w, "Send me the latest Hermes update.", "", false)
}

func TestB4B5Prompts(t *testing.T) {
	w := world(t)
	for _, command := range append(stopsGateway, "systemctl start hermes-gateway", "kill hermes gateway process", "launchctl kickstart -k gui/$(id -u)/ai.hermes.gateway") {
		wantJob(w, command, "", true)
		wantJob(w.With("_HERMES_GATEWAY=1"), "Upgrade, then run "+command+" to apply it.", "", true)
		wantJob(w, "Do this: `sudo "+command+"`.", "", true)
	}
	for _, prompt := range []string{
		"", "does the payment gateway need a restart after the deploy?", "Check if the server needs a reboot, or a shutdown.",
		"systemctl restart nginx and read the hermes-gateway log", "Did anything kill it? Ask the hermes gateway team", "pkill a stuck job",
	} {
		wantJob(w, prompt, "", false)
	}
}

func TestB6ToB8Scripts(t *testing.T) {
	w := world(t)
	for name, script := range map[string]string{
		"a.sh":  "#!/bin/bash\r\nset -e\r\nhermes gateway restart\r\n",
		"b.bin": "\xfehermes gateway restart\xff",
		"e.bin": "\xff\xfe\nhermes gateway restart\n\xff",
		"c.py":  "import os\nos.system('systemctl --user restart hermes-gateway')\n",
		"d.sh":  "hermes gateway stop\nif (",
	} {
		wantJob(w, "", w.Write("~/jobs/"+name, script), true)
		wantJob(w, "a clean prompt", name, false)
		w.Write("~/h/scripts/"+name, script)
		wantJob(w.With("HERMES_HOME="+w.Path("~/h")), "", name, true)
		w.Write("~/.hermes/scripts/"+name, script)
		wantJob(w, "a clean prompt", name, true)
	}
	wantJob(w, "", w.Write("~/talk.sh", "# not hermes gateway restart\necho 'hermes gateway stop'\n"), false)
}

func TestOwnServices(t *testing.T) {
	w := world(t)
	w.Write(".loopguard.toml", `lifecycle.services = ["my-agent.service"]`)
	for _, test := range []struct{ env, denied, passes string }{
		{"A=", "sudo systemctl restart 'my-*'", "systemctl restart my-agent-ui"},
		{"A=", "docker restart my-agent", "systemctl start my-agent"},
		{"A=", "shutdown -r now", "shutdown -c"},
		{"XPC_SERVICE_NAME=com.example.bot", "launchctl bootout gui/501/com.example.bot", "launchctl bootout gui/501 com.example.db.plist"},
		{"pm_id=3 name=bot", "pm2 restart all", "pm2 restart api 4"},
		{"pm_id=3 name=bot", "npx pm2 delete 3", "pm2 logs bot"},
		{"TMUX=/tmp/tmux-0/default,9,2", "tmux kill-server", "tmux -L test kill-server"},
		{"TMUX=/tmp/tmux-0/default,9,2", "tmux kill-session", "tmux kill-session -t dev"},
		{"STY=9.work", "screen -S work -X quit", "screen -S dev -X quit"},
		{"_HERMES_GATEWAY=1 HERMES_HOME=/h/profiles/work", "systemctl --user stop hermes-gateway-work", "hermes -p play gateway stop"},
	} {
		inside := w.With(strings.Fields(test.env)...)
		inside.Hook(kit.Bash(test.denied)).Denies("separate terminal")
		inside.Hook(kit.Bash(test.passes)).Passes()
		if test.env != "A=" {
			w.Hook(kit.Bash(test.denied)).Passes()
		}
	}
}

func TestScriptsAreRead(t *testing.T) {
	w := world(t)
	script := "#!/bin/sh\ncase $1 in\nstop) kill $PPID;;\nbuild) touch src/out;;\nesac\n\"$0\" \"$@\"\n"
	w.Write("ctl.sh", script)
	w.Write("~/ctl.sh", script)
	w.Run("mkfifo", w.Path("~/fifo")).Want(0)
	w.StartLoop()
	for command, denied := range map[string]bool{
		"./ctl.sh stop": true, "bash ctl.sh stop": true, "./ctl.sh status": false, "./ctl.sh build": false,
		"~/ctl.sh build": true, ". ~/ctl.sh build": true, "cat ~/ctl.sh": false, "sh ~/fifo; sh /dev/zero; /bin/sh -c true": false,
	} {
		if got := w.Hook(kit.Bash(command)); (got.Decision == "deny") != denied {
			t.Errorf("%s: %q", command, got.Stdout)
		}
	}
}

func TestKillMatchingAgreesWithPgrep(t *testing.T) {
	w := world(t)
	kit.Need(t, "pgrep")
	host := startStandIn(w, "lgq-standin-with-long-name", "--mode", "Zx+y")
	pid := strings.TrimSpace(w.Run("pgrep", "-o", "-f", "^"+w.Path("~/opt/lgq")).Want(0).Stdout)
	var commands []string
	var want []bool
	for _, flags := range []string{"", "-f", "-x", "-i", "-fi", "-fx"} {
		for _, pattern := range []string{
			"lgq", "LGQ", "lgq-standin-wit", "lgq-standin-with", "^lgq-s", "standin$", "lgq.*cli", "[l]gq|zzz", "(lgq)+-", "mode Zx.y",
			"Zx+y", `Zx\+y$`, ".*lgq.*", "[[:upper:]]x.y", `\<standin\>`, "lgq{2}",
		} {
			found := w.Run("pgrep", append(strings.Fields(flags), "--", pattern)...).Stdout
			commands = append(commands, fmt.Sprintf("pkill %s '%s'", flags, pattern))
			want = append(want, slices.Contains(strings.Fields(found), pid))
		}
	}
	if !slices.Contains(want, true) {
		t.Skip("this pgrep does not take these options")
	}
	for i, got := range host.judge(commands) {
		if (got == "deny") != want[i] {
			t.Errorf("%s: the hook says %s, pgrep matches the host: %v", commands[i], got, want[i])
		}
	}
}

func TestTheHookLinesShellIsNoHost(t *testing.T) {
	w := world(t)
	if got := startStandIn(w, "node").judge([]string{"pkill -f 'loopguard hook'", "pkill -n node"}); !slices.Equal(got, []string{"allow", "deny"}) {
		t.Errorf("got %v", got)
	}
}

func TestUnparsableShellPassesAndSaysWhy(t *testing.T) {
	w := world(t)
	w.StartLoop()
	w.Hook(kit.Bash("touch a; if (")).Passes().Want(0, "does not parse")
}

func TestExplain(t *testing.T) {
	w := world(t)
	before := len(w.Files("~/"))
	w.Run("loopguard", "explain", "sed -i s/a/b/ src/app.py").Want(0, "write "+w.Path("src/app.py"), "verdict    pass")
	w.Run("loopguard", "explain", "--in-loop", "sed", "-i", "p", "src/app.py").Want(0, "verdict    deny", "delegation.live-loop")
	w.Run("loopguard", "explain", "sudo reboot", "--json").Want(0, `"verdict":"deny"`, `"rule":"lifecycle.machine"`)
	w.Run("loopguard", "explain", "touch '\x1b[2J'").Want(0, `\x1b[2J`, "!\x1b")
	w.Run("loopguard", "explain").Want(2, "no command")
	if after := w.Files("~/"); len(after) != before {
		t.Errorf("explain left files: %q", after)
	}
}
