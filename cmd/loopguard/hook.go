package main

import (
	"cmp"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/hook"
	"loopguard/internal/host"
)

// workFlag is how the hook starts itself in the background, to take the checkpoints of the workspace that follows.
const workFlag = "--take-checkpoints"

// hookCommand exists only for help and completions. A real call goes to runHook before cobra sees it.
func hookCommand() *cobra.Command {
	cmd := ui.Command("hook", "judge one tool call from stdin; hosts run this", func([]string) error { return nil })
	cmd.Flags().String("host", "", "the `NAME` of the host that calls; default: known by its payload")
	cmd.Example = "hosts: " + strings.Join(host.Names(), " ")
	ui.Offer(cmd, host.Names(), "host")
	return cmd
}

// isHook reports whether the command line is a host's call. Besides "loopguard hook", that is a loopguard with no
// command whose stdin is not a terminal, unless it asks for help or for the version.
func isHook(args []string) bool {
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return args[0] == "hook"
	}
	if len(args) > 0 && slices.Contains([]string{"-h", "--help", "--version"}, args[0]) {
		return false
	}
	return !ui.IsTerminal(os.Stdin)
}

// runHook judges the tool call on stdin, and returns the exit status. No argument is ever an error here, because a host
// may read exit status 2 as a denial.
func runHook(args []string) int {
	// Only a person at a terminal gets help. A host must get a reply, whatever its hook line holds.
	if slices.Contains(args, "--help") && ui.IsTerminal(os.Stdin) {
		return run([]string{"help", "hook"})
	}
	if root := flagValue(args, workFlag); root != "" {
		return ui.Report(program, hook.Work(root))
	}
	// A host that has closed its end of stdout must still see exit status 0.
	signal.Ignore(syscall.SIGPIPE)
	process := hook.Process{Program: os.Args[0], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Exit: os.Exit}
	if self, err := os.Executable(); err == nil {
		process.Worker = []string{self, "hook", workFlag}
	}
	process.Trace = host.Trace(cmp.Or(flagValue(args, host.TraceFlag), os.Getenv(host.TraceVariable)))
	return hook.Run(process, flagValue(args, "--host"))
}

// flagValue picks one flag's value out of args and ignores all else. A hook line is often committed, so it may have
// been written by a later version with more flags.
func flagValue(args []string, flag string) string {
	for i, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); joined && name == flag {
			return value
		}
		if arg == flag && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}
