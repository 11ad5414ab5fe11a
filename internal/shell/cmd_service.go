package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
)

const (
	systemctlValues = "-s -p -t -n -o --signal --property --type --kill-whom --kill-who --job-mode --lines --output -H -M --host --machine"
	notThisMachine  = "-H --host --dry-run --root"
	hermesValues    = "-p --profile"
	dockerValues    = "-H -c -l -t -s --host --context --config --log-level --time --timeout --signal"
)

// serviceManagers stop and restart services, sessions and the machine.
var serviceManagers = []row{
	{name: "systemctl", verbs: "stop|restart|try-restart|reload-or-restart|try-reload-or-restart|condrestart|force-reload|kill|freeze|start",
		values: systemctlValues, unless: notThisMachine, do: systemctl},
	{name: "systemctl", verbs: "disable|mask", values: systemctlValues, when: "--now", unless: notThisMachine, do: systemctl},
	{name: "systemctl", verbs: "reboot|poweroff|halt|kexec|soft-reboot|suspend|hibernate|hybrid-sleep|rescue|emergency|isolate",
		values: systemctlValues, unless: notThisMachine + " -M --machine --user", do: stopsMachine},
	{name: "systemctl", verbs: "exit", when: "--user", do: func(c *cmd) { c.stop(call.SystemdUser, "*") }},
	{name: "systemctl", verbs: "show", values: systemctlValues, unless: notThisMachine, do: mainPID},
	{name: "service invoke-rc.d rc-service", verbs: "* stop|restart|force-reload|try-restart|condrestart", do: func(c *cmd) { c.stop(call.Systemd, first(c.args)) }},
	{name: "loginctl", verbs: "terminate-user|kill-user", values: systemctlValues, do: func(c *cmd) { c.signal(call.Processes{Users: append(c.operands, "")}) }},
	{name: "loginctl", verbs: "terminate-session|kill-session", values: systemctlValues, do: func(c *cmd) { c.stop(call.Login, c.operands...) }},
	{name: "launchctl", verbs: "stop|restart|kickstart|unload|remove|bootout|disable", values: "-S -D", do: launchctl},
	{name: "launchctl", verbs: "kill *", do: launchctl},
	{name: "launchctl", verbs: "reboot", do: stopsMachine},
	{name: "brew", verbs: "services stop|restart|kill", do: brewServices},
	{name: "pm2", verbs: "stop|restart|reload|delete|del", do: func(c *cmd) { c.stopOrAll(call.PM2) }},
	{name: "pm2", verbs: "kill|update", do: func(c *cmd) { c.stop(call.PM2, "*") }},
	{name: "supervisorctl", verbs: "stop|restart", values: "-c -u -p", unless: "-s --serverurl", do: func(c *cmd) { c.stopOrAll(call.Supervisor) }},
	{name: "supervisorctl", verbs: "shutdown|reload", values: "-c -u -p", unless: "-s --serverurl", do: func(c *cmd) { c.stop(call.Supervisor, "*") }},
	{name: "docker podman", verbs: "stop|restart|kill|rm|pause", values: dockerValues, unless: "-H --host", do: func(c *cmd) { c.stop(call.Container, c.operands...) }},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "gateway stop|restart|uninstall", values: hermesValues, unless: "-h", do: hermesGateway},
	{name: "hermes hermes_cli.main hermes_cli", anywhere: true, verbs: "gateway", values: hermesValues, when: "--replace", do: hermesGateway},
	{name: "reboot poweroff halt", unless: "-w --wtmp-only", do: stopsMachine},
	{name: "shutdown", unless: "-c -k --show", do: stopsMachine},
	{name: "init telinit", verbs: "0|1|6", do: stopsMachine},
}

func (a *Analyser) operateOn(sc *scope, s call.Service) {
	if s.Later = sc.later; !sc.remote && known(s.Name) && a.spend(len(s.Name)) {
		a.Effects.Services = append(a.Effects.Services, s)
	}
}

func (c *cmd) stop(manager call.Manager, names ...string) {
	for _, name := range names {
		c.a.operateOn(c.sc, call.Service{Manager: manager, Name: name, Starts: c.verb == "start"})
	}
}

func (c *cmd) stopOrAll(manager call.Manager) {
	if slices.Contains(c.operands, "all") {
		c.operands = []string{"*"}
	}
	c.stop(manager, c.operands...)
}

func stopsMachine(c *cmd) { c.a.operateOn(c.sc, call.Service{Manager: call.Machine}) }

func (c *cmd) systemd() call.Manager {
	if slices.ContainsFunc(c.args, func(arg string) bool { return strings.EqualFold(arg, "--user") }) {
		return call.SystemdUser
	}
	return call.Systemd
}

func systemctl(c *cmd) {
	// "-M user@" is a user's manager on this machine; any other value is a container.
	if machine := c.value("-M --machine"); machine != "" && !strings.HasSuffix(machine, "@") && !strings.HasSuffix(machine, ".host") {
		return
	}
	if ends(c.value("-s --signal")) {
		c.stop(c.systemd(), slices.DeleteFunc(c.operands, func(name string) bool { return name == "" })...)
	}
	if c.verb == "start" && inList("reboot.target poweroff.target halt.target", first(c.operands)) {
		stopsMachine(c)
	}
}

func mainPID(c *cmd) {
	if c.value("-p --property") == "MainPID" && len(c.operands) == 1 {
		c.out = printed(c.a.tag(origin{service: &call.Service{Manager: c.systemd(), Name: c.operands[0]}}))
	}
}

// launchctl takes a label, a plist, or a target such as gui/501/LABEL.
func launchctl(c *cmd) {
	for _, target := range c.operands {
		label := strings.TrimSuffix(strings.ToLower(path.Base(target)), ".plist")
		isDomain := target == "system" || strings.Count(target, "/") == 1 && inList("gui user login", path.Dir(target))
		switch {
		case !isDomain:
			c.stop(call.Launchd, label)
		case c.verb == "bootout" && len(c.operands) == 1:
			c.stop(call.Launchd, "*")
		}
	}
}

func brewServices(c *cmd) {
	if c.has("--all") {
		c.operands = []string{"*"}
	}
	for _, formula := range c.operands {
		c.stop(call.Launchd, "homebrew.mxcl."+formula)
	}
}

func hermesGateway(c *cmd) {
	if c.has("--all") {
		c.stop(call.Hermes, "*")
	} else {
		c.stop(call.Hermes, c.value(hermesValues))
	}
}

// tmux names a server by its socket and, after a colon, a session or pane that is killed alone.
func tmux(c *cmd) {
	server := path.Base(cmp.Or(c.value("-L -S"), "."))
	for rest := c.operands; len(rest) > 0; {
		argv := until(rest, ";")
		rest = from(rest, len(argv)+1)
		sub := *c
		sub.args, sub.options, sub.operands = from(argv, 1), nil, nil
		sub.row = &row{stop: true, values: "-t -s -n -x -y -e -F -c"}
		sub.parse()
		sub.tmuxCommand(first(argv), strings.TrimPrefix(server, "."))
	}
}

func (c *cmd) tmuxCommand(verb, server string) {
	const runsCommand = "new new-session new-window neww split-window splitw run-shell run"
	c.dir = chdir(c.dir, cmp.Or(c.value("-c"), "."))
	switch {
	case verb == "kill-server":
		c.stop(call.Tmux, server+":")
	case inList("kill-session kill-window kill-pane killw killp", verb) && !c.has("-a -C"):
		c.stop(call.Tmux, server+":"+c.value("-t"))
	case inList(runsCommand, verb) && len(c.operands) > 1:
		runsOperands(c)
	case inList(runsCommand, verb):
		runsText(c)
	case inList("send-keys send", verb) && inList("Enter C-m", last(c.operands)):
		c.dir = unknown // wherever that pane is
		c.shell(strings.Join(c.operands[:len(c.operands)-1], ""))
	}
}

func screen(c *cmd) {
	switch {
	case !c.has("-X"):
		runsOperands(c)
	case inList("quit kill", first(c.operands)):
		c.stop(call.Screen, c.value("-S"))
	}
}
