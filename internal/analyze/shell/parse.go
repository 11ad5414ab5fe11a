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

// failedExpansion, a noncharacter, ends a here-document at the point where bash gives up on it.
const failedExpansion = "\ufdd1"

// parse returns the statements that would run, and the first error in the text.
func (sc *scope) parse(text string) ([]*syntax.Stmt, error) {
	if len(text) > program.MaxText {
		return nil, errTooLong
	}
	text = strings.ToValidUTF8(text, "?")
	stmts, err := sc.parseWhole(text)
	if err != nil {
		_, stmts = sc.beforeError(sc.mend(text))
		return stmts, fmt.Errorf("shell text does not parse: %w", err)
	}
	return stmts, nil
}

// parseWhole finds no error once the budget is spent, which ends every loop in this file.
func (sc *scope) parseWhole(text string) ([]*syntax.Stmt, error) {
	if !sc.Spend(16 * len(text)) {
		return nil, nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	return file.Stmts, err
}

func offsetOf(err error) int {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(parseErr.Pos.Offset())
	}
	langErr, _ := errors.AsType[syntax.LangError](err)
	return int(langErr.Pos.Offset())
}

// beforeError is the longest run of whole lines at the start of text that parses.
func (sc *scope) beforeError(text string) (string, []*syntax.Stmt) {
	for {
		stmts, err := sc.parseWhole(text)
		if err == nil {
			return text, stmts
		}
		// If the cut leaves a command unfinished, the next error is at that command's start.
		text = withoutLastLine(text[:min(len(text), offsetOf(err)+1)])
		for strings.HasSuffix(text, "\\\n") {
			text = withoutLastLine(text)
		}
	}
}

func withoutLastLine(text string) string {
	return text[:strings.LastIndexByte(strings.TrimSuffix(text, "\n"), '\n')+1]
}

// mend takes out the errors that would not stop bash.
func (sc *scope) mend(text string) string {
	const mostBackquotes = 8 // each costs a parse of the whole text
	text = sc.mendHereDocuments(text)
	for range mostBackquotes {
		_, err := sc.parseWhole(text)
		if err == nil {
			break
		}
		before := text[:min(len(text), offsetOf(err))]
		start := strings.LastIndexByte(before, '`')
		end := len(before) + indexBackquote(text[len(before):]) + 1
		if strings.Count(before, "`")%2 == 0 || end == len(before) {
			break
		}
		text = text[:start] + sc.mendBackquotes(text[start:end]) + text[end:]
	}
	return text
}

// mendHereDocuments goes by the look of the text, since there is no tree. If a "<<" is
// something else, there is hardly a line to close it, and so nothing is changed.
func (sc *scope) mendHereDocuments(text string) string {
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
				body = sc.mendBody(body)
			}
			mended.WriteString(body + lines[n])
			lines = lines[n+1:]
		}
	}
	return mended.String()
}

// delimiterOf reads the word after "<<".
func delimiterOf(text string) (delimiter string, quoted bool) {
	word := strings.TrimLeft(strings.TrimPrefix(text, "-"), " \t")
	word = word[:strings.IndexAny(word+"\n", " \t\n;&|<>()")]
	delimiter = strings.Trim(word, `'"\`)
	return delimiter, delimiter != word
}

// mendBody makes the body of an unquoted here-document parse. Bash gets past bad text in
// backquotes. At any other bad substitution it stops, and does not run the command.
func (sc *scope) mendBody(body string) string {
	body = sc.mendBackquotes(body)
	ending := ""
	for sc.Spend(16 * len(body)) {
		_, err := syntax.NewParser().Document(strings.NewReader(body))
		if err == nil {
			break
		}
		start := strings.LastIndexAny(body[:min(len(body), offsetOf(err)+1)], "$`")
		body = body[:max(0, start)]
		ending = failedExpansion + "\n"
	}
	return body + ending
}

// mendBackquotes cuts the text in each pair of backquotes down to what would run.
func (sc *scope) mendBackquotes(text string) string {
	var mended strings.Builder
	for {
		start := indexBackquote(text) + 1
		length := indexBackquote(text[start:])
		if length < 0 {
			return mended.String() + text
		}
		runs, _ := sc.beforeError(text[start : start+length])
		mended.WriteString(text[:start] + runs + "`")
		text = text[start+length+1:]
	}
}

// indexBackquote finds the first backquote that is not escaped.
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
