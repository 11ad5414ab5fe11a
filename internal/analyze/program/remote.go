package program

import (
	"strings"

	"loopguard/internal/analyze/list"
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
	{name: "docker podman docker-compose", verbs: "exec", stop: true, values: composeValues + " " + execValues,
		do: runsInside},
	{name: "docker podman", verbs: "compose|container exec", stop: true, values: composeValues + " " + execValues,
		do: runsInside},
	{name: "docker podman docker-compose", verbs: "run", stop: true, values: composeValues + " " + runValues,
		do: runsInThrowaway},
	{name: "docker podman", verbs: "compose run", stop: true, values: composeValues + " " + runValues,
		do: runsInThrowaway},
	{name: "kubectl oc", verbs: "exec", values: kubeValues, do: func(c *cmd) { c.elsewhere(unknown, c.afterDashes()) }},
	{name: "heroku", verbs: "run", stop: true, values: "-a --app", do: runsTextElsewhere},
	{name: "railway", verbs: "ssh", stop: true, values: "-s -e -p --service --environment", do: runsTextElsewhere},
	{name: "fly flyctl vagrant", verbs: "ssh", values: "-C -c --command", do: runsOptionElsewhere},
	{name: "gcloud aws", verbs: "compute|ecs ssh|execute-command", values: awsValues + " --command",
		do: runsOptionElsewhere},
	{name: "kamal", verbs: "app exec", values: "-d --destination", do: runsTextElsewhere},
	{name: "sail ddev lando", stop: true, do: runsInProjectContainer},
}

// elsewhere follows a remote command, whose output says nothing about this machine.
func (c *cmd) elsewhere(dir string, argv []string) {
	c.Dir = dir
	c.Remote = true
	c.Shell = c.Posix.With("HOME", call.RemoteHome)
	c.run(argv...)
	c.Result = UnknownResult()
}

func runsTextElsewhere(c *cmd) {
	c.elsewhere(unknown, []string{"sh", "-c", strings.Join(c.operands, " ")})
}

func runsOptionElsewhere(c *cmd) {
	c.elsewhere(unknown, []string{"sh", "-c", c.Value("-C -c --command")})
}

// runsInProjectContainer is "sail artisan migrate", or "ddev exec wp db reset".
func runsInProjectContainer(c *cmd) {
	if list.First(c.operands) == "exec" {
		runsInside(c)
	} else {
		c.elsewhere(unknown, c.operands)
	}
}

func ssh(c *cmd) {
	host := list.Last(strings.Split(list.First(c.operands), "@"))
	// Options may follow the host too.
	c.args, c.operands = list.From(c.operands, 1), nil
	c.parse()
	argv := []string{"sh"}
	if len(c.operands) > 0 {
		argv = []string{"sh", "-c", strings.Join(c.operands, " ")}
	}
	// Another port of this machine usually leads into a virtual one.
	if list.Has("localhost 127.0.0.1 ::1", host) && !c.Has("-p -o -F -J") {
		c.Dir = unknown
		c.run(argv...)
		return
	}
	c.elsewhere(call.RemoteHome, argv)
}

func runsInside(c *cmd) { c.elsewhere(unknown, list.From(c.operands, 1)) }

// runsInThrowaway is for a new container, whose own files do not matter.
func runsInThrowaway(c *cmd) {
	writes := len(c.Effects.Writes)
	runsInside(c)
	c.Effects.Writes = c.Effects.Writes[:writes]
}
