package program

import (
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// schedulers run something later.
var schedulers = []row{
	{name: "crontab", values: "-u", when: "-r", danger: call.CronRemove},
	{name: "crontab", values: "-u", unless: "-l -r -e -T", do: crontab},
	{name: "at batch", values: "-f -q -t", unless: "-l -d -r -c", do: at},
	{name: "systemd-run", stop: true, unless: "-H --host", do: systemdRun,
		values: "-u -p -E -M --unit --property --setenv --description --slice --uid --gid --working-directory " +
			timerOptions},
	{name: "launchctl", verbs: "submit", values: "-l -p -o -e", do: runsLater},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "cron create|add|edit|update", do: hermesCron,
		values: hermesValues + " --name --deliver --repeat --skill --script --prompt --schedule --workdir"},
}

const timerOptions = "--on-active --on-boot --on-startup --on-unit-active --on-unit-inactive --on-calendar"

func crontab(c *cmd) {
	c.Later = true
	table := c.input(c.operands...)
	c.Dir = c.variable("HOME")
	c.Follow(table, func(p Process, table string) Result {
		for _, line := range list.Lines(table) {
			p.newShell(cronCommand(line), nil, "")
		}
		return Result{}
	})
}

func at(c *cmd) {
	c.Later = true
	c.newShell(c.input(c.all("-f")...), nil, "")
}

func runsLater(c *cmd) {
	c.Later = true
	runsOperands(c)
}

// cronCommand is what follows the schedule in a line of a crontab, or "" for a comment or a setting.
func cronCommand(line string) string {
	line = strings.TrimSpace(line)
	fields := 5
	if strings.HasPrefix(line, "@") {
		fields = 1
	} else if strings.IndexAny(line, "*0123456789") != 0 {
		return ""
	}
	for range fields {
		end := strings.IndexAny(line, " \t")
		if end < 0 {
			return ""
		}
		line = strings.TrimLeft(line[end:], " \t")
	}
	return line
}

func systemdRun(c *cmd) {
	if !c.Has("--scope -d --same-dir") {
		c.Dir = unknown
		c.Dir = c.Chdir(c.Value("--working-directory"))
	}
	c.Later = !c.Has("--scope --wait --pty -t -P --pipe")
	runsOperands(c)
}

func hermesCron(c *cmd) {
	c.RunJob(strings.Join(append(c.operands, c.all("--prompt")...), "\n"), c.Value("--script"))
}

// cronFile follows text that is saved where cron reads it. There a user's name stands before each command.
func (p Process) cronFile(file, text string) {
	if file != "/etc/crontab" && !strings.HasPrefix(file, "/etc/cron.d/") {
		return
	}
	p.Later = true
	p.Dir = unknown
	for _, line := range list.Lines(text) {
		job := cronCommand(line)
		if i := strings.IndexAny(job, " \t"); i >= 0 {
			p.newShell(job[i:], nil, "")
		}
	}
}
