package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/backlog/checkout"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// preview is how a list was read, and what a backlog of it would run.
type preview struct {
	Format string        `json:"format"`
	Verify string        `json:"verify"`
	Setup  string        `json:"setup"`
	Tasks  []previewTask `json:"tasks"`
}

type previewTask struct {
	Item   int            `json:"item"`
	Title  string         `json:"title"`
	Status journal.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	After  []int          `json:"after"`
	Prompt string         `json:"prompt"`
}

// dryRun prints the list as it was read. It starts and stores nothing, and needs no agent.
func (f *runFlags) dryRun(dir, root string) error {
	c, err := configForRun(root)
	if err != nil {
		return err
	}
	o := f.applyTo(journal.Options{Verify: c.Loop.Verify, Setup: c.Loop.Setup})
	if err := f.resolvePaths(&o, dir, root); err != nil {
		return err
	}
	if o.Verify == "" {
		o.Verify = detectVerify(dir, root)
	}
	p := preview{
		Format: f.list.Format,
		Verify: withoutNone(o).Verify,
		Setup:  strings.Join(backlog.SetUpPlan(o, root).Commands, " && "),
		Tasks:  f.previewTasks(root),
	}
	if f.json {
		return ui.JSON(p)
	}
	if p.Setup == "" && o.Setup != config.NoSetup {
		p.Setup = "none so far; a task may add a file that calls for one"
	}
	p.print()
	return nil
}

// previewTasks returns the tasks as a new backlog would have them.
func (f *runFlags) previewTasks(root string) (tasks []previewTask) {
	landed, _ := backlog.FindLanded(&checkout.Repo{Root: root}, "HEAD") // Outside a repository, none has landed.
	var b journal.Backlog
	f.fillFromList(&b, root, landed)
	for i, item := range b.Items {
		after := append([]int{}, item.After...) // an empty list in JSON, and not null
		task := f.list.Tasks[i]
		tasks = append(tasks, previewTask{item.Item, task.Title, item.Status, item.Reason, after, f.list.Prompt(task)})
	}
	return tasks
}

func (p preview) print() {
	open := 0
	for _, t := range p.Tasks {
		if t.Status == journal.Waiting {
			open++
		}
	}
	fmt.Printf("%s to run, %d skipped, read as %s\n", text.Count(open, "task"), len(p.Tasks)-open, text.Line(p.Format))
	fmt.Printf("  verify   %s\n", text.Line(cmp.Or(p.Verify, noVerify)))
	fmt.Printf("  setup    %s\n", text.Line(cmp.Or(p.Setup, none)))
	width := len(strconv.Itoa(len(p.Tasks)))
	for _, t := range p.Tasks {
		fmt.Printf("  %-8s %*d. %s%s\n", t.Status, width, t.Item, text.Line(text.Clip(t.Title, 80)), t.remark())
	}
}

// remark says why a task is skipped, or what it waits for.
func (t previewTask) remark() string {
	if t.Reason != "" {
		return " (" + text.Line(t.Reason) + ")"
	}
	if len(t.After) == 0 {
		return ""
	}
	var numbers []string
	for _, n := range t.After {
		numbers = append(numbers, strconv.Itoa(n))
	}
	return " (after " + text.Few(numbers, 8) + ")"
}
