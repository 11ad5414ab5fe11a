package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The expand package of the parser's library has no notion of an unknown value,
// and no bound on braces, so words are expanded here. Globs stay as they are written.

// expansion builds the fields of one word.
type expansion struct {
	a       *Analyser
	sc      *scope
	split   bool // unquoted values are split into fields
	pattern bool // quoted text is escaped, so that it matches only itself
	done    []string
	field   []byte
	open    bool
	size    int
}

func (e *expansion) add(text string) {
	if e.size += len(text); e.size <= maxText {
		e.field, e.open = append(e.field, text...), true
	}
}

func (e *expansion) addQuoted(text string) {
	if e.pattern {
		for _, special := range []string{`\`, "*", "?", "["} {
			text = strings.ReplaceAll(text, special, `\`+special)
		}
	}
	e.add(text)
}

func (e *expansion) endField() {
	if e.open {
		e.done, e.field, e.open = append(e.done, string(e.field)), e.field[:0], false
	}
}

// addValues adds the values of a variable or a substitution.
func (e *expansion) addValues(values []string, quoted bool) {
	for i, value := range values {
		if i > 0 && e.split {
			e.endField()
		} else if i > 0 {
			e.add(" ")
		}
		switch {
		case quoted:
			e.addQuoted(value)
		case e.split:
			e.addSplit(value)
		default:
			e.add(value)
		}
	}
}

func (e *expansion) addSplit(value string) {
	gaps := " \t\n"
	if ifs, ok := e.sc.get("IFS"); ok && len(ifs) == 1 && known(ifs[0]) {
		gaps = ifs[0]
	}
	for value != "" && e.size <= maxText {
		i := strings.IndexAny(value, gaps)
		if i < 0 {
			e.add(value)
			return
		}
		if i > 0 {
			e.add(value[:i])
		}
		e.endField()
		value = value[i+1:]
	}
}

func (e *expansion) parts(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			e.literal(part.Value, quoted)
		case *syntax.SglQuoted:
			if part.Dollar {
				e.addQuoted(unescape(part.Value))
			} else {
				e.addQuoted(part.Value)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				e.add("")
			}
			e.parts(part.Parts, true)
		default:
			e.addValues(e.a.substitute(e.sc, part), quoted)
		}
	}
}

func (e *expansion) literal(text string, quoted bool) {
	add := e.add
	if quoted {
		add = e.addQuoted
	}
	for {
		before, rest, found := strings.Cut(text, `\`)
		if add(before); !found || rest == "" {
			return
		}
		if quoted && !strings.Contains("$`\"\\\n", rest[:1]) {
			add(`\`)
		}
		if rest[0] != '\n' {
			e.addQuoted(rest[:1])
		}
		text = rest[1:]
	}
}

// substitute is the values of a part that starts with $, <( or the like.
func (a *Analyser) substitute(sc *scope, part syntax.WordPart) []string {
	switch part := part.(type) {
	case *syntax.ParamExp:
		return a.parameter(sc, part)
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 && part.Stmts[0].Cmd == nil { // $(<file)
			return []string{strings.TrimRight(a.redirect(sc, part.Stmts[0].Redirs, "").stdin, "\n")}
		}
		return []string{strings.TrimRight(a.nested(sc.child(), part.Stmts, unknownLine).out, "\n")}
	case *syntax.ProcSubst:
		out := a.nested(sc.child(), part.Stmts, unknownLine).out
		name := "/dev/fd/" + strconv.Itoa(63+len(a.written))
		a.remember(name, out)
		return []string{name}
	case *syntax.ArithmExp:
		defer a.leave()
		if a.enter() {
			a.arithmetic(sc, part)
		}
		return []string{someNumber}
	case *syntax.ExtGlob:
		return []string{someFile}
	}
	return []string{unknown}
}

// expand adds a word and returns the fields. A word that is too long is unknown.
func (e expansion) expand(parts []syntax.WordPart) []string {
	if len(parts) > 0 {
		if lit, ok := parts[0].(*syntax.Lit); ok && strings.HasPrefix(lit.Value, "~") {
			user, _, _ := strings.Cut(lit.Value, "/")
			e.addQuoted(e.a.home(e.sc, user[1:]))
			e.literal(lit.Value[len(user):], false)
			parts = parts[1:]
		}
	}
	e.parts(parts, false)
	e.endField()
	// Text that is spelt out in the command, such as a long script after -c, has not grown.
	if !e.a.spend(e.size+16*len(e.done)) || e.size > maxWord && e.size > sourceSize(parts) {
		return []string{unknown}
	}
	return e.done
}

func sourceSize(parts []syntax.WordPart) int {
	if len(parts) == 0 || len(parts) == 1 && isLiteral(parts[0]) {
		return 0
	}
	return int(parts[len(parts)-1].End().Offset()) - int(parts[0].Pos().Offset())
}

func isLiteral(part syntax.WordPart) bool { _, ok := part.(*syntax.Lit); return ok }

func (a *Analyser) home(sc *scope, user string) string {
	if user == "" || user == a.text(sc, "USER") {
		return a.text(sc, "HOME")
	}
	return unknown
}

// word expands a word that is not split, as in an assignment.
func (a *Analyser) word(sc *scope, word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(expansion{a: a, sc: sc}.expand(word.Parts), "")
}

func (a *Analyser) pattern(sc *scope, word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(expansion{a: a, sc: sc, pattern: true}.expand(word.Parts), "")
}

// fields expands the words of a command.
func (a *Analyser) fields(sc *scope, words []*syntax.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		variants, ok := braces(word)
		if !ok {
			fields = append(fields, unknown)
		}
		for _, parts := range variants {
			fields = append(fields, expansion{a: a, sc: sc, split: true}.expand(parts)...)
		}
	}
	return fields
}

// items expands a word of a list, where a glob stands for each of its matches in turn.
func (a *Analyser) items(sc *scope, word *syntax.Word) []string {
	if word == nil {
		return nil
	}
	items := a.fields(sc, []*syntax.Word{word})
	if countInLiterals(word, "*?[") > 0 {
		for i, item := range items {
			items[i] = someMatch(item)
		}
	}
	return items
}

func countInLiterals(word *syntax.Word, characters string) (count int) {
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			for _, r := range characters {
				count += strings.Count(lit.Value, string(r))
			}
		}
	}
	return count
}

// braces expands {a,b}. It reports false when that gives too much.
func braces(word *syntax.Word) ([][]syntax.WordPart, bool) {
	const mostBraces = 64
	count := countInLiterals(word, "{")
	size := int(word.End().Offset()) - int(word.Pos().Offset())
	if count > mostBraces || count > 0 && size > maxWord {
		return nil, false
	}
	split := syntax.Word{Parts: word.Parts}
	if count == 0 || !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{word.Parts}, true
	}
	return alternatives(split.Parts, 4*maxWord/max(size, 64))
}

func alternatives(parts []syntax.WordPart, most int) ([][]syntax.WordPart, bool) {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		endings, ok := endingsOf(part, most)
		if !ok || len(words)*len(endings) > most {
			return nil, false
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, ending := range endings {
				if len(endings) > 1 {
					word = slices.Clip(word)
				}
				longer = append(longer, append(word, ending...))
			}
		}
		words = longer
	}
	return words, true
}

func endingsOf(part syntax.WordPart, most int) (endings [][]syntax.WordPart, ok bool) {
	brace, isBrace := part.(*syntax.BraceExp)
	switch {
	case !isBrace:
		return [][]syntax.WordPart{{part}}, true
	case brace.Sequence:
		return [][]syntax.WordPart{{&syntax.Lit{Value: someNumber}}}, true
	}
	for _, elem := range brace.Elems {
		more, ok := alternatives(elem.Parts, most)
		if endings = append(endings, more...); !ok || len(endings) > most {
			return nil, false
		}
	}
	return endings, true
}
