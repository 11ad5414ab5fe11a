package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	sshValues  = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
	execValues = "-e -u -w --env --user --workdir --env-file --index"
	runValues  = execValues + " -h -v -p --hostname --volume --publish --name --network --entrypoint --platform --mount"
)

// remotes are the programs that run a command on another machine or in a container. Such a command cannot touch
// this workspace or this host, but it can still destroy something.
var remotes = []row{
	{name: "ssh", stop: true, values: sshValues, do: ssh},
	{name: "sshpass", stop: true, values: "-p -f", do: runsOperands},
	{name: "docker podman docker-compose", verbs: "exec", stop: true, values: composeValues + " " + execValues,
		do: runsInContainer},
	{name: "docker podman", verbs: "compose|container exec", stop: true, values: composeValues + " " + execValues,
		do: runsInContainer},
	{name: "docker podman docker-compose", verbs: "run", stop: true, values: composeValues + " " + runValues,
		do: runsInNewContainer},
	{name: "docker podman", verbs: "compose run", stop: true, values: composeValues + " " + runValues,
		do: runsInNewContainer},
	{name: "kubectl oc", verbs: "exec", values: kubeValues, do: func(c *cmd) { c.runRemote(unknown, c.afterDashes()) }},
	{name: "heroku", verbs: "run", stop: true, values: "-a --app", do: runsRemoteText},
	{name: "railway", verbs: "ssh", stop: true, values: "-s -e -p --service --environment", do: runsRemoteText},
	{name: "fly flyctl vagrant", verbs: "ssh", values: "-C -c --command", do: runsRemoteOption},
	{name: "gcloud aws", verbs: "compute|ecs ssh|execute-command", values: awsValues + " --command",
		do: runsRemoteOption},
	{name: "kamal", verbs: "app exec", values: "-d --destination", do: runsRemoteText},
	{name: "sail ddev lando", stop: true, do: runsInProjectContainer},
}

// runRemote follows a command in dir on another machine, with none of this shell's variables. Its output is
// unknown, since its paths and pids mean nothing here.
func (c *cmd) runRemote(dir string, argv []string) {
	c.Dir = dir
	c.Remote = true
	// The words that are no part of the command say where it is sent: a host, a container, a namespace or an app.
	command := strings.Fields(strings.Join(argv, " "))
	namesPlace := func(word string) bool {
		return !strings.Contains(word, " ") && c.namesLiveServer(word) && !slices.Contains(command, word)
	}
	c.Live = c.Live || c.By != nil && slices.ContainsFunc(c.By.Words, namesPlace)
	c.Shell = c.Posix.With("HOME", call.RemoteHome)
	c.run(argv...)
	c.Result = UnknownResult()
}

func runsRemoteText(c *cmd) {
	c.runRemote(unknown, []string{"sh", "-c", strings.Join(c.operands, " ")})
}

func runsRemoteOption(c *cmd) {
	c.runRemote(unknown, []string{"sh", "-c", c.Value("-C -c --command")})
}

// runsInProjectContainer follows commands such as "sail artisan migrate" and "ddev exec wp db reset".
func runsInProjectContainer(c *cmd) {
	if list.First(c.operands) == "exec" {
		runsInContainer(c)
	} else {
		c.runRemote(unknown, c.operands)
	}
}

// ssh follows the command after the host, or else stdin. A command that is sent to localhost is followed as a local
// one.
func ssh(c *cmd) {
	host := list.Last(strings.Split(list.First(c.operands), "@"))
	// Options may follow the host too.
	c.args, c.operands = list.From(c.operands, 1), nil
	c.parse()
	argv := []string{"sh"}
	if len(c.operands) > 0 {
		argv = []string{"sh", "-c", strings.Join(c.operands, " ")}
	}
	// Another port of this machine usually leads into a virtual machine, and -o, -F or -J may redirect the
	// connection.
	if list.Has("localhost 127.0.0.1 ::1", host) && !c.Has("-p -o -F -J") {
		c.Dir = unknown
		c.run(argv...)
		return
	}
	c.runRemote(call.RemoteHome, argv)
}

// runsInContainer follows the command after the first operand, which names the container.
func runsInContainer(c *cmd) { c.runRemote(unknown, list.From(c.operands, 1)) }

// runsInNewContainer follows a command in a new container. Its dangers count, but its writes do not, since the
// container's files are no one's work.
func runsInNewContainer(c *cmd) {
	writes := len(c.Effects.Writes)
	runsInContainer(c)
	c.Effects.Writes = c.Effects.Writes[:writes]
}
