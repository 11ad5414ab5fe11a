package tasklist

import (
	"path/filepath"

	"loopguard/internal/sys/lazy"
)

// An OpenSpec list has boxes numbered 1.1, 1.2 under a heading for each group, and is done in the order of the file.
// A box that is nested in another is a step of it.

// outlineNumber is the number that a box's words start with, such as "2." or "2.1".
var outlineNumber = lazy.Regexp(`^[*_~]*(?:(\d+[a-z]?(?:\.\d+[a-z]?)+)\.?|(\d+[a-z]?)\.)[*_:\\]*(?:\s|$)`)

var openSpecPath = lazy.Regexp(`(?:^|/)openspec/.*/tasks\.md$`)

// numberOf returns the outline number of a line with a box, or "".
func numberOf(l line) string {
	m := outlineNumber().FindStringSubmatch(l.words)
	if m == nil || !l.box.exists() {
		return ""
	}
	return m[1] + m[2]
}

// claimsOpenSpec takes a list in which most boxes are numbered, or that lies among OpenSpec's changes. Boxes in a
// task's section are only its steps, and an "(after 1)" shows that the numbers are those of a plain checklist.
func claimsOpenSpec(d *document) int {
	first, numbered, others := 0, 0, 0
	for _, b := range d.boxes() {
		l := b.first()
		if _, after := CutAfter(l.words); after != nil {
			return 0
		}
		switch {
		case b.under.find(isTaskHeading) != nil:
		case numberOf(l) != "":
			if numbered++; first == 0 {
				first = l.number
			}
		case !b.under.says(checksHeading):
			others++
		}
	}
	switch {
	case numbered > others:
		return first
	case others > 0 && claimsSpeckit(d) == 0 && openSpecPath().MatchString(filepath.ToSlash(d.name)):
		return d.boxes()[0].first().number
	}
	return 0
}

func readOpenSpec(d *document) (reading, error) {
	r := reading{impliesOrder: true}
	for _, b := range d.blocks {
		if !b.isNumberedWork() {
			continue
		}
		b.isTask = true
		t := itemDraft(b.lines, b.under)
		t.Key, t.phase = numberOf(b.first()), b.under
		t.noteTests(t.Body)
		r.drafts = append(r.drafts, t)
	}
	d.shareContext(&r)
	d.warnOfChecks()
	r.drafts = joinTestsFirst(r.drafts)
	inTurn(r.drafts)
	return r, nil
}

// isNumberedWork reports whether a block of a numbered list is work. A box that has lost its number still is, unless
// it is a criterion.
func (b *block) isNumberedWork() bool {
	first := b.first()
	isCriterion := numberOf(first) == "" && b.under.says(criteriaHeading)
	return first.isItem && first.words != "" && hasBox(b.lines) && !isCriterion
}
