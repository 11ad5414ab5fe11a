package shell

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// This file has what zsh does otherwise than bash. It is the shell of macOS.

func (sc *scope) isZsh() bool { return sc.Dialect == program.Zsh }

// mayBeForZsh reports whether a text for an unknown shell has something that only zsh would understand. bashError is
// what bash's parser has made of it.
func mayBeForZsh(text string, bashError error) bool {
	if _, isOtherLanguage := errors.AsType[syntax.LangError](bashError); isOtherLanguage {
		return true
	}
	// Other errors are mostly mistakes, of which zsh would take "echo (done)" for a pattern.
	at := errorOffset(bashError)
	hasQualifier := bashError != nil && at > 0 && at < len(text) && text[at] == '(' && text[at-1] != ' '
	hasOwnWords := bashError != nil && containsAny(text, "for ", "foreach ", " }", "&!", "&|")
	return hasQualifier || hasOwnWords || containsAny(text, ">! ", "*(N", "*(.", "*(/", "*(D")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// names returns the name of a function or a loop's variable, or all of them where zsh has several.
func names(one *syntax.Lit, many []*syntax.Lit) (all []string) {
	if one != nil {
		return []string{one.Value}
	}
	for _, name := range many {
		all = append(all, name.Value)
	}
	return all
}

// addZshParameter adds the values of $name or ${...}. zsh gives each element of an array a field, and splits a value
// only if it is asked to, as by ${=name}.
func (e *expansion) addZshParameter(p *syntax.ParamExp, quoted bool) {
	values := e.sc.zshParameter(p)
	index, _ := p.Index.(*syntax.Word)
	staysApart := p.Flags != nil || p.Param != nil && p.Param.Value == "@" || index != nil && index.Lit() == "@"
	switch {
	case p.Split == syntax.OptOn:
		e.addValues(values, false)
	case quoted && !staysApart:
		e.addQuoted(strings.Join(values, " "))
	case quoted:
		e.addValues(values, true)
	case p.GlobSubst == syntax.OptOn || !e.split:
		e.add(strings.Join(values, " "))
	default:
		e.addValues(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }), true)
	}
}

// zshParameter is parameter with zsh's nesting, flags and modifiers.
func (sc *scope) zshParameter(p *syntax.ParamExp) []string {
	defer sc.Leave()
	if !sc.Enter() {
		return []string{unknown}
	}
	values := sc.parameter(p)
	if p.NestedParam != nil {
		inner := expansion{sc: sc}.expand([]syntax.WordPart{p.NestedParam})
		if p.Exp == nil && p.Repl == nil && p.Slice == nil && p.Index == nil && !p.Length {
			values = inner
		}
	}
	switch {
	case p.IsSet || p.Subscripts != nil:
		return []string{unknown}
	case p.Flags == nil || p.Flags.Value == "@":
	case strings.Trim(p.Flags.Value, "@") == "f":
		values = strings.Split(strings.Join(values, "\n"), "\n")
	default:
		return []string{unknown}
	}
	for _, modifier := range p.Modifiers {
		values = sc.mapValues(values, func(value string) string { return sc.modify(value, modifier.Value) })
	}
	return values
}

// modify applies a modifier such as the h of ${file:h}.
func (sc *scope) modify(value, modifier string) string {
	if !call.Known(path.Base(value)) && modifier != "r" {
		return unknown
	}
	switch modifier {
	case "h":
		return path.Dir(strings.TrimSuffix(value, "/"))
	case "t":
		return path.Base(value)
	case "r":
		return strings.TrimSuffix(value, path.Ext(value))
	case "e":
		return strings.TrimPrefix(path.Ext(value), ".")
	case "a", "A":
		return sc.Path(value)
	}
	return unknown
}

// zshElements applies a subscript. zsh counts from 1, or from the end, and a name with no subscript is the whole array.
// A single value may be a text, of which a subscript takes a character, but agents seldom do that.
func zshElements(values []string, index syntax.ArithmExpr) []string {
	word, _ := index.(*syntax.Word)
	if index == nil || word != nil && (word.Lit() == "@" || word.Lit() == "*") {
		return values
	}
	if word == nil || !call.Known(strings.Join(values, "")) {
		return []string{unknown}
	}
	from, to, isRange := strings.Cut(word.Lit(), ",")
	if !isRange {
		to = from
	}
	position := func(text string) int {
		n, _ := strconv.Atoi(text) // Anything else gives 0, which is out of range.
		if n < 0 {
			return n + len(values) + 1
		}
		return n
	}
	if first, last := position(from), position(to); 1 <= first && first <= last && last <= len(values) {
		return values[first-1 : last]
	}
	return []string{unknown}
}

// withPlainGlobs returns the word without zsh's own patterns. A qualifier that only changes how a glob is expanded, as
// in *.go(N), is dropped. A word with any other stands for some of the files that its glob could match.
func (sc *scope) withPlainGlobs(word *syntax.Word) *syntax.Word {
	if countInLiterals(word, "(*") == 0 {
		return word
	}
	plain, isNarrowed := &syntax.Word{}, false
	for i, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			copied := *lit
			qualifier, isGroup := strings.CutPrefix(lit.Value, "(")
			switch {
			case isGroup && (i < len(word.Parts)-1 || strings.Contains(qualifier, "|")):
				copied.Value, isNarrowed = "*", true
			case isGroup:
				sc.Effects.DotGlob = sc.Effects.DotGlob || strings.Contains(qualifier, "D")
				copied.Value, isNarrowed = "", isNarrowed || strings.Trim(qualifier, "ND)") != ""
			}
			// In zsh, **/ goes down any number of folders.
			isNarrowed = isNarrowed || strings.Contains(lit.Value, "**/")
			part = &copied
		}
		plain.Parts = append(plain.Parts, part)
	}
	if isNarrowed {
		forgetMatches(plain)
	}
	return plain
}

// forgetMatches makes what each glob of a word matches unknown. The word's literals must be its own.
func forgetMatches(word *syntax.Word) {
	for i, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			lit.Value = program.SomeMatch(lit.Value)
			if i > 0 {
				lit.Value = strings.Replace(lit.Value, program.SomeFile, unknown, 1)
			}
		}
	}
}
