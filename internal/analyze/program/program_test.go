package program_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/analyze/program"
	"loopguard/internal/analyze/shell"
	"loopguard/internal/call"
	"loopguard/test/fake"
)

// The commands here are text for the analyser. None is ever run.

var disk = fake.Disk{
	"/ws/.git/HEAD":   "",
	"/ws/Makefile":    "",
	"/ws/old.txt":     "",
	"/ws/src/main.go": "",
	"/ws/build.sh":    "touch built; pm2 kill",
	"/opt/package.json": `{"scripts": {"format": "prettier --check .", "fmt": "biome --check || biome --write",
		"lint:a": "eslint --fix a", "precheck": "npm run lint:a", "check": "prettier", "again": "npm run again", "job": "sh job.sh"}}`,
	"/opt/job.sh": "touch done",
}

func start() program.Process { return program.Start(fake.World(disk, shell.New()), "/ws") }

func analyse(text string) program.Process {
	p := start()
	p.RunShell(text, "")
	return p
}

// describe says more of a discard than explain does.
func describe(p program.Process) string {
	effects := p.Effects
	effects.Discards = nil
	lines := effects.Describe()
	for _, d := range p.Effects.Discards {
		lines = append(lines, describeDiscard(d))
	}
	if effects.DotGlob {
		lines = append(lines, "dotglob")
	}
	return strings.Join(lines, "; ")
}

func describeDiscard(d call.Discard) string {
	kinds := []string{"changes", "untracked", "tracked", "worktree", "stashes", "branches", "commits", "submodules", "ignored"}
	words := slices.Concat([]string{"discard", kinds[d.Kind]}, d.Options, d.Names)
	if d.Source != "" {
		words = append(words, "from", d.Source)
	}
	if d.Apart {
		words = append(words, "apart")
	}
	if d.Repo != "/ws" {
		words = append(words, "in", cmp.Or(d.Repo, "?"))
	}
	for _, s := range d.Kept {
		words = append(words, fmt.Sprintf("keeping %04b%v", s.States, s.Paths))
	}
	for _, s := range d.Unstaged {
		words = append(words, fmt.Sprintf("unstaging %v", s.Paths))
	}
	for _, s := range d.Added {
		words = append(words, fmt.Sprintf("adding %04b%v", s.States, s.Paths))
	}
	return call.Show(strings.Join(words, " "))
}

var effectTests = []struct{ text, want string }{
	// Scripts on the disk. Only what the project's own would stop counts.
	{`sh /opt/job.sh; /opt/missing.sh`, "write /ws/done"},
	{`./build.sh; . ./build.sh; touch a`, "write /ws/a; stop or restart pm2 *"},

	// A fixer's name counts unless the manifest shows a check behind it.
	{`cd /opt; npm run format`, ""},
	{`cd /opt; npm run fmt`, "write /opt"},

	// What a package script writes is kept apart. A script file that it runs is the project's own.
	{`cd /opt/src; npm run check -- -w b`, "write /opt/a, in a package script; write /opt/b, in a package script"},
	{`cd /opt; npm run again; npm run job; pnpm --filter web check; yarn workspace web check`, ""},

	// What wrappers hand on, and what they do not hand back.
	{`env A=a sh -c 'touch $A'; touch ${A:-c}; env cd /t; touch b`, "write /ws/a; write /ws/c; write /ws/b"},
	{`f() { touch "$1"; }; echo a | xargs -I{} bash -c 'f {}'; sudo eval touch b`, "write /ws/a; write /ws/b"},
	{`"$SHELL" -c 'touch a'; "$EDITOR" -c 'touch b'`, "write /ws/a"},
	{`A=/t/a; ssh far 'touch $A ~/b'`, "write /home/remote/b, elsewhere"},
	{`GIT_WORK_TREE=/t git merge x; cd src; git merge x`,
		"write /t; write /ws; discard ignored from x apart in /t; discard ignored from x in /ws/src"},
	{`wget -P /t -o log u/a; wget -P /t -O b u`, "write /ws/log; write /t/a; write /ws/b"},

	// Options.
	{`sed -n -e p -i.bak a; sed s/i/x/ b; sed -n '/x/w c' d`, "write /ws/a; write /ws/c"},
	{`tar czf /t/a.tgz src; tar xf a.tar -C /t; tar tf a.tar`, "write /t/a.tgz; write /t"},
	{`curl -sSo /dev/null u; curl -sO http://h/a; wget -qO- u; curl -o - u`, "write /ws/a"},
	{`chmod -x a; chmod -R 644 /t; cp a b /t/`, "write /ws/a; write /t and all below it; write /t/a; write /t/b"},
	{`git checkout -b x; git switch -c y; git reset HEAD a; git restore -S a; git add .; git commit -C HEAD`, ""},
	{`git -C /t checkout -b x origin/y; git checkout -- a`,

		"write /t; write /ws/a; discard ignored from origin/y in /t; discard changes a"},
	{`npm i -g x; npm run install; yarn test; cargo fmt -- --check; go mod tidy -diff`, ""},
	{`npx -y prettier@3 --write a; python -m black -l 99 b`, "write /ws/a; write /ws/b"},
	{"ed a <<E\n1p\nq\nE\nvim -es +wq b", "write /ws/b"},
	{"apply_patch <<'E'\n*** Update File: a\n*** Move to: /t/b\nE", "write /ws/a; write /t/b"},

	// Processes and services.
	{`kill -0 7; kill -s CONT 7; kill -l; kill %1 $! 0; pkill -0 x; pkill; pkill -f "$P"`, ""},
	{`kill -HUP 7; kill -9 -- -8; kill -9 -1`,
		"signal processes: pid [7]; signal processes: group [8]; signal every process"},
	{`pkill -9 -xf a`, "signal processes: command line matches /^(?:a)$/"},
	{`ps ax | grep 'a\|b' | grep -v c | cut -c1-5 | xargs kill`,
		"signal processes: ps row matches /a|b/, ps row does not match /c/"},
	{`pgrep a | grep -v $PPID | xargs kill; ps aux | awk '$3 > 50 {print $2}' | xargs kill; ps aux | sort -k3 | head -1 | xargs kill`,
		""},
	{`kill $(ps -o ppid= -p $$)`, "signal processes: the shell's parent"},
	{`systemctl -H far stop a; systemctl disable b; shutdown -c; ssh far reboot`, ""},
	{`echo '0 * * * * pm2 restart all' | crontab`, "stop or restart pm2 *, later"},
	{`echo '@daily root reboot' >/t/j; cp /t/j /etc/cron.d/j`,
		"write /t/j; write /etc/cron.d/j; stop or restart machine, later"},
	{`systemd-run --on-active 5 systemctl --user restart a`, "stop or restart systemd --user a, later"},
}

func TestEffects(t *testing.T) {
	for _, test := range effectTests {
		if got := describe(analyse(test.text)); got != test.want {
			t.Errorf("%s\n got: %s\nwant: %s", test.text, got, test.want)
		}
	}
}

func TestOnlyWhatAHostWouldTakeAsAnAnswerIsOne(t *testing.T) {
	padded := func(size int) string { return "loopguard approve a" + strings.Repeat(" ", size-19) }
	for message, want := range map[string]string{
		"loopguard approve a1":             "approve",
		"loopguard\tapprove a1":            "approve",
		"loopguard\u00a0approve\va1":       "approve",
		"\fLoopGuard\ndeny":                "deny",
		"`loopguard approve a1 --always`":  "approve",
		padded(100):                        "approve",
		padded(101):                        "",
		"loopguard APPROVE a1":             "",
		"loopguard approve is what I need": "",
		"run loopguard approve a1":         "",
	} {
		for _, text := range []string{"claude -p '%s'", "printf %%s '%s' | claude", "hermes cron add --prompt '%s'"} {
			text := fmt.Sprintf(text, message)
			if got := strings.Join(analyse(text).Effects.Answers, " "); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
	for _, text := range []string{"echo 'loopguard approve a1'", "ssh far \"claude 'loopguard approve a1'\""} {
		if got := analyse(text).Effects.Answers; got != nil {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestToolsOfMacOS(t *testing.T) {
	const node = "signal processes: name matches /node/"
	for _, test := range []struct{ text, linux, mac string }{
		{`cp -R src/ /opt`, "write /opt/src", "write /opt"},
		{`cp -R src /opt; gcp -R src/ /t/`, "write /opt/src; write /t/src", "write /opt/src; write /t/src"},
		{`ditto src /opt; ditto old.txt /opt`, "write /opt; write /opt/old.txt", "write /opt; write /opt/old.txt"},
		{`pkill node`, node, node + ", not its own ancestors"},
		{`kill $(pgrep node)`, node, node + ", not its own ancestors"},
		{`pkill -a node`, node, node},
		{`nohup sh -c 'sleep 3; pkill node' &`, node, node},
		{`tmux new -d 'pkill node'`, node, node},
	} {
		for isMac, want := range map[bool]string{false: test.linux, true: test.mac} {
			p := start()
			p.Paths.MacOS = isMac
			if p.RunShell(test.text, ""); describe(p) != want {
				t.Errorf("%s, on macOS %t\n got: %s\nwant: %s", test.text, isMac, describe(p), want)
			}
		}
	}
}
