// Package prompts holds the words that a loop's agents are given: one template for each role, and a type that says what
// the template needs. The caller bounds each text. A part whose value is empty is left out.
//
// No line of a template may start with a mark that the loop reads in an answer, such as "NO CHANGE:", or an agent that
// repeats its prompt would seem to have said so. For the same reason, what another agent said is shown as a quotation.
package prompts

import (
	"embed"
	"strings"
	"sync"
	"text/template"
	"time"
)

// Task is what the user has asked for.
type Task struct {
	Text  string
	Notes string // what the user has added since
	// Papers is the folder with copies of the files that Text names, or "".
	Papers string
}

// Failure is a run of the verify command that failed.
type Failure struct {
	Output      string
	Exit        int
	CutOffAfter time.Duration // 0 unless it ran out of time
	File        string        // where the agent can read the whole output, or ""
}

// Recheck is a verify that failed with the checks as they were at the start of the run.
type Recheck struct {
	Files   []string // the checks that were put back or set aside
	Failure Failure
	Diff    string // of those files; only the reviewer gets it
}

// Planner is the prompt of the agent that writes a plan.
type Planner struct{ Task Task }

// Worker is the prompt of the agent that does the task. Each worker starts afresh, so the prompt holds all that it
// needs to know of the earlier rounds.
type Worker struct {
	Task              Task
	Round, RoundsLeft int
	Plan              string
	IsLimited         bool     // it lacks the full shell
	Commands          []string // what it may run without the full shell
	Checkout          *Checkout
	Protected         string // the globs that it may not change

	Verify                       []string
	FailedAtStart, PassedAtStart bool

	// These tell of the last round or, in the first, of the baseline.
	EarlierRounds    string
	Failure          *Failure
	Recheck          *Recheck
	ChangedProtected string
	ProtectedDiff    string
	WasIdle          bool
	TakenBack        string // why the tree is as it was at the start, if the round changed files
	CutOffAfter      time.Duration
	Crash            string // the error with which its worker ended
	RepeatedCall     string // the call that its worker was ended for repeating
	Warnings         []string
	Rejections       []string // the reviews that did not approve

	// These tell of an earlier attempt at this same round.
	WasInterrupted bool
	Question       string
	Approval       string
}

// Checkout is where a task of a backlog is done, and what became of its last try at landing.
type Checkout struct {
	HasSetUp     bool
	IsOnNewTip   bool
	IsRevision   bool // the work had landed, and the user has asked for a change
	WhyNotLanded string
	// Output is what failed at the landing has printed, and Ignored names the worker's files that the commit lacked.
	Output, Ignored string
	Conflict        *Conflict
	// ReliedOn names files in which a task that was since dropped or revised had made some of this task's change.
	ReliedOn []string
}

// Conflict is a merge that a worker is to finish.
type Conflict struct {
	// Landed lists the subjects of the commits that the work conflicts with.
	Landed []string
	// IsRewritten means that the work was done on commits that the branch no longer has. Dropped lists the subjects
	// of those that were not put on again.
	IsRewritten bool
	Dropped     []string
	// Unmarked lists the files that have no markers, and Work is the commit with the task's own side of them.
	Unmarked []string
	Work     string
}

// Reviewer is the prompt of an agent that judges the run's whole diff.
type Reviewer struct {
	Task         Task
	Recheck      *Recheck
	NoChange     string // the worker's reason, if it says that nothing needed changing
	Plan         string
	ProjectRules string
	Verify       []string
	LastWords    string
	// OwnReview is this reviewer's last review, so that it can check that its points were met.
	OwnReview      string
	OwnReviewRound int
	Warnings       []string

	Changed        []string // a line for each changed file that git does not ignore, as far as there is room
	ChangedCount   int
	ChangedTests   string
	ChangedIgnored []string
	Diff           string
}

// Text returns the prompt as the planner gets it.
func (p Planner) Text() string { return fill("planner.md", p) }

// Text returns the prompt as the worker gets it.
func (w Worker) Text() string { return fill("worker.md", w) }

// Text returns the prompt as the reviewer gets it.
func (r Reviewer) Text() string { return fill("reviewer.md", r) }

//go:embed *.md
var files embed.FS

// templates are parsed when first used, since each step starts a run_loop as its keeper, which needs none of them.
var templates = sync.OnceValue(func() *template.Template {
	formats := template.FuncMap{
		"trim":     trim,
		"fenced":   fenced,
		"quoted":   func(text string) string { return prefixLines("> ", text) },
		"indented": func(lines []string) string { return prefixLines("    ", strings.Join(lines, "\n")) },
		"lines":    func(lines []string) string { return strings.Join(lines, "\n") },
	}
	return template.Must(template.New("").Funcs(formats).ParseFS(files, "*.md"))
})

// fill panics if a template does not fit its type, which no input can cause.
func fill[Prompt Planner | Worker | Reviewer](name string, prompt Prompt) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, prompt); err != nil {
		panic(err)
	}
	return text.String()
}

func trim(text string) string { return strings.Trim(text, "\n") }

func prefixLines(prefix, text string) string {
	return prefix + strings.ReplaceAll(trim(text), "\n", "\n"+prefix)
}

// fenced makes text a block of code. The fence is longer than any in the text, which so cannot end the block and pass
// for a part of the prompt.
func fenced(text string) string {
	const longest = 64 // This keeps a text of nothing but backticks from tripling the prompt.
	fence := "```"
	for len(fence) < longest && strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + trim(text) + "\n" + fence
}
