package weaken

import (
	"path"
	"regexp"
	"strings"
)

type kind int

const (
	isGroup kind = iota
	isTest
	isHelper
)

// always is the weight of a skip with no condition. One with a condition weighs 1, so that both a further skip and
// the loss of a condition show as a rise.
const always = 1 << 10

// A block is a declaration and the lines indented under it. Indentation serves every language alike, and a literal
// that was misread spoils one block, where counting brackets would spoil the rest of the file.
type block struct {
	kind       kind
	path, name string
	parent     *block
	indent     int
	bodyIndent int      // of the first line under it, or -1
	body       []string // its own lines, without its name
	skips      int      // once the scan is over, with those of the blocks around it
	focused    bool
	hidden     bool   // it is in a helper
	match      *block // the same test on the other side of the change
}

// lateName matches a name that follows a table of cases, or that a formatter put on a line of its own.
var lateName = re(`\)\(("+),|^\s*("+),$`)

type scanner struct {
	*style
	blocks   []*block // the file first, and parents before their children
	open     *block
	nextTest bool
	nextSkip int
	hasFocus bool
}

// scan returns the tests that a runner would collect from a file.
func scan(file, text string, tags []string) []*block {
	st := styleOf(file)
	if st == nil || text == "" {
		return nil
	}
	root := &block{path: file, name: path.Base(file), indent: -1}
	if st.built != nil && !st.built(file, text, tags) {
		root.skips = 1
	}
	s := scanner{style: st, blocks: []*block{root}, open: root}
	src, at := mask(st.syntax, text), 0
	for code := range strings.Lines(src.code) {
		if code := strings.TrimRight(code, " \t\n"); code != "" {
			s.line(code, src.text[at:at+len(code)])
		}
		at += len(code)
	}
	tests := s.tests()
	if len(tests) == 0 && st.wholeFile {
		return []*block{root}
	}
	return tests
}

func (s *scanner) line(code, text string) {
	indent := indentOf(code)
	// A line that starts with a bracket may go on with a declaration that was too long for one line.
	continues := strings.Contains(")]{", code[indent:indent+1])
	for indent < s.open.indent || indent == s.open.indent && !continues {
		s.open = s.open.parent
	}
	if b := s.open; b.bodyIndent < 0 {
		b.bodyIndent = indent
	}
	s.nextTest = s.nextTest || has(s.testNext, code)
	if has(s.skipNext, code) {
		s.nextSkip += weight(code, false)
	}
	declares := s.declare(code, text)
	if !declares {
		s.open.body = append(s.open.body, text)
	}
	if b := s.open; b.name == "" {
		from, to, _ := nameIn(lateName, code)
		b.name = text[from:to]
	}
	if has(s.skip, code) {
		s.open.skips += weight(code, !declares && indent > s.open.bodyIndent)
	}
	if has(s.focus, code) {
		s.open.focused, s.hasFocus = true, true
	}
}

func (s *scanner) declare(code, text string) bool {
	for _, k := range []kind{isGroup, isTest, isHelper} {
		from, to, ok := nameIn([]*regexp.Regexp{isGroup: s.group, isTest: s.test, isHelper: s.helper}[k], code)
		if !ok {
			continue
		}
		if k == isHelper && s.nextTest {
			k = isTest
		}
		b := &block{
			kind: k, path: s.open.path, name: text[from:to], parent: s.open, skips: s.nextSkip,
			indent: indentOf(code), bodyIndent: -1, body: []string{text[to:]},
		}
		s.blocks, s.open, s.nextTest, s.nextSkip = append(s.blocks, b), b, false, 0
		return true
	}
	return false
}

func (s *scanner) tests() []*block {
	var tests []*block
	for _, b := range s.blocks[1:] {
		b.skips += b.parent.skips
		b.focused = b.focused || b.parent.focused
		b.hidden = b.parent.hidden || b.parent.kind == isHelper
		if b.kind == isTest && !b.hidden {
			tests = append(tests, b)
		}
	}
	for _, t := range tests {
		if s.hasFocus && !t.focused {
			t.skips += always
		}
	}
	return tests
}

func weight(code string, nested bool) int {
	if nested || conditional.MatchString(code) {
		return 1
	}
	return always
}

func has(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}

func nameIn(pattern *regexp.Regexp, code string) (from, to int, ok bool) {
	if pattern == nil {
		return 0, 0, false
	}
	m := pattern.FindStringSubmatchIndex(code)
	for i := 2; i < len(m); i += 2 {
		if m[i] >= 0 {
			return m[i], m[i+1], true
		}
	}
	return 0, 0, false
}
