// The hook lives for milliseconds. It need not watch for a change in its CPU quota, or name its memory for a debugger.
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command loopguard is the hook that an agent host runs before each tool call.
package main

import (
	"fmt"
	"os"
	"strings"

	"loopguard/cmd/internal/ui"
	_ "loopguard/internal/bigstack" // for a quicker start
	"loopguard/internal/child"
	"loopguard/internal/host"
	"loopguard/internal/observe"
	"loopguard/internal/workspace"
)

var commands = []ui.Command{
	{Name: "install", Args: installArgs, Run: install,
		Summary: "add the hook and the skill to each host found, in this project or with --user for all"},
	{Name: "uninstall", Args: installArgs, Run: uninstall,
		Summary: "take them out again"},
	{Name: "doctor", Args: "[--json]", Run: doctor,
		Summary: "find out whether the hook is really on, with a fix for each fault"},
	{Name: "validate", Args: "[FILE] [--json]", Run: validate,
		Summary: "check hook and config files, for CI"},
	{Name: "explain", Args: "[--in-loop] [--json] COMMAND", Run: explain,
		Summary: "show a shell command's effects, verdict and rule, without running it"},
	{Name: "check-job", Args: "[--prompt TEXT] [--script FILE]", Run: checkJob,
		Summary: "for schedulers: exit 1 if a job would stop the agent's host"},
	{Name: "status", Args: "[--json]", Run: status,
		Summary: "show the loop, the grants and the breakers"},
	{Name: "pending", Args: "[--json]", Run: pending,
		Summary: "list the commands that wait for your approval"},
	{Name: "approve", Args: "[ID] [--session|--always]", Run: approve,
		Summary: "approve one: once, for its conversation, or always in its workspace"},
	{Name: "deny", Args: "[ID]", Run: deny,
		Summary: "deny one"},
	{Name: "revoke", Args: "KEY...", Run: revoke,
		Summary: "take back a standing approval in this workspace"},
	{Name: "log", Args: "[-n COUNT] [--json]", Run: showLog,
		Summary: "show what was blocked, asked or left unchecked"},
	{Name: "pause", Args: "[DURATION]", Run: pauseGuard,
		Summary: "lift the delegation guard in this workspace, for 15m by default"},
	{Name: "unpause", Run: unpauseGuard,
		Summary: "end a pause"},
	{Name: "restarts", Args: "record|status|clear [--name N] [--max 3] [--window 60s] [--json]", Run: restartBreaker,
		Summary: "for supervisors: count boots, and exit 4 when there are too many"},
	{Name: "hook", Args: "[--host NAME]",
		Summary: "judge one tool call from stdin; hosts run this"},
	{Name: "completion", Args: "bash|zsh|fish", Summary: "print a shell's completion script"},
	{Name: "version", Args: "[--json]", Run: ui.Version,
		Summary: "name the commit that this was built from"},
}

const about = `loopguard is a hook for coding agents. It keeps an orchestrator from editing
files while a loop runs, keeps an agent from killing its own host, and holds
dangerous commands until a person approves them.`

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	if status, isKeeper := child.Keep(); isKeeper || observe.Serve() {
		return status
	}
	if isHook(args) {
		return runHook(args)
	}
	return ui.Report("loopguard", dispatch(args))
}

func dispatch(args []string) error {
	args = ui.SpellOut(args)
	if len(args) == 0 || args[0] == "help" {
		fmt.Printf("%s\n\nusage: loopguard COMMAND\n\n%s", about, ui.Listing(commands))
		return nil
	}
	if args[0] == "completion" {
		hosts := ui.FlagValues{Flags: []string{"--host"}, Values: host.Names()}
		return ui.Completion{Program: "loopguard", Commands: commands, Values: []ui.FlagValues{hosts}}.Print(args[1:])
	}
	command, ok := ui.Find(commands, args[0])
	if !ok {
		return ui.Usage(fmt.Errorf("unknown command %q", args[0]), "loopguard help lists the commands")
	}
	return command.Call("loopguard", args[1:])
}

// isHook also takes a bare loopguard, with or without flags, when a program is feeding it.
func isHook(args []string) bool {
	args = ui.SpellOut(args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return args[0] == "hook"
	}
	return !ui.IsTerminal(os.Stdin)
}

// here is the workspace that the user is in.
func here() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", ui.Failed(err, "cd into the project first")
	}
	return workspace.Root(dir), nil
}
