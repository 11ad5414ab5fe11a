package tasklist

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

// document is a list's text, made ready for the formats to look at.
type document struct {
	name, text string
	chosen     string // the format that the user has named, or ""
	isJSON     bool
	lines      []line
	blocks     []*block
	warnings   []string
}

// block is a top-level item with all that is indented under it, or a stretch of text. A heading starts a new block.
type block struct {
	lines []line
	under *heading
	// isTask is set by a format's reader. The other blocks are context.
	isTask bool
}

// heading is a heading, or a line such as "Done:" that serves as one. The top of the document has one of level 0.
type heading struct {
	line
	parent *heading
	key    string // that of the task whose section it heads, or ""
}

// labelLevel is the level of a line that only serves as a heading.
const labelLevel = 7

var label = lazy.Regexp(`^(?:\*\*[^*]{1,60}\*\*:?|[^.:]{1,40}:)$`)

func newDocument(name, text string) (*document, error) {
	d := &document{name: name, text: text}
	if body := strings.TrimPrefix(text, byteOrderMark); looksLikeJSON(body) {
		d.text, d.isJSON = body, true
		return d, checkJSON(body)
	}
	var err error
	d.lines, err = scan(text)
	d.blocks = outline(d.lines)
	d.markSections()
	if line := d.firstMatch(quotedBox); line > 0 {
		d.warn(line, `a box on a line that starts with ">" is text, and no task`)
	}
	return d, err
}

func (d *document) warn(line int, warning string) {
	d.warnings = append(d.warnings, fmt.Sprintf("line %d: %s", line, warning))
}

// outline groups lines into blocks, and gives each block its heading.
func outline(lines []line) []*block {
	var blocks []*block
	under := &heading{}
	start := 0
	for i, l := range lines {
		first := lines[start]
		isInItem := i > 0 && first.isItem
		isNested := isInItem && l.indent >= first.indent+2
		isBreak := ruler().MatchString(l.words) || strings.HasPrefix(l.words, "#")
		isWrapped := isInItem && !lines[i-1].isBlank() && !isBreak
		startsBlock := i == 0
		switch {
		case l.isQuoted || l.isBlank() || isNested:
		case l.isItem:
			startsBlock = true
		case l.level > 0:
			startsBlock, under = true, under.next(l)
		case isWrapped:
		case label().MatchString(l.words):
			l.level = labelLevel
			startsBlock, under = true, under.next(l)
		case isInItem:
			startsBlock = true
			if under.level == labelLevel {
				under = under.parent
			}
		}
		if startsBlock {
			start = i
			blocks = append(blocks, &block{under: under})
		}
		blocks[len(blocks)-1].lines = lines[start : i+1]
	}
	return blocks
}

// next returns the heading that l starts, when h is the one before it.
func (h *heading) next(l line) *heading {
	for h.level >= l.level {
		h = h.parent
	}
	return &heading{line: l, parent: h}
}

// find returns the nearest heading, from h upwards, that fits. It returns nil if none does.
func (h *heading) find(fits func(*heading) bool) *heading {
	for ; h != nil; h = h.parent {
		if fits(h) {
			return h
		}
	}
	return nil
}

// says reports whether h or a heading above it matches. The document's title does not count unless it is h, since it
// names the work and does not sort it.
func (h *heading) says(pattern lazy.Pattern) bool {
	return h.find(func(at *heading) bool { return (at.level > 1 || at == h) && pattern().MatchString(at.words) }) != nil
}

func (b *block) first() line { return b.lines[0] }

func (b *block) isHeading() bool { return b.under.number == b.first().number }

// boxes returns the blocks that start with a box.
func (d *document) boxes() []*block {
	return slices.DeleteFunc(slices.Clone(d.blocks), func(b *block) bool { return !b.first().box.exists() })
}

// firstMatch returns the number of the first line outside a fence whose words match, or 0.
func (d *document) firstMatch(pattern lazy.Pattern) int {
	return 1 + slices.IndexFunc(d.lines, func(l line) bool { return !l.isQuoted && pattern().MatchString(l.words) })
}

// shareContext hands out the text that is no task. What stands under a heading with only some of the tasks goes to
// those, and the rest goes to the whole list.
func (d *document) shareContext(r *reading) {
	counts := map[*heading]int{}
	for _, t := range r.drafts {
		for h := t.under; h != nil; h = h.parent {
			counts[h]++
		}
	}
	hasSome := func(h *heading) bool { return counts[h] > 0 && counts[h] < len(r.drafts) }
	lines := map[*heading][]line{}
	for _, b := range d.blocks {
		if !b.isTask {
			owner := b.under.find(hasSome)
			lines[owner] = append(lines[owner], b.lines...)
		}
	}
	texts := map[*heading]string{}
	for h := range lines {
		texts[h] = textOf(lines[h])
	}
	r.Context = paragraphs(texts[nil])
	for _, t := range r.drafts {
		for h := t.under; h != nil; h = h.parent {
			t.Context = paragraphs(texts[h], t.Context)
		}
	}
}

// warnOfChecks says that the open boxes outside the tasks will not be run.
func (d *document) warnOfChecks() {
	checks := slices.DeleteFunc(d.boxes(), func(b *block) bool { return b.isTask || !b.first().box.isOpen() })
	if len(checks) > 0 {
		warning := fmt.Sprintf("open boxes that are in no task are not run (%d in all)", len(checks))
		d.warn(checks[0].first().number, warning)
	}
}
