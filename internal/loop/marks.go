package loop

import (
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

// This file reads the marked lines by which an agent says more than its verdict.

// lineStart is what a model may put before a mark: an indent, a bullet, a heading's sign or emphasis. It leaves out the
// ">" of a quotation and the "+" of a diff.
const lineStart = `^\s*(?:- |\d+\. )?` + markdown

// In each of these, the group is the rest of the line. Only capitals count, so that prose is not taken for a mark.
var (
	noChangeMark  = lazy.Regexp(lineStart + `NO CHANGE` + markdown + `:(.*)`)
	justifiedMark = lazy.Regexp(lineStart + `TESTS` + markdown + `:` + markdown + `JUSTIFIED([^[:alnum:]].*|$)`)
)

var (
	// leadingMarks matches the punctuation and Markdown before a reason, but not a backtick that opens a name.
	leadingMarks = lazy.Regexp("^(?:[\\s*_:.,;–—-]|`+(?:[\\s:]|$))*")
	// placeholder matches what stands for the reason in a prompt, which a model may repeat.
	placeholder = lazy.Regexp(`(?i)^[<\[]?(?:why|(?:your |the |its )?reason)[>\]]?(?:$|[.,` + "`])")
	// denial matches a reason that takes the mark for a question, and answers no.
	denial = lazy.Regexp(`(?i)^(?:no|n/a|none|false|not applicable|not justified)\s*(?:$|[.,;:(—–]|- )`)
	// talkOfMark matches a line whose sentence is about the mark, as in "TESTS: JUSTIFIED would be untrue".
	talkOfMark = lazy.Regexp(`JUSTIFIED` + markdown +
		`(?:\?|(?:is|was|would|will|cannot|can't|does|must|should|needs|requires|followed)\b)`)
	// verdictOnwards matches a line's verdict and all that comes after it.
	verdictOnwards = lazy.Regexp(`(?i)` + markdown + `(?:final )?verdict` + markdown + `:?` + markdown +
		`(?:approve|revise).*`)
)

// noChangeReason returns the reason of a worker's line "NO CHANGE: why", or "" if it has no such line.
func noChangeReason(answer string) string { return reasonAfter(noChangeMark, answer) }

// justification returns the reason of a review's line "TESTS: JUSTIFIED", or "" if it has no such line or no reason.
func justification(review string) string {
	if reason := reasonAfter(justifiedMark, review); !denial().MatchString(reason) {
		return reason
	}
	return ""
}

// reasonAfter returns the words that follow the last line with a mark, up to a blank line or the verdict.
func reasonAfter(mark lazy.Pattern, answer string) string {
	lines := strings.Split(strings.ReplaceAll(answer, "\r\n", "\n"), "\n")
	for i, line := range slices.Backward(lines) {
		match := mark().FindStringSubmatch(line)
		if match == nil || talkOfMark().MatchString(line) {
			continue
		}
		reason := firstParagraph(append([]string{match[1]}, lines[i+1:]...))
		if reason != "" && !placeholder().MatchString(reason) {
			return bothEnds(reason, maxWords)
		}
	}
	return ""
}

// firstParagraph joins lines into one, from the first that has words up to a blank line, a fence or a verdict.
func firstParagraph(lines []string) string {
	var words []string
	for _, line := range lines {
		line = strings.TrimRight(leadingMarks().ReplaceAllString(line, ""), " \t*")
		if line == "" && words != nil {
			break
		}
		words = append(words, strings.Fields(verdictOnwards().ReplaceAllString(line, ""))...)
		if verdictOnwards().MatchString(line) {
			break
		}
	}
	paragraph := strings.Join(words, " ")
	// A line that was all in backticks has lost the first of the pair with its mark.
	if strings.Count(paragraph, "`")%2 == 1 {
		paragraph = strings.TrimSuffix(paragraph, "`")
	}
	return paragraph
}
