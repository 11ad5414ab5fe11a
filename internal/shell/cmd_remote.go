package shell

import (
	"strings"

	"loopguard/internal/call"
)

const (
	sshValues  = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
	execValues = "-e -u -w --env --user --workdir --env-file --index"
	runValues  = execValues + " -h -v -p --hostname --volume --publish --name --network --entrypoint --platform --mount"
)

// remotes run a command on another machine or in a container. Nothing there can
// touch this workspace or this host, but it can still destroy something.
var remotes = []row{
	{name: "ssh", stop: true, values: sshValues, do: ssh},
	{name: "sshpass", stop: true, values: "-p -f", do: runsOperands},
	{name: "docker podman docker-compose", verbs: "exec", stop: true, values: composeValues + " " + execValues, do: runsInside},
	{name: "docker podman", verbs: "compose|container exec", stop: true, values: composeValues + " " + execValues, do: runsInside},
	{name: "docker podman docker-compose", verbs: "run", stop: true, values: composeValues + " " + runValues, do: runsInThrowaway},
	{name: "docker podman", verbs: "compose run", stop: true, values: composeValues + " " + runValues, do: runsInThrowaway},
	{name: "kubectl oc", verbs: "exec", values: kubeValues, do: func(c *cmd) { c.elsewhere(c.remote(unknown), c.afterDashes()) }},
	{name: "heroku", verbs: "run", stop: true, values: "-a --app", do: func(c *cmd) { c.a.newShell(c.remote(unknown), strings.Join(c.operands, " "), nil, c.stdin) }},
}

func (c *cmd) remote(dir string) *scope {
	sc := &scope{dir: dir, remote: true, inProject: c.sc.inProject, later: c.sc.later, command: c.sc.command}
	sc.set("HOME", call.RemoteHome)
	return sc
}

// elsewhere follows a remote command, whose output says nothing about this machine.
func (c *cmd) elsewhere(sc *scope, argv []string) {
	c.runIn(sc, argv)
	c.result = unknownResult
}

func ssh(c *cmd) {
	host := first(c.operands)
	// Options may follow the host too.
	c.args, c.operands = from(c.operands, 1), nil
	c.parse()
	argv := []string{"sh"}
	if len(c.operands) > 0 {
		argv = []string{"sh", "-c", strings.Join(c.operands, " ")}
	}
	// Another port of this machine usually leads into a virtual one.
	if inList("localhost 127.0.0.1 ::1", host[strings.LastIndex(host, "@")+1:]) && !c.has("-p -o -F -J") {
		c.dir = unknown
		c.run(argv...)
		return
	}
	c.elsewhere(c.remote(call.RemoteHome), argv)
}

func runsInside(c *cmd) { c.elsewhere(c.remote(unknown), from(c.operands, 1)) }

// runsInThrowaway is for a new container, whose own files do not matter.
func runsInThrowaway(c *cmd) {
	writes := len(c.a.Effects.Writes)
	runsInside(c)
	c.a.Effects.Writes = c.a.Effects.Writes[:writes]
}
