package program

import (
	"regexp"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// schedulers are the programs that run a command later. The command's effects are recorded with Later set.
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

// crontab follows each job of the table that is being installed. cron starts a job in the home folder.
func crontab(c *cmd) {
	c.Later = true
	table := c.input(c.operands...)
	c.Dir = c.variable("HOME")
	c.Follow(table, func(p Process, table string) Result {
		for _, command := range cronCommands(table) {
			p.newShell(command, nil, "")
		}
		return Result{}
	})
}

func at(c *cmd) {
	c.Later = true
	c.newShell(c.input(c.All("-f")...), nil, "")
}

func runsLater(c *cmd) {
	c.Later = true
	runsOperands(c)
}

// cronCommands returns what follows the schedule in each job of a crontab. Comments and settings are skipped.
func cronCommands(table string) (commands []string) {
	// A schedule is a word such as @daily, or five fields.
	job := regexp.MustCompile(`^(?:@[^ \t]*|[*\d][^ \t]*(?:[ \t]+[^ \t]+){4})[ \t]+(.*)`)
	for _, line := range list.Lines(table) {
		if match := job.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			commands = append(commands, match[1])
		}
	}
	return commands
}

// systemdRun follows the command of a transient unit. Unless an option says otherwise, the unit runs detached, and
// not in the caller's folder.
func systemdRun(c *cmd) {
	if !c.Has("--scope -d --same-dir") {
		c.Dir = unknown
		c.Dir = c.Chdir(c.Value("--working-directory"))
	}
	c.Later = !c.Has("--scope --wait --pty -t -P --pipe")
	runsOperands(c)
}

func hermesCron(c *cmd) {
	c.RunJob(strings.Join(append(c.operands, c.All("--prompt")...), "\n"), c.Value("--script"))
}

// cronFile follows text that is written to one of the system's crontabs. In those, a user's name stands before each
// command.
func (p Process) cronFile(file, text string) {
	if file != "/etc/crontab" && !strings.HasPrefix(file, "/etc/cron.d/") {
		return
	}
	p.Later = true
	p.Dir = unknown
	for _, job := range cronCommands(text) {
		if i := strings.IndexAny(job, " \t"); i >= 0 {
			p.newShell(job[i:], nil, "")
		}
	}
}
