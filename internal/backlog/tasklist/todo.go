package tasklist

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

// A todo list is a plain checklist: each top-level bullet is a task, and only "(after 1, 2)" orders them.

var (
	notesHeading = lazy.Regexp(lead + `(?:\pL+ )?(?:notes?|rules|learnings|context|references?|constraints|` +
		`conventions|overview|summary|background|decisions|status|goals?|guidelines|legend|log|dependencies)\b`)
	workHeading = lazy.Regexp(lead + `(?:to[ -]?do|tasks|backlog|next|remaining|bugs|\pL+ priority)\b`)
	fieldLabel  = lazy.Regexp(
		`(?i)^[*_]*(?:status|priority|files?|modify|description|depends on|dependencies|effort)[*_]*:`)
)

func readTodo(d *document) (reading, error) {
	d.markBullets(func(*block) bool { return false })
	if err := cmp.Or(d.checkForCriteria(), d.checkForProse(false)); err != nil {
		return reading{}, err
	}
	r, err := d.readBullets()
	d.giveTextAbove(&r)
	return r, err
}

// markBullets makes a task of each top-level item that is no note. Where the file has boxes, a run of items with none
// is notes on those. Boxes under a Done heading do not count for that, since people add them only on finishing.
func (d *document) markBullets(isNote func(*block) bool) {
	var runs [][]*block
	hasBoxes, hasFinishedBoxes := false, false
	for i, b := range d.blocks {
		if !b.first().isItem || isNote(b) || filesLabel().MatchString(b.under.words) && !hasBox(b.lines) {
			continue
		}
		if len(runs) == 0 || !d.blocks[i-1].first().isItem {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], b)
		isFinished := b.under.says(doneHeading) && len(openBoxes(b.lines)) == 0
		hasBoxes = hasBoxes || hasBox(b.lines) && !isFinished
		hasFinishedBoxes = hasFinishedBoxes || hasBox(b.lines) && isFinished
	}
	for _, run := range runs {
		isBoxed := slices.ContainsFunc(run, func(b *block) bool { return hasBox(b.lines) })
		isNotes := !isBoxed && (hasBoxes || hasFinishedBoxes && run[0].under.says(notesHeading))
		for _, b := range run {
			b.isTask = !isNotes
		}
		if isNotes && run[0].under.says(workHeading) {
			d.warn(run[0].first().number, "bullets with no box are notes and are not run, since others have boxes")
		}
	}
}

// checkForCriteria refuses open boxes that may be either tasks or the checks on the other tasks.
func (d *document) checkForCriteria() error {
	isCriterion := func(b *block) bool { return b.isTask && b.under.says(criteriaHeading) }
	hasOthers := slices.ContainsFunc(d.blocks, func(b *block) bool { return b.isTask && !isCriterion(b) })
	i := slices.IndexFunc(d.blocks, func(b *block) bool { return isCriterion(b) && !b.first().box.isTicked })
	if i < 0 || !hasOthers || d.chosen != "" {
		return nil
	}
	const problem = "this criterion is a task in a todo list, and a check on the other tasks in a fixplan"
	return twoWays(d.blocks[i].first().number, problem, "todo", "fixplan")
}

// checkForProse refuses a file with no boxes that looks like a paper and not a list: its bullets are scattered among
// more lines of prose and code, or they are the fields of sections, such as "Status: open". A plan may well be only a
// report of past work, so where isPlan is set, scattered bullets need a heading or a mark that shows them to be work.
func (d *document) checkForProse(isPlan bool) error {
	first := slices.IndexFunc(d.blocks, func(b *block) bool { return b.isTask })
	if first < 0 || d.chosen != "" || hasBox(d.lines) {
		return nil
	}
	tasks, fields, prose := 0, 0, 0
	places := map[*heading]bool{}
	showsWork := !isPlan
	for _, b := range d.blocks[first:] {
		if b.isTask {
			tasks++
			places[b.under] = true
			showsWork = showsWork || b.under.says(workHeading) || b.under.says(phaseHeading) ||
				doneMark().MatchString(b.first().words)
			if fieldLabel().MatchString(b.first().words) {
				fields++
			}
			continue
		}
		for _, l := range b.lines {
			if !l.isBlank() && l.number != b.under.number && !b.first().isItem && !ruler().MatchString(l.words) {
				prose++
			}
		}
	}
	isScattered := len(places) >= 3 && prose > tasks || len(places) >= 2 && !showsWork
	areFields := len(places) >= 2 && fields >= len(places)
	if !isScattered && !areFields {
		return nil
	}
	return refuse(d.blocks[first].first().number,
		"the list could be read in two ways: it has no boxes, and its bullets may be tasks or only notes",
		`start each task with "- [ ] ", or head it "### Task 1:"; --format todo runs every bullet`)
}

// readBullets reads the blocks that are marked as tasks.
func (d *document) readBullets() (reading, error) {
	r := reading{keepsPlaces: true}
	var items []numberedItem
	for _, b := range d.blocks {
		if !b.isTask {
			continue
		}
		lines := slices.Clone(b.lines)
		var after []int
		lines[0].words, after = CutAfter(lines[0].words)
		t := itemDraft(lines, b.under)
		if t.Title == "" {
			continue
		}
		if !b.first().box.exists() && len(t.boxes) == 0 && (b.under.marksDone() || holdsOnlyTicks(b)) {
			t.Skip = skipDone
		}
		r.drafts = append(r.drafts, t)
		items = append(items, numberedItem{t, writtenNumber(b.first()), after})
	}
	return r, linkByNumber(items, d.chosen != "")
}

// marksDone reports whether the heading says that what stands under it is finished.
func (h *heading) marksDone() bool {
	isOrnament := strings.HasPrefix(h.words, "✅") && workHeading().MatchString(h.words)
	return h.says(doneHeading) || h.says(doneMark) && !isOrnament
}

// holdsOnlyTicks reports whether an item is just the name of a group of ticked boxes.
func holdsOnlyTicks(b *block) bool {
	isOther := func(l line) bool { return !l.isBlank() && !l.box.isTicked }
	return hasBox(b.lines) && !slices.ContainsFunc(b.lines[1:], isOther)
}

// giveTextAbove gives every task the text above the list, and each the text above its own part of the list.
func (d *document) giveTextAbove(r *reading) {
	var pending []line
	part := ""
	next := 0
	for _, b := range d.blocks {
		if !b.isTask {
			pending = append(pending, b.lines...)
			continue
		}
		if next == len(r.drafts) || r.drafts[next].line != b.first().number {
			continue // an empty item
		}
		if next == 0 {
			own := ownHeading(pending, b.under, r.drafts[len(r.drafts)-1].under)
			r.Context, pending = paragraphs(textOf(pending[:own])), pending[own:]
		}
		if between := paragraphs(textOf(pending)); between != "" {
			part = between
		}
		r.drafts[next].Context = part
		pending = nil
		next++
	}
	if i := slices.IndexFunc(pending, func(l line) bool { return !l.isBlank() }); i >= 0 && next > 0 {
		d.warn(pending[i].number,
			"the text below the last item goes to no task; put what is for all of them above the list")
	}
}

// ownHeading returns where the text above a list ends in a bare heading that is only for the list's first part. If it
// does not, that is the text's length.
func ownHeading(above []line, first, last *heading) int {
	end := len(above)
	for end > 0 && above[end-1].isBlank() {
		end--
	}
	coversAll := last.find(func(h *heading) bool { return h == first }) != nil
	if end > 0 && above[end-1].number == first.number && first.level != labelLevel && !coversAll {
		return end - 1
	}
	return len(above)
}
