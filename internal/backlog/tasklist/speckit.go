package tasklist

import (
	"fmt"
	"strconv"
	"strings"

	"loopguard/internal/sys/lazy"
)

// A spec-kit list has a line for each task, with an ID such as T001. Its phases come in turn, and neighbours that are
// marked [P] may run together. A box with no ID is a check.

var (
	speckitID    = lazy.Regexp(`^[*_\[~]*(T-?\d{2,}(?:\.\d+)*[a-zA-Z]?)\b`)
	speckitNeeds = lazy.Regexp(
		`(?i)(?:\bdepends(?: on)?|\bblocked by|\(after|\(requires)[*:]*\s*((?:T\d\w*(?:[\s,&+/–-]|and)*)+)`)
	speckitSpan   = lazy.Regexp(`(T(\d+)\w*)(?:\s*[-–]\s*(T(\d+)\w*))?`)
	phaseHeading  = lazy.Regexp(lead + `phase\b`)
	testsHeading  = lazy.Regexp(lead + `(?:[\pL-]+ )?tests\b|\btests? (?:first|for\b|\(TDD)`)
	testsComeLast = lazy.Regexp(`(?i)\bpolish\b`)
	writesTests   = lazy.Regexp(`(?i)\b(?:write|add|create) (?:\S+ ){0,2}\S*\btests?\b`)
)

func claimsSpeckit(d *document) int {
	first, withID := 0, 0
	boxes := d.boxes()
	for _, b := range boxes {
		if speckitID().MatchString(b.first().words) {
			if withID++; first == 0 {
				first = b.first().number
			}
		}
	}
	if withID < 3 && withID*2 <= len(boxes) {
		return 0
	}
	return first
}

func readSpeckit(d *document) (reading, error) {
	r := reading{impliesOrder: true}
	for _, b := range d.blocks {
		m := speckitID().FindStringSubmatch(b.first().words)
		if m == nil || !b.first().box.exists() {
			continue
		}
		b.isTask = true
		t := itemDraft(b.lines, b.under)
		t.Key, t.phase, t.isParallel = m[1], phaseOf(b.under), strings.Contains(t.Title, "[P]")
		for _, l := range b.lines[1:] {
			if nested := speckitID().FindStringSubmatch(l.words); nested != nil && l.box.exists() {
				t.names = append(t.names, nested[1])
			}
		}
		t.needs = speckitNeedsIn(t.Title)
		t.noteTests(t.Body)
		r.drafts = append(r.drafts, t)
	}
	d.shareContext(&r)
	d.warnOfChecks()
	d.noteTestSections(r.drafts)
	r.drafts = joinTestsFirst(r.drafts)
	inTurn(r.drafts)
	return r, nil
}

// phaseOf returns the heading of the phase that h is in.
func phaseOf(h *heading) *heading {
	if phase := h.find(func(at *heading) bool { return phaseHeading().MatchString(at.words) }); phase != nil {
		return phase
	}
	return h.find(func(at *heading) bool { return at.level <= 2 })
}

// noteTestSections marks the tasks under a heading of tests. They must fail first if the text there says so, or if
// the code that they test comes later in their phase. Where the file opens by saying that tests fail first, that also
// holds for a test with no such heading.
func (d *document) noteTestSections(drafts []*draft) {
	saysFail := map[*heading]bool{}
	allFail := false
	for _, b := range d.blocks {
		if !b.isTask && mustFail().MatchString(textOf(b.lines)) {
			saysFail[b.under] = true
			allFail = allFail || b.under.level <= 1
		}
	}
	hasCodeBelow := map[*heading]bool{}
	for i := len(drafts) - 1; i >= 0; i-- {
		t := drafts[i]
		isUnderTests := t.under.says(testsHeading)
		t.isTest = t.isTest || isUnderTests
		isFirst := isUnderTests || allFail && writesTests().MatchString(t.Title)
		isBeforeCode := isFirst && hasCodeBelow[t.phase] && !t.under.says(testsComeLast)
		if t.isTest && !t.isOptional && (saysFail[t.under] || saysFail[t.phase] || isBeforeCode) {
			t.failsFirst = true
		}
		hasCodeBelow[t.phase] = hasCodeBelow[t.phase] || !t.isTest
	}
}

// speckitNeedsIn returns the IDs that text says it depends on, with each range spelled out.
func speckitNeedsIn(text string) (ids []string) {
	for _, clause := range speckitNeeds().FindAllStringSubmatch(text, -1) {
		for _, m := range speckitSpan().FindAllStringSubmatch(clause[1], -1) {
			ids = append(ids, m[1])
			if m[3] == "" {
				continue
			}
			from, _ := strconv.Atoi(m[2]) // one that is too large is no task's either
			to, _ := strconv.Atoi(m[4])
			for n := from; n < to-1 && n-from < MostItems; n++ {
				ids = append(ids, fmt.Sprintf("T%0*d", len(m[2]), n+1))
			}
			ids = append(ids, m[3])
		}
	}
	return ids
}
