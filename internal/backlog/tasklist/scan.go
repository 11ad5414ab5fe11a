package tasklist

import (
	"fmt"
	"strings"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/lazy"
)

// This file tells what each line of a Markdown list is. It goes by lines and their indentation. A Markdown parser
// would take an indented list for code, "-[ ] a" for prose, and two spaces under "1." for a new list, and no one who
// types those means that.

const (
	byteOrderMark = "\ufeff"
	ticks         = `xX✓✔☑√×✅`
	// anyBox also takes the marks for work that is begun, queued or in doubt. Such a box is open.
	anyBox = `(\[ *(?:[` + ticks + `]\x{fe0f}? *|[-~/>!?] *)?\])`
)

var (
	itemStart = lazy.Regexp(`^(?:(?:[-*+•]|(\d{1,9})[.)])(?:\pZ*\s*` + anyBox + `|[\s\pZ]|$)|` + anyBox + `)`)
	ruler     = lazy.Regexp(`^(?:[-*_] *){3,}$`)
	underline = lazy.Regexp(`^(?:={3,}|-{3,})$`)
	starred   = lazy.Regexp(`^\\?\*\s`)
	hashes    = lazy.Regexp(`^(#{1,6})[\s\pZ]+(.*?)(?:\s+#+)?$`)
	// frontMatterStart tells front matter from a ruler on the first line.
	frontMatterStart = lazy.Regexp(`^---\s*[\w-]+:`)
	quotedBox        = lazy.Regexp(`^>[> ]*(?:[-*+]|\d+[.)]) *\[ ?\]`)
)

// line is one line of a document.
type line struct {
	number int
	text   string // as it is written, without its ending
	words  string // without its indentation, and without the marks of an item or a heading
	indent int
	// isQuoted means that the line is in a code fence, a comment or front matter, where a box is only text.
	isQuoted bool
	level    int // a heading's, from 1
	isItem   bool
	written  string // the number that an item has in place of a bullet
	box      box
}

// box is a check box. The zero value means that there is none.
type box struct {
	start, end int // its bytes in the document, with the brackets
	isTicked   bool
	isOptional bool // a star follows it
}

func (b box) exists() bool { return b.end > 0 }

// isOpen reports whether the box stands for work that has to be done.
func (b box) isOpen() bool { return b.exists() && !b.isTicked && !b.isOptional }

func (l line) isBlank() bool { return strings.TrimSpace(l.text) == "" }

// scan splits text into lines. It refuses a fence or a comment that is never closed and would hide tasks.
func scan(text string) ([]line, error) {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	var quoted quoting
	opened, hidesTasks := 0, false
	itemIndent := 0
	for offset := len(text) - len(strings.TrimPrefix(text, byteOrderMark)); offset < len(text); {
		content, length := firstLine(text[offset:])
		l := lineAt(content, offset)
		l.number = len(lines) + 1
		if quoted.end == "" {
			opened, hidesTasks = l.number, false
			if l.isItem {
				itemIndent = l.indent
			}
		} else {
			hidesTasks = hidesTasks || l.isItem && l.indent < itemIndent+2 || sectionKey(l) != ""
			l = line{number: l.number, text: content, words: strings.TrimSpace(content), indent: l.indent}
			l.isQuoted = true
		}
		quoted.read(strings.TrimSpace(content), l.number == 1 && frontMatterStart().MatchString(text[offset:]))
		lines = append(lines, l)
		offset += length
	}
	if quoted.end != "" && hidesTasks {
		problem := fmt.Errorf("what line %d opens is never closed, so the items below it would be text", opened)
		return nil, hint.Add(problem, "close it with "+quoted.end)
	}
	markUnderlinedHeadings(lines)
	return lines, nil
}

// firstLine returns the first line of text, and its length with its ending.
func firstLine(text string) (content string, length int) {
	end := strings.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text, len(text)
	case strings.HasPrefix(text[end:], "\r\n"):
		return text[:end], end + 2
	}
	return text[:end], end + 1
}

// lineAt reads the line that starts at that offset in its document.
func lineAt(text string, offset int) line {
	words := strings.TrimSpace(text)
	l := line{text: text, words: words, indent: indentOf(text)}
	if m := hashes().FindStringSubmatch(words); m != nil {
		l.level, l.words = len(m[1]), m[2]
		return l
	}
	m := itemStart().FindStringSubmatch(words)
	if m == nil || ruler().MatchString(words) {
		return l
	}
	mark, rest := m[2]+m[3], words[len(m[0]):]
	if mark != "" && strings.HasPrefix(rest, "(") { // the brackets are a link's
		if m[3] != "" {
			return l
		}
		mark, rest = "", mark+rest
	}
	if mark != "" {
		end := offset + strings.Index(text, words) + len(m[0])
		star := starred().FindString(rest)
		l.box = box{start: end - len(mark), end: end}
		l.box.isTicked, l.box.isOptional = strings.ContainsAny(mark, ticks), star != ""
		rest = rest[len(star):]
	}
	l.isItem, l.written, l.words = true, m[1], strings.TrimSpace(rest)
	return l
}

// markUnderlinedHeadings finds the headings that are written as one line of words above a line of "=" or "-".
func markUnderlinedHeadings(lines []line) {
	for i := 1; i < len(lines); i++ {
		above := &lines[i-1]
		standsAlone := i == 1 || lines[i-2].isBlank()
		isWords := !above.isItem && above.level == 0 && !above.isBlank() && !ruler().MatchString(above.words)
		if standsAlone && isWords && !lines[i].isQuoted && underline().MatchString(lines[i].words) {
			above.level = 2
			if lines[i].words[0] == '=' {
				above.level = 1
			}
		}
	}
}

func indentOf(text string) (columns int) {
	for _, r := range text {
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
type quoting struct {
	end string
	// A plan that quotes a Markdown file seldom lengthens the outer fence, so the fences inside it are counted.
	isMarkdown bool
	inner      int
}

func (q *quoting) read(words string, mayBeFrontMatter bool) {
	language := strings.TrimLeft(words, "`~")
	mark := words[:len(words)-len(language)]
	isFence := len(mark) >= 3 && !strings.Contains(language, "`") && !strings.Contains(language, "~~")
	switch {
	case q.end == "-->" && strings.Contains(words, q.end), q.end == "---" && words == q.end:
		*q = quoting{}
	case q.end != "":
		if isFence && strings.HasPrefix(mark, q.end) {
			q.readInnerFence(language)
		}
	case isFence:
		*q = quoting{end: mark, isMarkdown: language == "markdown" || language == "md"}
	case strings.HasPrefix(words, "<!--") && !strings.Contains(words, "-->"):
		q.end = "-->"
	case mayBeFrontMatter && words == "---":
		q.end = words
	}
}

func (q *quoting) readInnerFence(language string) {
	switch {
	case language != "" && q.isMarkdown:
		q.inner++
	case language != "":
	case q.inner > 0:
		q.inner--
	default:
		*q = quoting{}
	}
}

// textOf joins lines as they are written, less the indentation that they share.
func textOf(lines []line) string {
	least := -1
	for _, l := range lines {
		width := len(l.text) - len(strings.TrimLeft(l.text, " \t"))
		if !l.isBlank() && (least < 0 || width < least) {
			least = width
		}
	}
	var text strings.Builder
	for _, l := range lines {
		if !l.isBlank() {
			text.WriteString(strings.TrimRight(l.text[least:], " \t"))
		}
		text.WriteByte('\n')
	}
	return strings.TrimRight(text.String(), "\n")
}

// paragraphs joins the texts that are not blank, with an empty line between them.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if strings.TrimSpace(text) != "" {
			kept = append(kept, strings.Trim(text, "\n"))
		}
	}
	return strings.Join(kept, "\n\n")
}
