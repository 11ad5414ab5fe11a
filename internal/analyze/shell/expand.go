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
	sc       *scope
	split    bool     // unquoted values are split into fields
	pattern  bool     // quoted text is escaped, so that it matches only itself
	finished []string // the complete fields
	field    []byte   // the field that is being built
	open     bool     // a field has been started, even if it is empty, as by ""
	size     int      // the bytes added so far, counting those that were dropped
}

// add appends text to the current field. Past program.MaxText it only counts the bytes.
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
		e.finished = append(e.finished, string(e.field))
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

// addSplit adds an unquoted value, and starts a new field at each character of IFS.
func (e *expansion) addSplit(value string) {
	separators := " \t\n"
	if ifs, ok := e.sc.get("IFS"); ok && len(ifs) == 1 && call.Known(ifs[0]) {
		separators = ifs[0]
	}
	for value != "" && e.size <= program.MaxText {
		i := strings.IndexAny(value, separators)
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

// parts adds the parts of a word. They are quoted if they stand inside double quotes.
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
		case *syntax.ParamExp:
			if e.sc.isZsh() {
				e.addZshParameter(part, quoted)
			} else {
				e.addValues(e.sc.parameter(part), quoted)
			}
		default:
			e.addValues(e.sc.substitute(part), quoted)
		}
	}
}

// literal adds literal text and removes its backslashes. Inside double quotes a backslash escapes only a few
// characters, and stays before any other.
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

// substitute returns the values of a part that starts with $, <( or the like, and follows the commands in it.
func (sc *scope) substitute(part syntax.WordPart) []string {
	switch part := part.(type) {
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

// expand expands the parts of one word, with any leading tilde, and returns the fields. A word that grows too long
// is unknown.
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
	// Text that is spelt out in the command, such as a long script after -c, is long without having grown.
	grewTooLong := e.size > maxWord && e.size > sourceSize(parts)
	if !e.sc.Spend(e.size+16*len(e.finished)) || grewTooLong {
		return []string{unknown}
	}
	return e.finished
}

// sourceSize returns how many bytes the parts take up in the shell text. It returns 0 for a lone unquoted literal,
// which may have been made by brace expansion and so have no position.
func sourceSize(parts []syntax.WordPart) int {
	if len(parts) == 0 {
		return 0
	}
	if _, isLiteral := parts[0].(*syntax.Lit); isLiteral && len(parts) == 1 {
		return 0
	}
	return int(parts[len(parts)-1].End().Offset()) - int(parts[0].Pos().Offset())
}

// home returns the folder that ~user stands for. Only the current user's is known.
func (sc *scope) home(user string) string {
	if user == "" || user == sc.valueOf("USER") {
		return sc.valueOf("HOME")
	}
	return unknown
}

// word expands a word that is not split into fields, as in an assignment.
func (sc *scope) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(expansion{sc: sc}.expand(word.Parts), "")
}

// pattern expands a word into a pattern, in which quoted characters match only themselves.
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
		if sc.isZsh() {
			word = sc.withPlainGlobs(word)
		}
		variants, ok := expandBraces(word)
		if !ok {
			fields = append(fields, unknown)
		}
		for _, parts := range variants {
			fields = append(fields, expansion{sc: sc, split: true}.expand(parts)...)
		}
	}
	return fields
}

// items expands a word in a for loop or an array. A glob becomes one partly unknown name, which stands for each of
// its matches.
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

// countInLiterals counts how often any of the characters occurs unquoted in a word.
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

// expandBraces returns the words that {a,b} expands to. It reports false if they would be too many or too long.
func expandBraces(word *syntax.Word) ([][]syntax.WordPart, bool) {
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

// alternatives returns every combination of the parts' choices. It reports false if there are more than limit.
func alternatives(parts []syntax.WordPart, limit int) ([][]syntax.WordPart, bool) {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		endings, ok := choicesOf(part, limit)
		if !ok || len(words)*len(endings) > limit {
			return nil, false
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, ending := range endings {
				// Clipping makes append copy, so that the combinations do not share an array.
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

// choicesOf returns the ways in which one part can continue a word. A sequence such as {1..9} gives one unknown
// number.
func choicesOf(part syntax.WordPart, limit int) (endings [][]syntax.WordPart, ok bool) {
	brace, isBrace := part.(*syntax.BraceExp)
	switch {
	case !isBrace:
		return [][]syntax.WordPart{{part}}, true
	case brace.Sequence:
		return [][]syntax.WordPart{{&syntax.Lit{Value: program.SomeNumber}}}, true
	}
	for _, elem := range brace.Elems {
		more, ok := alternatives(elem.Parts, limit)
		endings = append(endings, more...)
		if !ok || len(endings) > limit {
			return nil, false
		}
	}
	return endings, true
}
