package report

import (
	"strings"

	"loopguard/internal/sys/lazy"
)

// This file reads the little Markdown that both renderings keep of an agent's text, which is its code. All else is
// shown as it was written.

// block is a run of ordinary lines, or the lines of a fenced piece of code.
type block struct {
	IsCode bool
	Text   string
}

// span is a part of an ordinary line.
type span struct {
	IsCode bool
	Text   string
}

var (
	fenceLine = lazy.Regexp("^\\s*(```+)[^`]*$")
	backticks = lazy.Regexp("`+")
	// bold matches words that a model has stressed, and not a glob such as **/*.go or a power such as 2**8.
	bold = lazy.Regexp(`(^|[\s(])\*\*([\pL\pN][^*\n]*)\*\*`)
)

// blocks divides a text at its fences. A fence that is never closed runs to the end.
func blocks(words string) (all []block) {
	var lines []string
	fence := ""
	endBlock := func() {
		if joined := strings.Trim(strings.Join(lines, "\n"), "\n"); strings.TrimSpace(joined) != "" {
			all = append(all, block{IsCode: fence != "", Text: joined})
		}
		lines = nil
	}
	for line := range strings.SplitSeq(words, "\n") {
		switch mark := fenceLine().FindStringSubmatch(line); {
		case mark != nil && fence == "":
			endBlock()
			fence = mark[1]
		case mark != nil && len(mark[1]) >= len(fence) && strings.TrimSpace(line) == mark[1]:
			endBlock()
			fence = ""
		default:
			lines = append(lines, line)
		}
	}
	endBlock()
	return all
}

// spans divides a text at the backticks that pair up within a line, and drops the marks of bold words.
func spans(words string) (all []span) {
	addText := func(plain string) {
		if plain != "" {
			all = append(all, span{Text: bold().ReplaceAllString(plain, "$1$2")})
		}
	}
	runs, done := backticks().FindAllStringIndex(words, -1), 0
	for i := 0; i < len(runs); i++ {
		for j := i + 1; j < len(runs) && !strings.Contains(words[runs[j-1][1]:runs[j][0]], "\n"); j++ {
			if runs[j][1]-runs[j][0] != runs[i][1]-runs[i][0] {
				continue
			}
			if code := strings.TrimSpace(words[runs[i][1]:runs[j][0]]); code != "" {
				addText(words[done:runs[i][0]])
				all = append(all, span{IsCode: true, Text: code})
				done, i = runs[j][1], j
			}
			break
		}
	}
	addText(words[done:])
	return all
}
