package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/journal"
	"loopguard/internal/store"
)

const (
	maxTask  = 1 << 20
	taskHint = `give --task "what to do", or --task-file FILE`
	none     = "none"
)

// retired are flags of the shell script that run_loop replaces, with what to use instead.
var retired = [][2]string{
	{"plan-talk", "use --plan, or --planner AGENT"},
	{"all-reviewer", "name each reviewer: --reviewer claude --reviewer codex"},
	{"target-agent", "use --worker AGENT"},
}

// given is the command line of a run.
type given struct {
	journal.Options
	taskFile, resumeID         string
	plan, resume, detach, json bool
	set                        []string // the names of the flags that were used
}

func (g *given) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(g.set, name) })
}

func parse(flags ui.Flags, args []string) (*given, error) {
	g := &given{}
	flags.StringVar(&g.Task, "task", "", "")
	flags.StringVar(&g.taskFile, "task-file", "", "")
	flags.StringVar(&g.Worker, "worker", "", "")
	flags.StringVar(&g.Planner, "planner", "", "")
	flags.StringVar(&g.Verify, "verify", "", "")
	reviewers := flags.List("reviewer")
	flags.IntVar(&g.MaxRounds, "max-rounds", 1, "")
	flags.IntVar(&g.MaxRounds, "max-loop", 1, "")
	flags.Length(&g.Timeout, "timeout")
	flags.Length(&g.MaxTime, "max-time")
	flags.Float64Var(&g.MaxCost, "max-cost", 1, "")
	flags.BoolVar(&g.plan, "plan", false, "")
	flags.BoolVar(&g.detach, "detach", false, "")
	flags.BoolVar(&g.json, "json", false, "")
	flags.BoolFunc("resume", "", func(id string) error {
		g.resume, g.resumeID = true, strings.TrimPrefix(id, "true")
		return nil
	})
	var old error
	for _, r := range retired {
		flags.BoolFunc(r[0], "", func(string) error {
			old = ui.Usage(fmt.Errorf("there is no --%s", r[0]), r[1])
			return nil
		})
	}
	operands, err := flags.Operands(args, -1)
	if err = cmp.Or(old, err); err != nil {
		return nil, err
	}
	flags.Visit(func(f *flag.Flag) { g.set = append(g.set, f.Name) })
	if g.Reviewers = *reviewers; g.resume && len(operands) > 0 {
		g.resumeID, operands = operands[0], operands[1:]
	}
	return g, g.check(flags, operands)
}

func (g *given) check(flags ui.Flags, operands []string) error {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	for _, rule := range []struct {
		broken bool
		what   string
	}{
		{len(operands) > 0, fmt.Sprintf("unexpected argument %q; quote a task or a command that has spaces", strings.Join(operands, " "))},
		{g.has("task") && g.has("task-file"), "give --task or --task-file, not both"},
		{g.resume && g.has("task", "task-file"), "a resumed run keeps its task; add to it with run_loop say"},
		{g.MaxRounds < 1, "--max-rounds must be at least 1"},
		{!(g.MaxCost > 0) || math.IsInf(g.MaxCost, 0), "--max-cost must be more than 0"},
		{g.has("worker") && blank(g.Worker) || slices.ContainsFunc(g.Reviewers, blank), "an agent's name is empty"},
		{g.has("verify") && blank(g.Verify), "--verify is empty; --verify none runs no verification"},
		{slices.Contains(g.Reviewers, none) && len(g.Reviewers) > 1, "--reviewer none cannot go with other reviewers"},
	} {
		if rule.broken {
			return flags.Mistake(rule.what)
		}
	}
	return nil
}

// over lays the flags that were used over o.
func (g *given) over(o journal.Options) journal.Options {
	o.Worker, o.Planner = cmp.Or(g.Worker, o.Worker), cmp.Or(g.Planner, o.Planner)
	o.Verify, o.Timeout, o.MaxTime = cmp.Or(g.Verify, o.Verify), cmp.Or(g.Timeout, o.Timeout), cmp.Or(g.MaxTime, o.MaxTime)
	if g.Reviewers != nil {
		o.Reviewers = g.Reviewers
	}
	if g.has("max-rounds", "max-loop") {
		o.MaxRounds = g.MaxRounds
	}
	if g.has("max-cost") {
		o.MaxCost = g.MaxCost
	}
	return o
}

// withoutNone turns "none", which outranks a default, into nothing.
func withoutNone(o journal.Options) journal.Options {
	if o.Verify == none {
		o.Verify = ""
	}
	if o.Planner == none {
		o.Planner = ""
	}
	o.Reviewers = slices.DeleteFunc(slices.Clone(o.Reviewers), func(spec string) bool { return spec == none })
	return o
}

// forNewRun fills in what the flags leave open: from the config, then from the machine and the project.
func (g *given) forNewRun(c *config.Config, dir, root string) (o journal.Options, err error) {
	d := c.Loop
	o = g.over(journal.Options{
		Worker: d.Worker, Planner: d.Planner, Reviewers: d.Reviewers, Verify: d.Verify,
		MaxRounds: d.MaxRounds, Timeout: d.Timeout, MaxTime: d.MaxTime, MaxCost: d.MaxCost,
	})
	if o.Task, err = g.readTask(); err != nil {
		return o, err
	}
	if o.Worker == "" {
		if o.Worker, err = agent.Default(); err != nil {
			return o, err
		}
	}
	worker, err := agent.Resolve(o.Worker, c)
	if o.Reviewers == nil && worker.IsBuiltin() {
		o.Reviewers = []string{o.Worker}
	}
	if g.plan && (o.Planner == "" || o.Planner == none) {
		o.Planner = o.Worker
	}
	if o.Verify == "" {
		o.Verify = detectVerify(dir, root)
	}
	return withoutNone(o), err
}

func (g *given) readTask() (string, error) {
	task := g.Task
	if g.has("task-file") {
		data, err := readInput(g.taskFile)
		if err != nil {
			return "", ui.Usage(fmt.Errorf("cannot read the task: %w", err), "give --task-file a text file, or - for stdin")
		}
		task = store.Text(data)
	}
	switch task = strings.TrimSpace(task); {
	case task == "":
		return "", ui.Usage(errors.New("there is no task"), taskHint)
	case strings.Contains(task, "\x00"):
		return "", ui.Usage(errors.New("the task is not text: it holds a NUL byte"), "save it as plain text in UTF-8")
	case len(task) > maxTask:
		return "", ui.Usage(errors.New("the task is longer than 1 MiB"), "put bulky material in files, and name them in the task")
	}
	return store.FromWindows1252(task), nil
}

// readInput takes a pipe too, as from <(...), but never waits for one that has no writer.
func readInput(name string) ([]byte, error) {
	f := os.Stdin
	if name != "-" {
		var err error
		if f, err = os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
			return nil, err
		}
		defer f.Close()
	}
	return io.ReadAll(io.LimitReader(f, 2*maxTask+4))
}
