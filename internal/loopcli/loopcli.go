// Package loopcli is the run_loop command.
package loopcli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"loopguard/internal/agent"
	"loopguard/internal/child"
	"loopguard/internal/config"
	"loopguard/internal/loop"
	"loopguard/internal/store"
	"loopguard/internal/ui"
	"loopguard/internal/workspace"
)

const usage = `usage: run_loop --task TEXT | --task-file FILE|- [--worker A] [--verify CMD|none] [--max-rounds 5]
       run_loop -- COMMAND...`

// Main runs the command and returns its exit status.
func Main(args []string) int {
	if status, isKeeper := child.Keep(); isKeeper {
		return status
	}
	dir, err := os.Getwd()
	exit := 0
	if err == nil && len(args) > 1 && args[0] == "--" {
		exit, err = wrap(workspace.Root(dir), args[1:])
	} else if err == nil {
		exit, err = start(workspace.Root(dir), args)
	}
	return cmp.Or(ui.Report("run_loop", err), exit)
}

func wrap(root string, argv []string) (int, error) {
	if _, err := exec.LookPath(argv[0]); err != nil {
		return 0, ui.Usage(err, "give a program and its arguments after --")
	}
	return loop.Wrap(root, argv)
}

func start(root string, args []string) (int, error) {
	c, problems := config.Load(root)
	for _, problem := range problems {
		fmt.Fprintln(os.Stderr, "run_loop: "+ui.Line(problem.String()))
	}
	flags := ui.NewFlags(usage)
	var o loop.Options
	flags.StringVar(&o.Task, "task", "", "")
	file := flags.String("task-file", "", "")
	worker := flags.String("worker", cmp.Or(c.Loop.Worker, "claude"), "")
	flags.StringVar(&o.Verify, "verify", c.Loop.Verify, "")
	flags.IntVar(&o.MaxRounds, "max-rounds", c.Loop.MaxRounds, "")
	_, err := flags.Operands(args, 0)
	if err == nil && *file != "" {
		o.Task, err = readTask(*file)
	}
	if err != nil {
		return 0, err
	}
	if strings.TrimSpace(o.Task) == "" {
		return 0, ui.Usage(errors.New("there is no task"), `give --task "what to do" or --task-file FILE`)
	}
	if o.Verify == "none" {
		o.Verify = ""
	}
	if o.Worker, err = agent.Worker(*worker, o.Verify); err != nil {
		return 0, err
	}
	return loop.Run(root, o)
}

func readTask(file string) (string, error) {
	data, err := os.ReadFile(file)
	if file == "-" {
		data, err = io.ReadAll(os.Stdin)
	}
	if err != nil {
		return "", ui.Usage(err, "give --task-file a readable file, or - for stdin")
	}
	return store.Text(data), nil
}
