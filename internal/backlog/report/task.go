package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"loopguard/internal/backlog/setup"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// State is the word for where a task stands.
type State string

// Done, Undone and Interrupted are said only of a single run, and Landed only of a backlog's task.
const (
	Landed      State = "landed"
	Done        State = "done"
	NeedsYou    State = "needs you"
	Failed      State = "failed"
	Interrupted State = "interrupted"
	Running     State = "running"
	Waiting     State = "waiting"
	Skipped     State = "skipped"
	Dropped     State = "dropped"
	Undone      State = "undone"
)

// Task is one task of a backlog, or a single run.
type Task struct {
	// Number is the task's item, or 0 for a single run.
	Number int
	Title  string
	State  State
	// Commit is the start of the name of the commit that it landed as, and Branch the one on which it is parked.
	Commit, Branch string
	Rounds         int
	Took           time.Duration
	Cost           string

	// Asked is the task's text after its title, and Notes what the user has said of it since.
	Asked    string
	Notes    []string
	Account  string
	LeftOpen string
	NoChange string
	// Reason says why it is not done, and Advice what to do about that, where its Commands are not enough.
	Reason, Advice string
	// HoldsUp lists the tasks that were skipped for this one.
	HoldsUp []int

	// HasVerify means that it had a verify command. A resume may have given one only to the later tasks.
	HasVerify bool
	// Resolved names the files in which its worker has resolved a conflict, and OnConflict is what it said of that.
	Resolved, OnConflict string

	Evidence []Fact
	Checks   *Checks
	Reviews  []Review
	Warnings []string
	Steps    []Step
	Commands []Command

	Files []File
	// FilesNote says what is missing from Files, and DiffCommand shows the work in a terminal.
	FilesNote, DiffCommand string
}

// source is what the journal has of one task.
type source struct {
	journal.Task
	asked string
	// own is the task's run, or nil. unreadable says why a task that has had a run has none here.
	own        *journal.Run
	unreadable error
	isUndone   bool
}

func singleSource(r *journal.Run, result journal.Result) source {
	s := source{asked: r.Options.Task, own: r, isUndone: result.Undone && r.Status != journal.Running}
	s.CopyProgress(r)
	s.Title, _, _ = strings.Cut(strings.TrimSpace(s.asked), "\n")
	s.Status, s.Needs, s.Reason, s.Hint = result.Status, result.Needs, result.Reason, result.Hint
	return s
}

// backlogSources leaves out the items that are not open in the list, since they are no part of the night.
func backlogSources(r *journal.Run, result journal.Result) (sources []source) {
	for i, item := range r.Backlog.Items {
		if item.Ticked {
			continue
		}
		s := source{Task: result.Tasks[i], asked: item.Text}
		s.own, s.unreadable = r.ItemRun(item.Item)
		if errors.Is(s.unreadable, journal.ErrNoRun) {
			s.unreadable = nil
		}
		// The record of a backlog from an earlier release has no account, but the task's own run has the words for one.
		if s.own != nil && s.Account == "" {
			s.Account, s.LeftOpen = s.own.Account()
		}
		sources = append(sources, s)
	}
	return sources
}

func (s source) state() State {
	switch {
	case s.isUndone:
		return Undone
	case s.Status == journal.Done && s.Item != 0:
		return Landed
	case s.Status == journal.Failed && s.Needs != nil:
		return NeedsYou
	}
	state := State(s.Status)
	if !slices.Contains([]State{Done, Interrupted, Running, Waiting, Skipped, Dropped}, state) {
		return Failed
	}
	return state
}

// shortCommit matches the start of a commit's name, and nothing in a damaged record.
var shortCommit = lazy.Regexp(`^[0-9a-f]{7}`)

func (g *gatherer) task(s source) *Task {
	const longestTitle = 200
	t := &Task{
		Number: s.Item, Title: text.Clip(g.line(strings.TrimSpace(s.Title)), longestTitle), State: s.state(),
		Commit: shortCommit().FindString(s.Commit), Branch: g.line(s.Branch), Rounds: s.Rounds,
		Took: time.Duration(s.Seconds * float64(time.Second)), Cost: dollars(s.Cost),
		Account: g.prose(s.Account), LeftOpen: g.prose(s.LeftOpen), NoChange: g.prose(s.NoChange),
		Warnings: g.lines(s.Warnings), HasVerify: cmp.Or(s.own, g.run).Options.Verify != "",
	}
	t.Asked, t.Notes, t.OnConflict = g.prose(s.asked), g.notes(s), g.prose(s.OnConflict)
	if rest, isRepeated := strings.CutPrefix(t.Asked+"\n", t.Title+"\n"); isRepeated {
		t.Asked = strings.TrimSpace(rest)
	}
	if !t.IsFinished() {
		t.Reason, t.Advice = g.prose(s.Reason), g.line(advice(s))
	}
	if s.unreadable != nil {
		t.Warnings = append(t.Warnings, g.line("its own record cannot be read: "+s.unreadable.Error()))
	}
	if s.own != nil {
		t.Evidence, t.Reviews = g.evidence(s.own, t.State), g.reviews(s.own)
		t.Steps = g.steps(s.own, t.State)
		t.Resolved = g.line(text.Few(s.own.FilesInConflict(), 5))
	}
	t.Commands, t.DiffCommand = taskCommands(g.run, s), runCommand("diff", g.run, s.Item)
	t.Files, t.FilesNote = g.files(s)
	t.Checks = g.checks(s.Checks, t.Files)
	return t
}

// notes returns the user's notes for a task alone, and those for all tasks that have reached it.
func (g *gatherer) notes(s source) (texts []string) {
	hasReached := map[string]bool{}
	if s.own != nil {
		for _, note := range s.own.Inbox().All() {
			hasReached[note.Name()] = true
		}
	}
	for _, note := range g.run.Inbox().All() {
		if note.Item == s.Item || hasReached[note.Name()] {
			texts = append(texts, g.prose(note.Text))
		}
	}
	return texts
}

// advice returns a task's hint, unless its commands say the same.
func advice(s source) string {
	switch {
	case s.Needs != nil:
		return s.Needs.Fix
	case strings.HasPrefix(s.Hint, "run_loop --resume"), strings.HasPrefix(s.Hint, journal.TellMoreHint):
		return ""
	}
	return s.Hint
}

// IsFinished reports whether the task's work is done, and stands.
func (t *Task) IsFinished() bool { return t.State == Landed || t.State == Done }

// WordsThatStand returns what the worker has said of the task, if a proof backs that. Otherwise it returns "".
func (t *Task) WordsThatStand() string {
	if !t.IsFinished() {
		return ""
	}
	return cmp.Or(t.Account, t.NoChange)
}

// Size adds up the task's work.
func (t *Task) Size() Size { return sizeOf(t.Files) }

// Manifests names the lists of dependencies that the task has changed.
func (t *Task) Manifests() string {
	var names []string
	for _, file := range t.Files {
		if setup.ListsDependencies(file.Path) {
			names = append(names, file.Path)
		}
	}
	return text.Few(names, 3)
}

// Flags names what a person should know of the task before merging it.
func (t *Task) Flags() (flags []string) {
	if t.Checks != nil && t.Checks.AreNeeded {
		flags = append(flags, "passes only with changed checks")
	}
	if t.Resolved != "" {
		flags = append(flags, "resolved a conflict")
	}
	if t.Manifests() != "" {
		flags = append(flags, "changes a list of dependencies")
	}
	if t.NoChange != "" {
		flags = append(flags, "changed nothing")
	}
	if t.LeftOpen != "" {
		flags = append(flags, "left something open")
	}
	if len(t.Warnings) > 0 {
		flags = append(flags, "has "+text.Count(len(t.Warnings), "warning"))
	}
	return flags
}
