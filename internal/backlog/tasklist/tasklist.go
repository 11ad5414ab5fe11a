// Package tasklist reads a list of tasks as people type it.
//
// It goes by lines and their indentation. A Markdown parser would take an indented list for code, "-[ ] a" for prose,
// and two spaces under "1." for a new list, and no one who types those means that.
package tasklist

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MostItems bounds a list.
const MostItems = 500

// List is a checklist.
type List struct {
	Above string // the text above it, which is for every task
	Items []Item
	Below string // the text after it, which is for none
	// Quoted means that an open box stands behind a ">", where it is text.
	Quoted bool
}

// Item is one task. Its number is its place in the list, from 1.
type Item struct {
	Title  string
	Text   string // its first line, and what is indented under it
	Under  string // the text between the list before and its own, such as a heading
	Ticked bool
	After  []int
}

// numbers is one item's number, or a range of them.
const numbers = `(?:(?:task|item|step)s?\s*)?#?(\d+)(?:\s*(?:-|–|\.\.|to)\s*#?(\d+))?`

const (
	ticks  = `xX✓✔☑√×`
	anyBox = `(\[ *(?:[` + ticks + `]\x{fe0f}? *)?\])`
	// ending is what may follow the last words of a line: a full stop, the end of emphasis, and a comment.
	ending = `\.?([*_]*)\.?(\s*<!--.*-->)?$`
)

var (
	itemStart = regexp.MustCompile(`^(?:(?:[-*+•]|\d{1,9}[.)])(?:\s*` + anyBox + `|\s|$)|` + anyBox + `)\s*(.*)$`)
	quotedBox = regexp.MustCompile(`(?m)^>[> ]*(?:[-*+]|\d+[.)]) *\[ ?\]`)
	ruler     = regexp.MustCompile(`^(?:[-*_] *){3,}$`)
	after     = regexp.MustCompile(`(?i)\s*([*_]*)\(\s*after:?\s*((?:` + numbers + `(?:[\s,;&]|and)*)+)\)` + ending)
	span      = regexp.MustCompile(`(?i)` + numbers)
)

// block is an item with its lines, or a stretch of text.
type block struct {
	isItem, hasBox, isTicked bool
	indent                   int
	first                    string // an item's words, after its mark
	lines                    []string
}

// Parse reads plain UTF-8 lines.
func Parse(text string) (List, error) {
	var list List
	var pending, section string
	blocks, err := split(text)
	if err != nil {
		return list, err
	}
	for _, b := range withoutNotes(blocks) {
		if !b.isItem {
			pending += strings.Join(b.lines, "\n") + "\n"
			continue
		}
		switch between := strings.TrimSpace(pending); {
		case len(list.Items) == 0 && list.Above == "":
			list.Above = between
		case between != "":
			section = between
		}
		pending = ""
		if item := b.item(section); item.Title != "" {
			list.Items = append(list.Items, item)
		}
	}
	list.Below, list.Quoted = strings.TrimSpace(pending), quotedBox.MatchString(text)
	return list, check(list.Items)
}

func split(text string) ([]block, error) {
	blocks := []block{{}}
	var quoted quoting
	afterBlank := false
	opened, hidden := 0, false // the line on which the quoting began, and whether an item is in it
	for i, line := range strings.Split(text, "\n") {
		words := strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " "))
		last, indent := &blocks[len(blocks)-1], indentOf(line)
		isNested := last.isItem && indent >= last.indent+2
		wasQuoted := quoted.end != ""
		quoted.read(words, i == 0 && strings.Contains(text, "\n---"))
		next, startsItem := itemAt(words, indent)
		if !wasQuoted {
			opened, hidden = i+1, false
		}
		hidden = hidden || wasQuoted && startsItem && !isNested
		switch {
		case wasQuoted || words == "" || isNested:
		case startsItem:
			blocks = append(blocks, next)
		case last.isItem && (afterBlank || strings.HasPrefix(words, "#") || ruler.MatchString(words)):
			blocks = append(blocks, block{})
		}
		last = &blocks[len(blocks)-1]
		last.lines, afterBlank = append(last.lines, line), words == ""
	}
	if quoted.end != "" && hidden {
		return nil, neverClosed(opened, quoted.end)
	}
	return blocks, nil
}

func itemAt(words string, indent int) (block, bool) {
	m := itemStart.FindStringSubmatch(words)
	if m == nil || ruler.MatchString(words) {
		return block{}, false
	}
	box, rest := m[1]+m[2], m[3]
	if box != "" && strings.Contains(words, box+"(") { // a link
		if m[2] != "" {
			return block{}, false
		}
		box, rest = "", box+rest
	}
	isTicked := strings.ContainsAny(box, ticks)
	return block{isItem: true, hasBox: box != "", isTicked: isTicked, indent: indent, first: rest}, true
}

func indentOf(line string) (columns int) {
	for _, r := range line {
		switch r {
		case ' ', '\u00a0':
			columns++
		case '\t':
			columns += 4 - columns%4
		default:
			return columns
		}
	}
	return columns
}

// quoting follows the stretches in which a box is only text: code fences, comments and front matter.
type quoting struct{ end string }

func (q *quoting) read(words string, mayBeFrontMatter bool) {
	mark := words[:len(words)-len(strings.TrimLeft(words, "`~"))]
	switch {
	case q.end == "-->" && strings.Contains(words, q.end), q.end == "---" && words == q.end:
		q.end = ""
	case q.end != "":
		if words == mark && strings.HasPrefix(mark, q.end) {
			q.end = ""
		}
	case len(mark) >= 3 && !strings.Contains(words[len(mark):], "`"):
		q.end = mark
	case strings.HasPrefix(words, "<!--") && !strings.Contains(words, "-->"):
		q.end = "-->"
	case mayBeFrontMatter && words == "---":
		q.end = words
	}
}

// withoutNotes turns a list with no box into text, if another list has boxes: it is notes on those.
func withoutNotes(blocks []block) []block {
	hasBox := func(b block) bool { return b.hasBox }
	if !slices.ContainsFunc(blocks, hasBox) {
		return blocks
	}
	for rest := blocks; len(rest) > 0; {
		length := max(1, slices.IndexFunc(append(slices.Clip(rest), block{}), func(b block) bool { return !b.isItem }))
		if list := rest[:length]; !slices.ContainsFunc(list, hasBox) {
			for i := range list {
				list[i].isItem = false
			}
		}
		rest = rest[length:]
	}
	return blocks
}

func (b block) item(section string) Item {
	item := Item{Under: section, Ticked: b.isTicked}
	first := b.first
	if m := after.FindStringSubmatch(first); m != nil {
		opening, closing, comment := m[1], m[len(m)-2], m[len(m)-1]
		first = strings.TrimSuffix(first, m[0]) + strings.TrimPrefix(closing, opening) + comment
		item.After = numbersIn(m[2])
	}
	item.Text = strings.TrimSpace(first + "\n" + strings.Join(dedent(b.lines[1:]), "\n"))
	title, _, _ := strings.Cut(item.Text, "\n")
	item.Title = strings.TrimSpace(title)
	return item
}

func numbersIn(text string) (all []int) {
	for _, m := range span.FindAllStringSubmatch(text, -1) {
		from, _ := strconv.Atoi(m[1]) // one that is too large is no item's either
		to, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
		for n := min(from, to); n < min(max(from, to), MostItems); n++ {
			all = append(all, n)
		}
		all = append(all, max(from, to))
		slices.Sort(all)
		all = slices.Compact(all)
	}
	return all
}

// dedent takes off the indentation that the lines share.
func dedent(lines []string) []string {
	least := -1
	for _, line := range lines {
		if width := len(line) - len(strings.TrimLeft(line, " \t")); width < len(line) && (least < 0 || width < least) {
			least = width
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line[min(max(least, 0), len(line)):], " \t")
	}
	return lines
}
