package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// The expand package of the parser's library has no notion of an unknown value,
// and no bound on braces, so words are expanded here. Globs stay as they are written.

// expansion builds the fields of one word.
type expansion struct {
	sc      *scope
	split   bool // unquoted values are split into fields
	pattern bool // quoted text is escaped, so that it matches only itself
	done    []string
	field   []byte
	open    bool
	size    int
}

func (e *expansion) add(text string) {
	e.size += len(text)
	if e.size <= program.MaxText {
		e.field = append(e.field, text...)
		e.open = true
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
		e.done = append(e.done, string(e.field))
		e.field = e.field[:0]
		e.open = false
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
	if ifs, ok := e.sc.get("IFS"); ok && len(ifs) == 1 && call.Known(ifs[0]) {
		gaps = ifs[0]
	}
	for value != "" && e.size <= program.MaxText {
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
				e.addQuoted(program.Unescape(part.Value))
			} else {
				e.addQuoted(part.Value)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				e.add("")
			}
			e.parts(part.Parts, true)
		default:
			e.addValues(e.sc.substitute(part), quoted)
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
		add(before)
		if !found || rest == "" {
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
func (sc *scope) substitute(part syntax.WordPart) []string {
	switch part := part.(type) {
	case *syntax.ParamExp:
		return sc.parameter(part)
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 && part.Stmts[0].Cmd == nil { // $(<file)
			return []string{strings.TrimRight(sc.redirect(part.Stmts[0].Redirs, "").stdin, "\n")}
		}
		return []string{strings.TrimRight(sc.child().nested(part.Stmts, unknownLine).Out, "\n")}
	case *syntax.ProcSubst:
		return []string{sc.Pipe(sc.child().nested(part.Stmts, unknownLine).Out)}
	case *syntax.ArithmExp:
		defer sc.Leave()
		if sc.Enter() {
			sc.arithmetic(part)
		}
		return []string{program.SomeNumber}
	case *syntax.ExtGlob:
		return []string{program.SomeFile}
	}
	return []string{unknown}
}

// expand adds a word and returns the fields. A word that is too long is unknown.
func (e expansion) expand(parts []syntax.WordPart) []string {
	if len(parts) > 0 {
		if lit, ok := parts[0].(*syntax.Lit); ok && strings.HasPrefix(lit.Value, "~") {
			user, _, _ := strings.Cut(lit.Value, "/")
			e.addQuoted(e.sc.home(user[1:]))
			e.literal(lit.Value[len(user):], false)
			parts = parts[1:]
		}
	}
	e.parts(parts, false)
	e.endField()
	// Text that is spelt out in the command, such as a long script after -c, has not grown.
	if !e.sc.Spend(e.size+16*len(e.done)) || e.size > maxWord && e.size > sourceSize(parts) {
		return []string{unknown}
	}
	return e.done
}

func sourceSize(parts []syntax.WordPart) int {
	if len(parts) == 0 {
		return 0
	}
	if _, isLiteral := parts[0].(*syntax.Lit); isLiteral && len(parts) == 1 {
		return 0
	}
	return int(parts[len(parts)-1].End().Offset()) - int(parts[0].Pos().Offset())
}

func (sc *scope) home(user string) string {
	if user == "" || user == sc.text("USER") {
		return sc.text("HOME")
	}
	return unknown
}

// word expands a word that is not split, as in an assignment.
func (sc *scope) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(expansion{sc: sc}.expand(word.Parts), "")
}

func (sc *scope) pattern(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(expansion{sc: sc, pattern: true}.expand(word.Parts), "")
}

// fields expands the words of a command.
func (sc *scope) fields(words []*syntax.Word) []string {
	fields := make([]string, 0, len(words))
	for _, word := range words {
		variants, ok := braces(word)
		if !ok {
			fields = append(fields, unknown)
		}
		for _, parts := range variants {
			fields = append(fields, expansion{sc: sc, split: true}.expand(parts)...)
		}
	}
	return fields
}

// items expands a word of a list, where a glob stands for each of its matches in turn.
func (sc *scope) items(word *syntax.Word) []string {
	if word == nil {
		return nil
	}
	items := sc.fields([]*syntax.Word{word})
	if countInLiterals(word, "*?[") > 0 {
		for i, item := range items {
			items[i] = program.SomeMatch(item)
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
		return [][]syntax.WordPart{{&syntax.Lit{Value: program.SomeNumber}}}, true
	}
	for _, elem := range brace.Elems {
		more, ok := alternatives(elem.Parts, most)
		endings = append(endings, more...)
		if !ok || len(endings) > most {
			return nil, false
		}
	}
	return endings, true
}
