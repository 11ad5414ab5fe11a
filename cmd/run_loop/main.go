// Command run_loop gets a task done by a worker agent, and holds the marker that arms the delegation guard.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/child"
	"loopguard/internal/host"
	"loopguard/internal/loop"
	"loopguard/internal/marker"
	"loopguard/internal/observe"
	"loopguard/internal/workspace"
)

const program = "run_loop"

var commands = []ui.Command{
	{Name: "status", Args: "[ID] [--json]", Run: status, Summary: "show where a run stands; without ID, the latest"},
	{Name: "wait", Args: "[ID] [--timeout DURATION] [--json]", Run: wait, Summary: "wait for a run to end; exit 124 if the timeout comes first"},
	{Name: "log", Args: "[ID] [--json]", Run: showLog, Summary: "show a run's steps and what they printed"},
	{Name: "list", Args: "[--json]", Run: list, Summary: "list this workspace's runs"},
	{Name: "say", Args: "TEXT", Run: say, Summary: "add a note to the next worker and reviewer prompts"},
	{Name: "stop", Args: "[ID] [--json]", Run: stop, Summary: "stop a run, so that it can be resumed"},
	{Name: "diff", Args: "[ID] [--round N] [--json]", Run: diff, Summary: "show what a run, or one round, changed"},
	{Name: "undo", Args: "[ID] [--round N]", Run: undo, Summary: "take that back, unless a file has been edited since"},
	{Name: "completion", Args: "bash|zsh|fish", Summary: "print a shell's completion script"},
	{Name: "version", Args: "[--json]", Run: ui.Version, Summary: "name the commit that this was built from"},
}

const usage = `usage: run_loop --task TEXT | --task-file FILE|- | --resume [ID]  [OPTION]...

run_loop has a worker agent do a task, runs the verification itself, and has the
change reviewed, in rounds. Meanwhile loopguard keeps other agents from editing.

  --worker A            default: the agent that called run_loop, else the first on PATH
  --reviewer A|none     may be repeated; default: the worker's agent, fresh and read-only
  --plan, --planner A   write a plan first
  --verify CMD|none     default: detected from the project
  --max-rounds 5
  --timeout 30m         for each step
  --max-time 8h         for the whole run
  --max-cost USD        counts the agents that report a cost
  --detach              go on in the background
  --json                print the result as one object

A is claude, codex, gemini, copilot, qwen, opencode or antigravity, with or without
:MODEL; a name under [agents] in the config; or a shell command that reads stdin.

  -- COMMAND...
      hold the marker around another loop runner, as its worker
`

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	if status, isKeeper := child.Keep(); isKeeper || observe.Serve() {
		return status
	}
	return ui.Report(program, withExitCode(dispatch(ui.SpellOut(args))))
}

func dispatch(args []string) error {
	switch {
	case len(args) == 0 || strings.HasPrefix(args[0], "-") && args[0] != "--":
		return start(ui.NewFlags(usage+ui.Listing(commands)), args)
	case args[0] == "--":
		return wrap(args[1:])
	case args[0] == "help":
		fmt.Print(usage + ui.Listing(commands))
		return nil
	case args[0] == "completion":
		agents := ui.FlagValues{Flags: []string{"--worker", "--planner", "--reviewer"}, Values: host.AgentNames()}
		return ui.Completion{Program: program, Usage: usage, Commands: commands, Values: []ui.FlagValues{agents}}.Print(args[1:])
	case args[0] == detachedArg:
		return runDetached()
	}
	command, ok := ui.Find(commands, args[0])
	if !ok {
		return ui.Usage(fmt.Errorf("unknown command %q", args[0]), `a task goes after --task; run_loop help lists the commands`)
	}
	return command.Call(program, args[1:])
}

func wrap(argv []string) error {
	const hint = "give a program and its arguments after --"
	if len(argv) == 0 {
		return ui.Usage(errors.New("there is no command to run"), hint)
	}
	if _, err := exec.LookPath(argv[0]); err != nil {
		return ui.Usage(err, hint)
	}
	_, root, err := here()
	if err != nil {
		return err
	}
	c := ui.Config(program, root)
	exit, stopped, err := loop.Wrap(root, argv, &c)
	if err != nil {
		return err
	}
	if stopped != 0 {
		exit = ui.ExitSignal + int(stopped)
	}
	return ui.Exit(exit)
}

// here is the folder that run_loop was started in, and its workspace.
func here() (dir, root string, err error) {
	if dir, err = os.Getwd(); err != nil {
		return "", "", ui.Usage(err, "cd into the project first")
	}
	dir = workspace.Resolve(dir)
	return dir, workspace.Root(dir), nil
}

// runsRoot is the workspace whose runs are meant: that of a live loop above, as
// from a submodule, or outside git the nearest folder that has had a run.
func runsRoot() (string, error) {
	_, root, err := here()
	if m, live := marker.Over(root); err == nil && live {
		return m.Root, nil
	}
	for dir := range workspace.Upward(root) {
		if marker.ReadLatest(dir).ID != "" || workspace.Exists(filepath.Join(dir, ".git")) {
			return dir, err
		}
	}
	return root, err
}
