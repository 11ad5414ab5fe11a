// Command run_loop gets a task done by a worker agent, and holds the marker that arms the delegation guard.
package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/agent"
	"loopguard/internal/event/observe"
	"loopguard/internal/loop"
	"loopguard/internal/loop/swap"
	"loopguard/internal/sys/child"
	"loopguard/internal/workspace/runs"
)

const program = "run_loop"

const about = `run_loop has a worker agent do a task, runs the verification itself, and has the
change reviewed, in rounds. Meanwhile loopguard keeps other agents from editing.

An AGENT is a name under [agents] in the config, a shell command that reads stdin,
or one of these, with or without :MODEL:
`

const examples = `  run_loop --task "Fix the login test" --verify "make test"
  run_loop -- COMMAND...    hold the marker around another loop runner, as its worker`

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     program + " --task TEXT | --task-file FILE|- | --tasks FILE | --resume [ID] [OPTION]...",
		Long:    about + strings.Join(agent.Names(), ", ") + ".",
		Example: examples,
		Args:    cobra.ArbitraryArgs, // --resume takes an ID; defineRunFlags refuses any other operand
	}
	defineRunFlags(root)
	root.AddCommand(
		itemCommand("status [ID]", "show where a run stands; without ID, the latest", showStatus),
		waitCommand(),
		logCommand(),
		listCommand(),
		sayCommand(),
		addCommand(),
		itemCommand("drop [ID]", "take a task out of a backlog, and verify the later commits again", drop),
		itemCommand("accept [ID]", "accept changed checks, or that nothing had to change, and finish the run", accept),
		itemCommand("stop [ID]", "stop a run, so that it can be resumed", stop),
		diffCommand(),
		reportCommand(),
		undoCommand(),
		pruneCommand(),
	)
	return root
}

func main() { os.Exit(run(os.Args[1:])) }

// run carries out a command line, and returns the exit status.
func run(args []string) int {
	// The program also starts itself, as the keeper of a child process or to run the observers.
	status, isKeeper := child.Keep()
	if isKeeper || observe.Serve() {
		return status
	}
	if len(args) == 4 && args[0] == swap.KeeperArg {
		return ui.Report(program, swap.Keep(args[1], runs.Home(args[2]), args[3]))
	}
	recoverSwaps()
	return ui.Report(program, withExitCode(dispatch(args)))
}

// recoverSwaps puts the worker's tree back if a run here was killed, with its keepers, while its checks were swapped.
// A failure is only shown: the commands that would change the tree try again, and refuse to go on.
func recoverSwaps() {
	root, err := runsRoot()
	if err != nil {
		return // The command says what is wrong, if it needs a workspace.
	}
	notices, err := swap.RecoverWorkspace(root)
	for _, notice := range notices {
		warn(notice)
	}
	if err != nil {
		warn(err.Error())
	}
}

// dispatch picks out the command lines that hold text which cobra must not parse, and leaves the rest to cobra.
func dispatch(args []string) error {
	switch {
	case len(args) == 0:
	case args[0] == "--":
		return wrap(args[1:])
	case args[0] == detachedArg:
		return runDetached()
	case args[0] == "say", args[0] == "add":
		args = append([]string{args[0]}, separateNote(args[1:])...)
	}
	return ui.Execute(rootCommand(), args)
}

// wrap carries out "run_loop -- COMMAND": it holds the marker around another loop runner, and exits as that does.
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

func warn(line string) { ui.Warn(program, line) }
