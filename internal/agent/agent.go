// Package agent runs a host headless: it turns an agent's name into a command line, and the agent's output into
// activities and an answer.
//
// A caller gets an Agent from Resolve, asks Access what a worker may run, starts the process that Job describes, and
// sends its output to the Listener from Listen. What differs between hosts is in a driver, one to a file. A driver
// fills in a launch to start its host, and reads the host's events into a stream.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/hint"
)

// Agent is a built-in agent, or a shell command that stands for one.
type Agent struct {
	Spec    string // as the user gave it
	builtin *driver
	model   string
	args    []string // the user's extra arguments for a worker
	command string
}

// Task is what an agent is started for.
type Task struct {
	Prompt   string
	Dir      string
	Origin   string // the user's workspace, if Dir is in a task's checkout of it
	MayWrite bool
	Access   Access  // of a writer
	Verify   string  // the command that a writer is asked to try its work with, or ""
	Budget   float64 // the dollars that it may spend, or 0 for no limit
	Scratch  string  // a folder for any file that the command line needs
	Readable string  // a folder with files that the prompt names, or ""
}

// SpecError means that what the user gave names no agent that can be run here.
type SpecError struct{ problem string }

func (e *SpecError) Error() string { return e.problem }

func badSpec(problem, fix string) error { return hint.Add(&SpecError{problem}, fix) }

// Resolve finds the agent that spec names: NAME, NAME:MODEL, an entry under [agents], or a shell command.
func Resolve(spec string, c *config.Config) (Agent, error) {
	spec = strings.TrimSpace(spec)
	a := Agent{Spec: spec}
	name, isWord := config.AgentName(spec)
	_, model, _ := strings.Cut(spec, ":")
	entry, builtin := c.Agents[name], driverNamed(name)
	switch {
	case isWord && entry.Command != "" && model != "":
		return a, badSpec("the agent "+name+" is a command, so it takes no :MODEL", "put the model in its command")
	case isWord && entry.Command != "":
		a.command, a.args = entry.Command, entry.Args
	case isWord && builtin != nil && strings.HasPrefix(model, "-"):
		return a, badSpec(fmt.Sprintf("%q is not a model's name", model), "write it as "+name+":MODEL")
	case isWord && builtin != nil:
		a.builtin, a.model, a.args = builtin, model, entry.Args
		if program := builtin.CLI; !child.OnPath(program) {
			return a, badSpec("no such agent here: "+program+" is not on PATH", "install it, or "+chooseAnAgent())
		}
	case isWord && !child.OnPath(spec):
		const problem = "no such agent: %q is not a known agent, an entry under [agents] or a program"
		return a, badSpec(fmt.Sprintf(problem, spec), chooseAnAgent())
	default:
		a.command = spec
	}
	return a, nil
}

func chooseAnAgent() string {
	return "name one of " + strings.Join(Names(), ", ") + `, or give a shell command such as "sh work.sh"`
}

// Default names the agent to use when the user has named none: the one whose shell started this process, or else the
// first on PATH.
func Default() (string, error) {
	installed := slices.DeleteFunc(slices.Clone(drivers), func(d *driver) bool { return !child.OnPath(d.CLI) })
	if len(installed) == 0 {
		return "", badSpec("no such agent: none of "+strings.Join(Names(), ", ")+" is on PATH",
			`install one, or give --worker a shell command such as "sh work.sh"`)
	}
	// Search backwards, because a host that is built on another sets that one's variables too.
	for _, d := range slices.Backward(installed) {
		if slices.ContainsFunc(d.envSigns, func(name string) bool { return os.Getenv(name) != "" }) {
			return d.Name, nil
		}
	}
	return installed[0].Name, nil
}

// IsBuiltin reports whether the agent is a host that has a driver, and not a shell command. Only such an agent can be
// started read-only.
func (a Agent) IsBuiltin() bool { return a.builtin != nil }

// ReportsCost reports whether the agent says what a step cost in money.
func (a Agent) ReportsCost() bool { return a.builtin != nil && a.builtin.reportsCost }

// TakesFolder reports whether the agent can be given a Task's Readable folder wherever that lies. Any other agent may
// be able to read only its workspace.
func (a Agent) TakesFolder() bool { return a.builtin != nil && a.builtin.folderFlag != "" }

// Job returns the process that carries out the task. The prompt is on its stdin, and never reaches a shell.
func (a Agent) Job(t Task) (child.Job, error) {
	job := child.Job{Dir: t.Dir, Stdin: strings.NewReader(t.Prompt)}
	if a.builtin == nil {
		job.Argv = child.Shell(a.command, a.args...)
		return job, nil
	}
	// The child is a session of its own, not a part of the one that started the loop.
	job.Unset = slices.Concat(a.builtin.envSigns, host.ProjectVariables(), []string{host.TraceVariable})
	l := launch{
		driver: a.builtin,
		Site:   host.Site{Host: a.builtin.Host, Dir: t.Dir},
		prompt: t.Prompt, model: a.model, budget: t.Budget, origin: t.Origin,
		scratch: t.Scratch, readable: t.Readable, privateDir: a.privateDir(t),
		mayWrite: t.MayWrite, hasShell: t.Access.Shell, commands: t.Access.Commands, userArgs: a.args,
		verify: t.Verify,
	}
	if t.MayWrite && t.Access.Guarded {
		l.binary = findHook()
		if l.binary == "" {
			return job, hint.Add(errors.New("loopguard has gone, so the worker would be unguarded"), "install it again")
		}
	}
	if err := clearPrivate(l.privateDir); err != nil {
		return job, err
	}
	var err error
	job.Argv, job.Env, err = l.commandLine()
	return job, err
}

// Fix tells a person what to do about a class of failure that waiting cannot mend. For other classes it returns "".
func (a Agent) Fix(c FailureClass) string {
	var d driver
	if a.builtin != nil {
		d = *a.builtin
	}
	switch c {
	case Login:
		return cmp.Or(d.loginFix, "log in to "+a.Spec)
	case Account:
		return cmp.Or(d.accountFix, "add credit to the account that "+a.Spec+" uses")
	case Trust:
		return cmp.Or(d.trustFix, "start "+a.Spec+" in this folder once, and choose to trust it")
	}
	return ""
}

// FixForRefusal tells a person what to do about a refusal that no setting can lift. For any other it returns "".
func (a Agent) FixForRefusal(reason string) string {
	if a.builtin == nil || a.builtin.firmRefusal == "" || !strings.Contains(reason, a.builtin.firmRefusal) {
		return ""
	}
	return a.builtin.firmRefusalFix
}
