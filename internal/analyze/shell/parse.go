package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/program"
)

// The parser takes a text whole or not at all. Bash runs it line by line, and parses
// backquotes and here-documents only when it expands them. This file finds what bash
// would run of a text that does not parse.

var errTooLong = errors.New("shell text is longer than 1 MiB")

// failedExpansion marks the point in a here-document at which bash gives up on it. It is a Unicode noncharacter, so
// real text does not hold it.
const failedExpansion = "\ufdd1"

// parse returns the statements that would run, and the first error in the text.
func (sc *scope) parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > program.MaxText {
		return nil, errTooLong
	}
	text = strings.ToValidUTF8(text, "?")
	stmts, err := sc.parseWhole(text)
	if sc.Dialect == program.AnyShell && mayBeForZsh(text, err) {
		sc.Dialect = program.Zsh
		if asZsh, err := sc.parseWhole(text); err == nil {
			return asZsh, nil
		}
		sc.Dialect = program.AnyShell
	}
	if err != nil {
		_, stmts = sc.parseUpToError(sc.repair(text))
		return stmts, fmt.Errorf("shell text does not parse: %w", err)
	}
	return stmts, nil
}

// parseWhole parses text with no repairs. Once the budget is spent it returns no error, which ends every loop in
// this file.
func (sc *scope) parseWhole(text string) ([]*syntax.Stmt, error) {
	if !sc.Spend(16 * len(text)) {
		return nil, nil
	}
	if sc.isZsh() {
		// The parser's zsh is younger than its bash, so what it refuses gets a second reading.
		file, err := syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
		if err == nil {
			return file.Stmts, nil
		}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	return file.Stmts, err
}

// errorOffset returns the byte offset in the text at which the parser failed.
func errorOffset(err error) int {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(parseErr.Pos.Offset())
	}
	langErr, _ := errors.AsType[syntax.LangError](err)
	return int(langErr.Pos.Offset())
}

// parseUpToError returns the longest run of whole lines at the start of text that parses, and its statements.
func (sc *scope) parseUpToError(text string) (string, []*syntax.Stmt) {
	for {
		stmts, err := sc.parseWhole(text)
		if err == nil {
			return text, stmts
		}
		// If the cut leaves a command unfinished, the next error is at that command's start.
		text = withoutLastLine(text[:min(len(text), errorOffset(err)+1)])
		for strings.HasSuffix(text, "\\\n") {
			text = withoutLastLine(text)
		}
	}
}

func withoutLastLine(text string) string {
	return text[:strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n')+1]
}

// repair removes the syntax errors that would not stop bash, which are those in here-documents and backquotes.
func (sc *scope) repair(text string) string {
	const mostBackquotes = 8 // each costs a parse of the whole text
	text = sc.repairHereDocuments(text)
	for range mostBackquotes {
		_, err := sc.parseWhole(text)
		if err == nil {
			break
		}
		before := text[:min(len(text), errorOffset(err))]
		start := strings.LastIndexByte(before, '`')
		end := len(before) + indexBackquote(text[len(before):]) + 1
		// An error that is not inside a pair of backquotes stops bash too.
		if strings.Count(before, "`")%2 == 0 || end == len(before) {
			break
		}
		text = text[:start] + sc.repairBackquotes(text[start:end]) + text[end:]
	}
	return text
}

// repairHereDocuments repairs the body of each unquoted here-document. It finds them by searching for "<<", since
// the text has no syntax tree. If a "<<" is something else, such as a shift, there is rarely a line that closes it,
// and so nothing is changed.
func (sc *scope) repairHereDocuments(text string) string {
	var mended strings.Builder
	lines := slices.Collect(strings.Lines(text))
	for len(lines) > 0 {
		line := lines[0]
		lines = lines[1:]
		mended.WriteString(line)
		for _, rest := range strings.Split(strings.ReplaceAll(line, "<<<", ""), "<<")[1:] {
			if !sc.Spend(16 * len(lines)) {
				return text
			}
			delimiter, quoted := delimiterOf(rest)
			n := slices.IndexFunc(lines, func(line string) bool { return strings.Trim(line, "\t\n") == delimiter })
			if delimiter == "" || n < 0 {
				continue
			}
			body := strings.Join(lines[:n], "")
			if !quoted {
				body = sc.repairBody(body)
			}
			mended.WriteString(body + lines[n])
			lines = lines[n+1:]
		}
	}
	return mended.String()
}

// delimiterOf returns the delimiter at the start of the text after "<<", and whether it is quoted.
func delimiterOf(text string) (delimiter string, quoted bool) {
	word := strings.TrimLeft(strings.TrimPrefix(text, "-"), " \t")
	word = word[:strings.IndexAny(word+"\n", " \t\n;&|<>()")]
	delimiter = strings.Trim(word, `'"\`)
	return delimiter, delimiter != word
}

// repairBody makes the body of an unquoted here-document parse. Bash gets past bad text in backquotes. At any other
// bad substitution it stops, and does not run the command.
func (sc *scope) repairBody(body string) string {
	body = sc.repairBackquotes(body)
	ending := ""
	for sc.Spend(16 * len(body)) {
		_, err := syntax.NewParser().Document(strings.NewReader(body))
		if err == nil {
			break
		}
		start := strings.LastIndexAny(body[:min(len(body), errorOffset(err)+1)], "$`")
		body = body[:max(0, start)]
		ending = failedExpansion + "\n"
	}
	return body + ending
}

// repairBackquotes cuts the text in each pair of backquotes down to the lines that would run.
func (sc *scope) repairBackquotes(text string) string {
	var mended strings.Builder
	for {
		start := indexBackquote(text) + 1
		length := indexBackquote(text[start:])
		if length < 0 {
			return mended.String() + text
		}
		runs, _ := sc.parseUpToError(text[start : start+length])
		mended.WriteString(text[:start] + runs + "`")
		text = text[start+length+1:]
	}
}

// indexBackquote returns the index of the first backquote that is not escaped, or -1.
func indexBackquote(text string) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '`':
			return i
		}
	}
	return -1
}
