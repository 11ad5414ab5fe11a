package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

// The plans of ralphex and superpowers have a section for each task, headed "Task N:", and are done strictly in turn.
// The boxes of a section are its steps. The two differ only in what stands around the sections.

var (
	sectionTitle = lazy.Regexp(`^[^\pL\d]*(?:\[[xX]\] )?(?:` +
		`((?i:(?:task|iteration)\s+#?(?:[a-z]?\d+(?:[.-]\d+)*[a-z]?|[a-z])))[*_]*\s*(?:$|[^\pL\d\s])|` +
		`((?:T|US|TASK)-?\d{3,}[a-z]?)\b)`)
	numberedTitle  = lazy.Regexp(`^(\d+[a-z]?)[.):] `)
	filesLabel     = lazy.Regexp(`^[*_]*Files?(?: to \w+)?[*_]*:[*_]*$`)
	stepTitle      = lazy.Regexp(`(?i)^[*_]*step \d`)
	superpowersCue = lazy.Regexp(`^\*\*Step \d|superpowers:|For agentic workers`)
	commandHeading = lazy.Regexp(lead + `validation commands`)
	checksHeading  = lazy.Regexp(
		`(?i)criteria|check|verif|valid|review|done|post-|test|manual|note|progress|summary`)
	codeSpan     = lazy.Regexp("`([^`]+)`")
	markdownPath = lazy.Regexp(`[\w./-]+\.md\b`)
)

// sectionKey returns the key of the task that a line heads, such as "Task 2a" or "T004", or "".
func sectionKey(l line) string {
	if l.level == 0 || l.level == labelLevel {
		return ""
	}
	m := sectionTitle().FindStringSubmatch(l.words)
	if m == nil {
		return ""
	}
	return oneLine(m[1] + m[2])
}

// markSections finds the headings of tasks. Some plans head theirs with a bare number, as lists head their groups.
// Those are known by the "Files:" with which a task's section names what it changes.
func (d *document) markSections() {
	isNumbered := func(h *heading) bool { return h.level < labelLevel && numberedTitle().MatchString(h.words) }
	var withFiles *heading
	hasKeys := false
	for _, b := range d.blocks {
		if h := b.under; b.isHeading() {
			h.key = sectionKey(h.line)
			hasKeys = hasKeys || h.key != ""
			if filesLabel().MatchString(h.words) && isNumbered(h.parent) {
				withFiles = h.parent
			}
		}
	}
	hasOutline := slices.ContainsFunc(d.lines, func(l line) bool { return numberOf(l) != "" })
	if hasKeys || hasOutline || withFiles == nil {
		return
	}
	for _, b := range d.blocks {
		if h := b.under; h.level == withFiles.level && isNumbered(h) {
			h.key = numberedTitle().FindStringSubmatch(h.words)[1]
		}
	}
}

func isTaskHeading(h *heading) bool { return h.key != "" }

func claimsRalphex(d *document) int {
	for _, b := range d.blocks {
		if b.isHeading() && isTaskHeading(b.under) {
			return b.under.number
		}
	}
	return 0
}

func claimsSuperpowers(d *document) int {
	line := claimsRalphex(d)
	if line == 0 || d.firstMatch(superpowersCue) == 0 || d.firstMatch(commandHeading) > 0 {
		return 0
	}
	return line
}

func readSections(d *document) (reading, error) {
	r := reading{impliesOrder: true}
	for rest := d.blocks; len(rest) > 0; {
		section := sectionAt(rest)
		rest = rest[max(1, len(section)):]
		if section != nil {
			r.drafts = append(r.drafts, sectionDraft(section))
		}
	}
	if err := d.checkOutsideSections(r.drafts); err != nil {
		return r, err
	}
	d.shareContext(&r)
	d.warnOfChecks()
	r.drafts = joinTestsFirst(r.drafts)
	inTurn(r.drafts)
	r.Verify = d.validationCommands()
	for _, path := range markdownPath().FindAllString(r.Context, 20) {
		r.papers = append(r.papers, "/"+path)
	}
	return r, nil
}

// sectionAt returns the blocks of the task that the first block heads, or nil. A heading that has further tasks under
// it, and no boxes of its own, only groups them.
func sectionAt(blocks []*block) []*block {
	head := blocks[0].under
	if !blocks[0].isHeading() || !isTaskHeading(head) {
		return nil
	}
	hasSteps := hasBox(blocks[0].lines)
	for i, b := range blocks[1:] {
		switch h := b.under; {
		case !b.isHeading():
			hasSteps = hasSteps || hasBox(b.lines)
		case isTaskHeading(h) && h.level > head.level && !hasSteps:
			return nil
		case isTaskHeading(h), h.level <= head.level && !stepTitle().MatchString(h.words):
			return blocks[:i+1]
		}
	}
	return blocks
}

func sectionDraft(section []*block) *draft {
	var lines []line
	for _, b := range section {
		b.isTask = true
		lines = append(lines, b.lines...)
	}
	for last := lines[len(lines)-1]; last.isBlank() || ruler().MatchString(last.words); last = lines[len(lines)-1] {
		lines = lines[:len(lines)-1]
	}
	head := section[0].under
	t := &draft{line: head.number, under: head.parent, boxes: openBoxes(lines)}
	t.Key, t.Title = head.key, head.words
	t.Body = strings.TrimSpace(head.words + "\n" + textOf(lines[1:]))
	switch {
	case hasBox(lines) && len(t.boxes) == 0:
		t.Skip = skipTicked
	case !hasBox(lines) && (head.marksDone() || strings.HasPrefix(strings.ToLower(head.words), "[x]")):
		t.Skip = skipDone
	}
	if head.parent.says(optionalHeading) || strings.Contains(strings.ToLower(head.words), "(optional)") {
		t.makeOptional()
	}
	t.noteTests(t.Title)
	return t
}

// checkOutsideSections refuses a plan that may have work outside the sections that were found: an open box that is no
// check, or a task's heading that a stray fence has turned into code.
func (d *document) checkOutsideSections(drafts []*draft) error {
	if d.chosen != "" {
		return nil
	}
	for _, b := range d.boxes() {
		if !b.isTask && b.first().box.isOpen() && !b.under.says(checksHeading) && !b.under.says(optionalHeading) {
			return twoWays(b.first().number, "this box is in no task's section", "ralphex", "todo")
		}
	}
	keys := map[string]bool{}
	for _, t := range drafts {
		keys[t.Key] = true
	}
	for _, l := range d.lines {
		if !l.isQuoted {
			continue
		}
		if key := sectionKey(lineAt(l.text, 0)); strings.ContainsAny(key, "0123456789") && !keys[key] {
			problem := fmt.Sprintf("the list could be read in two ways: %s is inside a code fence or a comment", key)
			return refuse(l.number, problem, "mend the fences above it; if it is an example, give --format ralphex")
		}
	}
	return nil
}

// validationCommands returns the commands under the heading of that name: one for each item, or each line of a fence.
func (d *document) validationCommands() (commands []string) {
	for _, b := range d.blocks {
		if b.isTask || !b.under.says(commandHeading) {
			continue
		}
		inFence := false
		for _, l := range b.lines {
			span := codeSpan().FindStringSubmatch(l.words)
			inFence = inFence && l.isQuoted || !l.isQuoted && strings.HasPrefix(l.words, "```")
			isCode := inFence && !l.isBlank() && !strings.ContainsAny(l.words[:1], "#`")
			switch {
			case isCode:
				commands = append(commands, strings.TrimPrefix(l.words, "$ "))
			case l.isItem && span != nil:
				commands = append(commands, span[1])
			case l.isItem:
				commands = append(commands, l.words)
			}
		}
	}
	commands = strings.Split(strings.ReplaceAll(strings.Join(commands, "\n"), "\\\n", ""), "\n")
	// A "none" here must not switch verification off, as it does on the command line.
	return slices.DeleteFunc(commands, func(c string) bool { return c == "" || strings.EqualFold(c, "none") })
}
