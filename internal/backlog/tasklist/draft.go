package tasklist

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

// reading is what a format's reader makes of a document.
type reading struct {
	List   // all but its path, papers and tasks
	drafts []*draft
	papers []string
	front  frontMatter // that of one Backlog.md file
	// keepsPlaces means that the tasks stay as they are written, even if one waits for a later one.
	keepsPlaces bool
	// impliesOrder means that the order comes from where the tasks stand, so only direct predecessors are kept.
	impliesOrder bool
}

// draft is a task before it has a number.
type draft struct {
	Task
	// names are what other tasks may call this one. Several tasks may share a name, such as their group's.
	names []string
	needs []string // the names of the tasks that this one waits for
	after []*draft // the tasks that it waits for, once they are known
	boxes []box    // its open boxes

	isOptional bool
	isOnHold   bool // it is neither open nor finished, so what waits for it cannot be done either

	// These are for Markdown alone.
	line       int
	under      *heading
	phase      *heading
	isParallel bool // it may run together with neighbours that may too
	isTest     bool
	failsFirst bool // it is a test that cannot pass until a later task is done
}

const (
	skipTicked   = "it is ticked"
	skipDone     = "it is marked as done"
	skipOptional = "it is optional"

	doneWord = `(?:done|completed?|finished|fixed|resolved|shipped|implemented)`
	// lead is what may stand before the first word of a heading, such as an emoji or a number.
	lead = `(?i)^[^\pL]*`
	// lastWord follows a word that ends its phrase, so that "Done (May)" is told from "Done button" and "Fixed-size".
	lastWord = `[*_]*(?:$|[^\pL\s*_-]|\s+[^\pL\s])`
)

var (
	// doneMark is a way other than a box to say that an item is finished. It stands at an end of the item's phrase.
	doneMark = lazy.Regexp(strings.Join([]string{
		`^[*_]*~~[^~]+~~(?:` + lastWord + `|\s+(?i:` + doneWord + `))`,
		`^[*_]*[✅✔✓☑]`,
		`[✅✔✓☑]\x{fe0f}?(?:[*_]*$|\s*[*(]*(?i:` + doneWord + `))`,
		`^[*_]*(?i:[\[(]` + doneWord + `[\])])(?:[^(]|$)`,
		`(?i:[\[(]` + doneWord + `[\])])[*_]*(?:$|[:.]|\s+[^\pL\s])`,
		`^[*_]*(?:DONE|COMPLETED?)[*_]*(?::|\s+[—–-])`,
		`\s[—–-]\s+[*_]*(?:DONE|COMPLETED?)` + lastWord,
	}, "|"))
	optionalMark = lazy.Regexp(
		`(?i)^[*_]*(?:(?:T?\d[\w.]*|\[\w+\])\s+)*[*_]*(?:[\[(]optional[\])]|optional[*_]*:)|^\d[\d.]*\\?\* `)

	doneHeading = lazy.Regexp(lead + `(?:(?:recently|already|previously) )?` + doneWord +
		`(?: (?:tasks|items|work|features|phases))?` + lastWord)
	optionalHeading = lazy.Regexp(lead + `(?:optional|future|nice[ -]to[ -]haves?|out of scope)` +
		`(?: (?:tasks|items|work|features|enhancements|improvements|ideas|considerations))?` + lastWord)
	criteriaHeading = lazy.Regexp(
		`(?i)\b(?:(?:acceptance|success|exit|completion) criteria|definition of done|done when)\b`)
)

// itemDraft makes a task of an item and the lines under it. The task is open while any of its boxes is.
func itemDraft(lines []line, under *heading) *draft {
	first := lines[0]
	t := &draft{line: first.number, under: under, boxes: openBoxes(lines)}
	t.Body = strings.TrimSpace(first.words + "\n" + textOf(lines[1:]))
	t.Title, _, _ = strings.Cut(t.Body, "\n")
	t.Title = strings.TrimSpace(t.Title)
	switch {
	case first.box.isTicked && len(t.boxes) == 0:
		t.Skip = skipTicked
	case doneMark().MatchString(t.Title) && !first.box.isTicked:
		t.Skip = skipDone
	}
	if first.box.isOptional || optionalMark().MatchString(t.Title) || under.says(optionalHeading) {
		t.makeOptional()
	}
	return t
}

func (t *draft) makeOptional() {
	t.isOptional = true
	t.Skip = cmp.Or(t.Skip, skipOptional)
}

func openBoxes(lines []line) (open []box) {
	for _, l := range lines {
		if l.box.isOpen() {
			open = append(open, l.box)
		}
	}
	return open
}

func hasBox(lines []line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return l.box.exists() })
}

// setStatus applies a tracker's word for how far a task has come. A word that is not known here leaves it open.
func (t *draft) setStatus(status string) {
	switch strings.ToLower(strings.TrimSpace(status)) {
	case "done", "closed", "complete", "completed", "review", "in review",
		"cancelled", "canceled", "won't do", "archived":
		t.Skip = "its status is " + status
	case "deferred", "blocked", "draft", "on hold", "pinned":
		t.Skip, t.isOnHold = "its status is "+status, true
	}
}

// inTurn makes each task wait for the one before it. Neighbours in one phase that may run together wait for the same
// tasks, and the next one waits for them all. Nothing waits for an optional task.
func inTurn(drafts []*draft) {
	var earlier, together []*draft
	for _, t := range drafts {
		joins := len(together) > 0 && t.isParallel && together[0].isParallel && t.phase == together[0].phase
		waitsFor := together
		if joins {
			waitsFor = earlier
		}
		t.after = append(t.after, waitsFor...)
		switch {
		case t.isOptional:
		case joins:
			together = append(together, t)
		default:
			earlier, together = together, []*draft{t}
		}
	}
}
