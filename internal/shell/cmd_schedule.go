package shell

import (
	"strings"
)

// schedulers run something later.
var schedulers = []row{
	{name: "crontab", values: "-u", unless: "-l -r -e -T", do: crontab},
	{name: "at batch", values: "-f -q -t", unless: "-l -d -r -c", do: func(c *cmd) { c.a.newShell(c.job(), c.input(c.all("-f")), nil, "") }},
	{name: "systemd-run", stop: true, unless: "-H --host", do: systemdRun,
		values: "-u -p -E -M --unit --property --setenv --description --slice --uid --gid --working-directory " + timerOptions},
	{name: "launchctl", verbs: "submit", values: "-l -p -o -e", do: func(c *cmd) { c.runIn(c.job(), c.operands) }},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "cron create|add|edit|update", do: hermesCron,
		values: hermesValues + " --name --deliver --repeat --skill --script --prompt --schedule --workdir"},
}

const timerOptions = "--on-active --on-boot --on-startup --on-unit-active --on-unit-inactive --on-calendar"

// job is the scope of a command that runs later.
func (c *cmd) job() *scope {
	sc := c.process()
	sc.later = true
	return sc
}

func crontab(c *cmd) {
	sc := c.job()
	sc.dir = c.a.text(sc, "HOME")
	c.a.program(sc, c.input(c.operands), func(table string) result {
		for _, line := range lines(table) {
			c.a.newShell(sc.child(), cronCommand(line), nil, "")
		}
		return result{}
	})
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
	sc := c.job()
	if !c.has("--scope -d --same-dir") {
		sc.dir = chdir(unknown, c.value("--working-directory"))
	}
	sc.later = !c.has("--scope --wait --pty -t -P --pipe")
	c.runIn(sc, c.operands)
}

func hermesCron(c *cmd) {
	c.a.job(c.sc, strings.Join(append(c.operands, c.all("--prompt")...), "\n"), c.value("--script"))
}

// cronFile follows text that is saved where cron reads it. There a user's name stands before each command.
func (a *Analyser) cronFile(parent *scope, file, text string) {
	if file != "/etc/crontab" && !strings.HasPrefix(file, "/etc/cron.d/") {
		return
	}
	for _, line := range lines(text) {
		sc := parent.child()
		sc.later, sc.dir = true, unknown
		if job := cronCommand(line); strings.ContainsAny(job, " \t") {
			a.newShell(sc, job[strings.IndexAny(job, " \t"):], nil, "")
		}
	}
}
