// Package agent turns an agent's name into the command line that runs it
// headless, and reads its answer.
package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/child"
	"loopguard/internal/config"
	"loopguard/internal/store"
	"loopguard/internal/sys/hint"
)

// Agent is a built-in agent, or a shell command that stands for one.
type Agent struct {
	Spec    string // as the user gave it
	builtin *builtin
	model   string
	args    []string // the user's extra arguments for a worker
	command string
}

// Task is what an agent is started for.
type Task struct {
	Prompt   string
	Dir      string
	MayWrite bool
	Verify   string // the command that a writer may run
	Scratch  string // a folder for any file that the command line needs
}

// SpecError means that what the user gave names no agent that can be run here.
type SpecError struct{ problem string }

func (e *SpecError) Error() string { return e.problem }

func badSpec(problem, fix string) error { return hint.Add(&SpecError{problem}, fix) }

// Resolve finds the agent that spec names: NAME, NAME:MODEL, an entry under [agents], or a shell command.
func Resolve(spec string, c *config.Config) (Agent, error) {
	spec = strings.TrimSpace(spec)
	a := Agent{Spec: spec}
	name, model, _ := strings.Cut(spec, ":")
	isWord := !strings.ContainsAny(spec, " \t\n<>|&;$`")
	entry := c.Agents[name]
	switch b := named(name); {
	case isWord && entry.Command != "" && model != "":
		return a, badSpec(fmt.Sprintf("the agent %s is a command, so it takes no :MODEL", name), "put the model in its command")
	case isWord && entry.Command != "":
		a.command, a.args = entry.Command, entry.Args
	case isWord && b != nil && strings.HasPrefix(model, "-"):
		return a, badSpec(fmt.Sprintf("%q is not a model's name", model), "write it as "+name+":MODEL")
	case isWord && b != nil:
		a.builtin, a.model, a.args = b, model, entry.Args
		if !onPath(b.program) {
			return a, badSpec(fmt.Sprintf("no such agent here: %s is not on PATH", b.program), "install it, or "+choices())
		}
	case isWord && !onPath(spec):
		return a, badSpec(fmt.Sprintf("no such agent: %q is not a known agent, an entry under [agents] or a program", spec), choices())
	default:
		a.command = spec
	}
	return a, nil
}

func choices() string {
	return "name one of " + strings.Join(config.BuiltinAgents, ", ") + `, or give a shell command such as "sh work.sh"`
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Default is the agent whose shell we were started from, else the first one on PATH.
func Default() (string, error) {
	installed := slices.DeleteFunc(slices.Clone(builtins), func(b builtin) bool { return !onPath(b.program) })
	if len(installed) == 0 {
		return "", badSpec(fmt.Sprintf("no such agent: none of %s is on PATH", strings.Join(config.BuiltinAgents, ", ")),
			`install one, or give --worker a shell command such as "sh work.sh"`)
	}
	// Backwards, since hosts that copy another also copy its variables.
	for _, b := range slices.Backward(installed) {
		if slices.ContainsFunc(b.signs, func(name string) bool { return os.Getenv(name) != "" }) {
			return b.name, nil
		}
	}
	return installed[0].name, nil
}

// IsBuiltin reports whether the agent can be started read-only.
func (a Agent) IsBuiltin() bool { return a.builtin != nil }

// ReportsCost reports whether the agent says what a step cost in money.
func (a Agent) ReportsCost() bool { return a.builtin != nil && a.builtin.reportsCost }

// Job is the process that carries out the task. The prompt is on its stdin, and never reaches a shell.
func (a Agent) Job(t Task) (child.Job, error) {
	job := child.Job{Dir: t.Dir, Stdin: strings.NewReader(t.Prompt)}
	if a.builtin == nil {
		job.Argv = child.Shell(a.command)
		if len(a.args) > 0 {
			job.Argv = slices.Concat(child.Shell(a.command+` "$@"`), []string{"sh"}, a.args)
		}
		return job, nil
	}
	b := a.builtin
	job.Argv = slices.Concat([]string{b.program}, b.always)
	// The child is a session of its own, not a part of the one that started the loop.
	job.Unset = slices.Concat(b.signs, []string{"CLAUDE_PROJECT_DIR"})
	if a.model != "" {
		job.Argv = append(job.Argv, "--model", a.model)
	}
	if t.MayWrite {
		job.Argv = append(job.Argv, b.writer...)
		for _, command := range simpleCommands(t.Verify) {
			job.Argv = append(job.Argv, b.allow(command)...)
		}
		job.Argv = append(job.Argv, a.args...)
	} else {
		job.Argv, job.Env = append(job.Argv, b.reader...), b.readerEnv
	}
	if !t.MayWrite && b.policy != "" {
		file := filepath.Join(t.Scratch, b.name+"-policy.toml")
		job.Argv = append(job.Argv, file)
		if err := store.WriteFile(file, []byte(b.policy), 0o644); err != nil {
			return job, err
		}
	}
	if b.last != nil {
		job.Argv = append(job.Argv, b.last(t)...)
	}
	return job, nil
}
