package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	systemctlValues = "-s -p -t -n -o --signal --property --type --kill-whom --kill-who " +
		"--job-mode --lines --output -H -M --host --machine"
	notThisMachine = "-H --host --dry-run --root"
	hermesValues   = "-p --profile"
	dockerValues   = "-H -c -l -t -s --host --context --config --log-level --time --timeout --signal"
)

// serviceManagers are the programs that stop and restart services, sessions and the machine.
var serviceManagers = []row{
	{name: "systemctl", verbs: "stop|restart|try-restart|reload-or-restart|try-reload-or-restart|" +
		"condrestart|force-reload|kill|freeze|start",
		values: systemctlValues, unless: notThisMachine, do: systemctl},
	{name: "systemctl", verbs: "disable|mask", values: systemctlValues, when: "--now", unless: notThisMachine,
		do: systemctl},
	{name: "systemctl",
		verbs:  "reboot|poweroff|halt|kexec|soft-reboot|suspend|hibernate|hybrid-sleep|rescue|emergency|isolate",
		values: systemctlValues, unless: notThisMachine + " -M --machine --user", do: stopsMachine},
	{name: "systemctl", verbs: "exit", when: "--user", do: func(c *cmd) { c.stopServices(call.SystemdUser, "*") }},
	{name: "systemctl", verbs: "show", values: systemctlValues, unless: notThisMachine, do: mainPID},
	{name: "service invoke-rc.d rc-service", verbs: "* stop|restart|force-reload|try-restart|condrestart",
		do: func(c *cmd) { c.stopServices(call.Systemd, list.First(c.args)) }},
	{name: "loginctl", verbs: "terminate-user|kill-user", values: systemctlValues,
		do: func(c *cmd) { c.addSignal(call.Processes{Users: append(c.operands, "")}) }},
	{name: "loginctl", verbs: "terminate-session|kill-session", values: systemctlValues,
		do: func(c *cmd) { c.stopServices(call.Login, c.operands...) }},
	{name: "launchctl", verbs: "stop|restart|kickstart|unload|remove|bootout|disable", values: "-S -D", do: launchctl},
	{name: "launchctl", verbs: "kill *", do: launchctl},
	{name: "launchctl", verbs: "reboot", do: stopsMachine},
	{name: "brew", verbs: "services stop|restart|kill", do: brewServices},
	{name: "pm2", verbs: "stop|restart|reload|delete|del", do: func(c *cmd) { c.stopOrAll(call.PM2) }},
	{name: "pm2", verbs: "kill|update", do: func(c *cmd) { c.stopServices(call.PM2, "*") }},
	{name: "supervisorctl", verbs: "stop|restart", values: "-c -u -p", unless: "-s --serverurl",
		do: func(c *cmd) { c.stopOrAll(call.Supervisor) }},
	{name: "supervisorctl", verbs: "shutdown|reload", values: "-c -u -p", unless: "-s --serverurl",
		do: func(c *cmd) { c.stopServices(call.Supervisor, "*") }},
	{name: "docker podman", verbs: "stop|restart|kill|rm|pause", values: dockerValues, unless: "-H --host",
		do: func(c *cmd) { c.stopServices(call.Container, c.operands...) }},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "gateway stop|restart|uninstall",
		values: hermesValues, unless: "-h", do: hermesGateway},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "update|uninstall", values: hermesValues,
		unless: "--check --plan --dry-run", do: hermesUpdate},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "gateway", values: hermesValues,
		when: "--replace", do: hermesGateway},
	{name: "reboot poweroff halt", unless: "-w --wtmp-only", do: stopsMachine},
	{name: "shutdown", unless: "-c -k --show", do: shutdown},
	{name: "init telinit", verbs: "0|1|6", do: stopsMachine},
}

// stopServices records an operation on each named service of a manager. The name "*" means all of its services.
func (c *cmd) stopServices(manager call.Manager, names ...string) {
	for _, name := range names {
		c.addService(call.Service{Manager: manager, Name: name, Starts: c.verb == "start"})
	}
}

// hermesUpdate records that an update restarts every profile's gateway. A job is exempt, since in its prompt the
// words are as likely to be prose: "the Hermes update".
func hermesUpdate(c *cmd) {
	if !c.Later {
		c.stopServices(call.Hermes, "*")
	}
}

// stopOrAll stops the services that the operands name, for a manager that takes the name "all" for every service.
func (c *cmd) stopOrAll(manager call.Manager) {
	if slices.Contains(c.operands, "all") {
		c.operands = []string{"*"}
	}
	c.stopServices(manager, c.operands...)
}

func stopsMachine(c *cmd) { c.addService(call.Service{Manager: call.Machine}) }

// systemd returns the manager that systemctl talks to: the user's with --user, and otherwise the system's.
func (c *cmd) systemd() call.Manager {
	if slices.ContainsFunc(c.args, func(arg string) bool { return strings.EqualFold(arg, "--user") }) {
		return call.SystemdUser
	}
	return call.Systemd
}

func systemctl(c *cmd) {
	// "-M user@" is a user's manager on this machine; any other value is a container.
	machine := c.Value("-M --machine")
	if machine != "" && !strings.HasSuffix(machine, "@") && !strings.HasSuffix(machine, ".host") {
		return
	}
	if isFatalSignal(c.Value("-s --signal")) {
		c.stopServices(c.systemd(), slices.DeleteFunc(c.operands, func(name string) bool { return name == "" })...)
	}
	if c.verb == "start" && list.Has("reboot.target poweroff.target halt.target", list.First(c.operands)) {
		stopsMachine(c)
	}
}

// mainPID prints a tag for the pid of a unit, so that killing that pid counts as stopping the unit.
func mainPID(c *cmd) {
	if c.Value("-p --property") == "MainPID" && len(c.operands) == 1 {
		c.Out = asLines(c.tag(origin{service: &call.Service{Manager: c.systemd(), Name: c.operands[0]}}))
	}
}

// launchctl stops each service that is named by a label, a plist, or a target such as gui/501/LABEL. Booting out a
// whole domain, such as gui/501, stops all of its services.
func launchctl(c *cmd) {
	for _, target := range c.operands {
		label := strings.TrimSuffix(strings.ToLower(path.Base(target)), ".plist")
		isDomain := target == "system" ||
			strings.Count(target, "/") == 1 && list.Has("gui user login", path.Dir(target))
		switch {
		case !isDomain:
			c.stopServices(call.Launchd, label)
		case c.verb == "bootout" && len(c.operands) == 1:
			c.stopServices(call.Launchd, "*")
		}
	}
}

func brewServices(c *cmd) {
	if c.Has("--all") {
		c.operands = []string{"*"}
	}
	for _, formula := range c.operands {
		c.stopServices(call.Launchd, "homebrew.mxcl."+formula)
	}
}

func hermesGateway(c *cmd) {
	if c.Has("--all") {
		c.stopServices(call.Hermes, "*")
	} else {
		c.stopServices(call.Hermes, c.Value(hermesValues))
	}
}

// tmux follows each of the commands that ";" separates. The server is named by its socket, and the default one by
// "".
func tmux(c *cmd) {
	server := path.Base(cmp.Or(c.Value("-L -S"), "."))
	c.Detached = true
	for rest := c.operands; len(rest) > 0; {
		argv := list.Until(rest, ";")
		rest = list.From(rest, len(argv)+1)
		sub := *c
		sub.reparse(list.From(argv, 1), &row{stop: true, values: "-t -s -n -x -y -e -F -c"})
		sub.tmuxCommand(list.First(argv), strings.TrimPrefix(server, "."))
	}
}

// tmuxCommand follows one tmux command. What it kills is recorded as SERVER:TARGET, where an empty target means the
// whole server.
func (c *cmd) tmuxCommand(verb, server string) {
	const runsCommand = "new new-session new-window neww split-window splitw run-shell run"
	c.Dir = c.Chdir(cmp.Or(c.Value("-c"), "."))
	switch {
	case verb == "kill-server":
		c.stopServices(call.Tmux, server+":")
	case list.Has("kill-session kill-window kill-pane killw killp", verb) && !c.Has("-a -C"):
		c.stopServices(call.Tmux, server+":"+c.Value("-t"))
	case list.Has(runsCommand, verb) && len(c.operands) > 1:
		runsOperands(c)
	case list.Has(runsCommand, verb):
		runsText(c)
	case list.Has("send-keys send", verb) && list.Has("Enter C-m", list.Last(c.operands)):
		// The keys are typed into a pane, whose folder is not known.
		c.Dir = unknown
		c.runInShell(strings.Join(c.operands[:len(c.operands)-1], ""))
	}
}

// screen follows the command of a new session, or records the end of the session that -X quits.
func screen(c *cmd) {
	switch {
	case !c.Has("-X"):
		runsDetached(c)
	case list.Has("quit kill", list.First(c.operands)):
		c.stopServices(call.Screen, c.Value("-S"))
	}
}
