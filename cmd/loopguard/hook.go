package main

import (
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/hook"
	"loopguard/internal/host"
)

func runHook(args []string) int {
	if slices.Contains(args, "--help") && ui.IsTerminal(os.Stdin) {
		fmt.Printf("usage: loopguard hook [--host NAME] <payload.json\n\nhosts: %s\n", strings.Join(host.Names(), " "))
		return 0
	}
	// A host that has closed its end of stdout must still see exit status 0.
	signal.Ignore(syscall.SIGPIPE)
	return hook.Run(hook.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Exit: os.Exit}, hostFlag(args))
}

// hostFlag picks out --host and ignores all else, so that a line written for another version still works.
func hostFlag(args []string) string {
	for i, arg := range args {
		if name, ok := strings.CutPrefix(arg, "--host="); ok {
			return name
		}
		if arg == "--host" && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}
