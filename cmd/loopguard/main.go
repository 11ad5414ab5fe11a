// Command loopguard is the hook that an agent host runs before each tool call.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/event/observe"
	"loopguard/internal/sys/child"
	"loopguard/internal/workspace"
)

const program = "loopguard"

const about = `loopguard is a hook for coding agents. It keeps an orchestrator from editing
files while a loop runs, keeps an agent from killing its own host, and holds
dangerous commands until a person approves them. It records each turn, and saves
what a call would destroy, so that you can take either back.`

func rootCommand() *cobra.Command {
	root := &cobra.Command{Use: program + " COMMAND", Long: about}
	root.AddCommand(
		installCommand(),
		uninstallCommand(),
		ui.JSONCommand("doctor", "find out whether the hook is really on, with a fix for each fault", doctor),
		ui.JSONCommand("validate [FILE]...", "check hook and config files, for CI", validate),
		explainCommand(),
		checkJobCommand(),
		ui.JSONCommand("status", "show the loop, the grants, the breakers and the newest saves", showStatus),
		ui.JSONCommand("pending", "list the commands that wait for your approval", listPending),
		approveCommand(),
		ui.Command("deny [ID]", "deny a pending command", deny),
		ui.Command("revoke KEY...", "take back a standing approval in this workspace", revoke),
		historyCommand(),
		diffCommand(),
		rewindCommand(),
		savesCommand(),
		restoreCommand(),
		logCommand(),
		ui.Command("pause [DURATION]", "lift the delegation guard in this workspace, for 15m by default", pauseGuard),
		ui.Command("unpause", "end a pause", unpauseGuard),
		restartsCommand(),
		hookCommand(),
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
	// The hook never meets cobra, which would take time, and would make a bad flag an error that blocks the call.
	if isHook(args) {
		return runHook(args)
	}
	if len(args) > 0 && args[0] == "explain" {
		args = endOwnFlags(args)
	}
	return ui.Report(program, ui.Execute(rootCommand(), args))
}

// here returns the root of the workspace that holds the current folder.
func here() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", ui.Failed(err, "cd into the project first")
	}
	return workspace.Root(dir), nil
}

// workingFolder returns the current folder. Call here first: it reports a failed Getwd.
func workingFolder() string {
	dir, _ := os.Getwd()
	return workspace.Spelling(workspace.Resolve(dir))
}
