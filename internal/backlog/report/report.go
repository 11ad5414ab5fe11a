// Package report tells what a backlog or a single run has done. Gather reads it into one model, which is then written
// as Markdown for a pull request, or as a page.
//
// Every text in the model has had its secrets masked. It is still the text of users and agents, so each rendering
// escapes it in its own way.
package report

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"loopguard/internal/backlog/setup"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// Report is a backlog, or a single run as a backlog of one.
type Report struct {
	ID        string
	IsBacklog bool
	IsRunning bool
	IsMerged  bool
	Branch    string
	Started   time.Time
	Took      time.Duration
	Cost      string

	Worker    string
	Reviewers []string
	Verify    string

	// Reason and Hint say why a backlog has stopped short of its end, and what to do about that.
	Reason, Hint string
	// Warnings are about a backlog as a whole.
	Warnings []string
	Requests []Request
	Commands []Command
	Tasks    []*Task

	// sizeOfBranch is known once a backlog has ended. It is less than the sum of tasks that change the same lines.
	sizeOfBranch Size
}

// Request is an agent's call that waits for a person's approval.
type Request struct {
	Call     string
	Commands []Command
}

// Depth says how much of the work Gather reads.
type Depth int

// The Markdown needs only the names and sizes of the changed files, and the page their patches too.
const (
	NamesOnly Depth = iota
	WithPatches
)

// gatherer holds what all parts of one report are made from.
type gatherer struct {
	run   *journal.Run
	depth Depth
	now   time.Time
	cleaner
	// withheld holds the paths whose content no patch may show.
	withheld map[string]bool
}

// Gather reads a run. A part that cannot be read, such as a checkpoint that has expired, is named in its place.
func Gather(r *journal.Run, depth Depth) *Report {
	g := &gatherer{run: r, depth: depth, now: time.Now(), cleaner: newCleaner(r.Root), withheld: map[string]bool{}}
	result := r.Result()
	report := &Report{
		ID: text.Line(r.ID), IsBacklog: r.Backlog != nil,
		IsRunning: r.Status == journal.Running, IsMerged: result.Merged,
		Branch: g.line(result.Branch), Started: r.Started.Local(), Took: r.Elapsed(), Cost: g.totalCost(result),
		Worker: g.name(result.Worker), Verify: g.name(result.Verify),
	}
	for _, reviewer := range result.Reviewers {
		report.Reviewers = append(report.Reviewers, g.name(reviewer))
	}
	for _, request := range result.Requests {
		report.Requests = append(report.Requests, Request{g.line(request.Command), approvalCommands(request.ID)})
	}
	if r.Backlog == nil {
		report.Tasks = g.tasks([]source{singleSource(r, result)})
		return report
	}
	report.Tasks = g.tasks(backlogSources(r, result))
	report.Warnings = g.lines(r.AllWarnings())
	if !report.IsRunning {
		report.sizeOfBranch = sizeOfChanges(r.Changes)
	}
	// If every task has had its turn, the tasks themselves say all that there is to say.
	if !report.IsRunning && (r.Status == journal.Interrupted || report.Count(Waiting) > 0) {
		report.Reason, report.Hint = g.prose(result.Reason), g.line(result.Hint)
	}
	if report.Count(Landed) > 0 && !result.Merged {
		report.Commands = shippingCommands(r)
		if advice := setup.ReinstallAdvice(tree.Paths(r.Changes)); advice != "" {
			report.Warnings = append(report.Warnings, g.line(advice))
		}
	}
	return report
}

// tasks reads the tasks side by side, since each costs a git process or two.
func (g *gatherer) tasks(sources []source) []*Task {
	for _, s := range sources {
		g.noteWithheld(s.own)
	}
	tasks := make([]*Task, len(sources))
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	for i, s := range sources {
		group.Go(func() error {
			tasks[i] = g.task(s)
			return nil
		})
	}
	_ = group.Wait() // No goroutine returns an error.
	shareRoomForPatches(tasks)
	for _, t := range tasks {
		for _, s := range sources {
			if s.Status == journal.Skipped && slices.Contains(s.After, t.Number) && t.State != Landed {
				t.HoldsUp = append(t.HoldsUp, s.Item)
			}
		}
	}
	return tasks
}

// totalCost says what the run has cost, and whose cost is missing from that. It returns "" if no agent has said.
func (g *gatherer) totalCost(result journal.Result) string {
	switch {
	case result.Cost > 0 && len(result.CostMissing) > 0:
		return dollars(result.Cost) + " without the cost of " + g.name(strings.Join(result.CostMissing, ", "))
	case result.Cost == 0 && result.Tokens > 0:
		return text.Count(int(result.Tokens), "token")
	}
	return dollars(result.Cost)
}

// dollars returns "" for 0, which means that no price was reported.
func dollars(cost float64) string {
	if cost == 0 {
		return ""
	}
	return fmt.Sprintf("$%.2f", cost)
}

// Count counts the tasks in a state.
func (r *Report) Count(state State) int {
	return len(r.where(func(t *Task) bool { return t.State == state }))
}

// CountUntested counts the tasks that have landed with no verify command.
func (r *Report) CountUntested() int {
	return len(r.where(func(t *Task) bool { return t.State == Landed && !t.HasVerify }))
}

// Headline says in a few words how the run has gone.
func (r *Report) Headline() string {
	if !r.IsBacklog {
		return cmp.Or(r.Tasks[0].Title, "Run "+r.ID)
	}
	return fmt.Sprintf("%d of %s landed", r.Count(Landed), text.Count(len(r.Tasks)-r.Count(Dropped), "task"))
}

// ToDecide lists the tasks that go no further without a person. Those that ask for something come first.
func (r *Report) ToDecide() []*Task {
	return slices.Concat(
		r.where(func(t *Task) bool { return t.State == NeedsYou }),
		r.where(func(t *Task) bool { return t.State == Failed || t.State == Interrupted }))
}

// ToRead lists the finished tasks that have something which a person should know before merging.
func (r *Report) ToRead() []*Task {
	return r.where(func(t *Task) bool { return t.IsFinished() && len(t.Flags()) > 0 })
}

// Size adds up the work that has landed.
func (r *Report) Size() Size {
	if r.sizeOfBranch.Files > 0 {
		return r.sizeOfBranch
	}
	var files []File
	for _, t := range r.where((*Task).IsFinished) {
		files = append(files, t.Files...)
	}
	return sizeOf(files)
}

func (r *Report) where(test func(*Task) bool) []*Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool { return !test(t) })
}
