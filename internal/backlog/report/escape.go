package report

import (
	"strings"

	"loopguard/internal/sys/lazy"
)

// This file writes foreign text into GitHub's Markdown. A backslash does not stop GitHub from finding a mention or an
// issue, since it looks for those in the rendered text. It leaves code alone, so each word that could mean something
// is written as code.

var (
	word = lazy.Regexp(`\S+`)
	// meaningful matches a word that could be markup, a mention, an issue, a link, an emoji, a formula or a commit.
	meaningful = lazy.Regexp("[\\\\`*\\[\\]<>@#$&|~]" + `|\D:|:\D|^:|(?:^|[^\pL\pN])_|_(?:$|[^\pL\pN])` +
		`|(?i:(?:gh|ghsa|cve)-\w|www\.|/(?:issues|pull)/\d)|[0-9a-f]{7}`)
	// closing matches a keyword before an issue. Code does not help here if the body becomes a commit's message.
	closing = lazy.Regexp(`(?i)(clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing))` +
		`(:?\s*(?:\S*#\d|gh-\d|https?://))`)
	bullet   = lazy.Regexp(`^[-+*] +`)
	numbered = lazy.Regexp(`^(\d+)([.)](?: |$))`)
	heading  = lazy.Regexp(`^#{1,6} +`)
	// longRun matches more backticks than are of any use. GitHub pairs no run that is longer than 80.
	longRun = lazy.Regexp("`{9,}")
)

// quote writes a text as a block quote that holds nothing but words and code.
func quote(words string) string {
	var parts []string
	for _, b := range blocks(words) {
		if b.IsCode {
			parts = append(parts, codeBlock(b.Text))
			continue
		}
		lines := strings.Split(b.Text, "\n")
		for i, line := range lines {
			lines[i] = paragraphLine(line)
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	lines := strings.Split(strings.Join(parts, "\n\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight("> "+line, " ")
	}
	return strings.Join(lines, "\n")
}

// paragraphLine writes a text that starts a line, where more characters have a meaning than elsewhere.
func paragraphLine(line string) string {
	line = heading().ReplaceAllString(bullet().ReplaceAllString(oneLine(line), "• "), "")
	line = numbered().ReplaceAllString(inline(line), `$1\$2`)
	if strings.IndexAny(line, "-+=") == 0 {
		return `\` + line
	}
	return line
}

// inline writes a text within a line.
func inline(words string) string {
	var parts []span
	for _, s := range spans(oneLine(words)) {
		if s.IsCode {
			parts = appendSpan(parts, s)
			continue
		}
		done := 0
		for _, at := range word().FindAllStringIndex(s.Text, -1) {
			// The punctuation of the sentence around a word stays outside the code.
			start := at[1] - len(strings.TrimLeft(s.Text[at[0]:at[1]], `("'`))
			core := strings.TrimRight(s.Text[start:at[1]], `.,;:!?)"'`)
			if core != "&" && meaningful().MatchString(core) {
				parts = appendSpan(parts, span{Text: s.Text[done:start]})
				parts = appendSpan(parts, span{IsCode: true, Text: core})
				done = start + len(core)
			}
		}
		parts = appendSpan(parts, span{Text: s.Text[done:]})
	}
	var out strings.Builder
	for _, s := range parts {
		if s.IsCode {
			s.Text = codeSpan(s.Text)
		}
		out.WriteString(s.Text)
	}
	return out.String()
}

// appendSpan joins two pieces of code that touch, since their backticks would otherwise run together.
func appendSpan(parts []span, next span) []span {
	last := len(parts) - 1
	switch {
	case next.Text == "":
	case last >= 0 && parts[last].IsCode == next.IsCode:
		parts[last].Text += next.Text
	default:
		parts = append(parts, next)
	}
	return parts
}

// codeSpan writes a text within a line, as code.
func codeSpan(code string) string {
	code, mark := prepareCode(oneLine(code), "`")
	if code == "" || strings.HasPrefix(code, "`") || strings.HasSuffix(code, "`") {
		code = " " + code + " "
	}
	return mark + code + mark
}

func codeBlock(code string) string {
	code, fence := prepareCode(code, "```")
	return fence + "\n" + code + "\n" + fence
}

// prepareCode returns a text that closes no issue, and a run of backticks that is longer than any in it.
func prepareCode(code, shortest string) (prepared, mark string) {
	const wordJoiner = "\u2060" // It takes up no room.
	code = closing().ReplaceAllString(longRun().ReplaceAllString(code, "````````…"), "${1}"+wordJoiner+"${2}")
	for mark = shortest; strings.Contains(code, mark); {
		mark += "`"
	}
	return code, mark
}
