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

// hookCommand is only for help and completions.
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

func runHook(args []string) int {
	if slices.Contains(args, "--help") && ui.IsTerminal(os.Stdin) {
		return run([]string{"help", "hook"})
	}
	// A host that has closed its end of stdout must still see exit status 0.
	signal.Ignore(syscall.SIGPIPE)
	process := hook.Process{Program: os.Args[0], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Exit: os.Exit}
	process.Trace = host.Trace(cmp.Or(flagValue(args, host.TraceFlag), os.Getenv(host.TraceVariable)))
	return hook.Run(process, flagValue(args, "--host"))
}

// flagValue picks out one flag and ignores all else, so that a line written for another version still works.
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
