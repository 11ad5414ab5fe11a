package loop

import (
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

const (
	// markdown is the marks that a model may put around its verdict.
	markdown = "[ *_`#]*"
	// sentenceEnd asks for two characters before the stop, so that neither "e.g." nor "..." ends a sentence.
	sentenceEnd = `[^.\s]{2}[.!]` + markdown + `\s`
)

// finalVerdict matches a verdict that ends a line and is a sentence of its own.
var finalVerdict = lazy.Regexp(`(?i)(?:^|` + sentenceEnd + `)` + markdown + `(?:final )?verdict` +
	markdown + `:?` + markdown + `(approved?|revise)` + markdown + `\.?` + markdown + `$`)

// verdict reads the verdict in a review's last line. A verdict that is only mentioned within a sentence is none, and
// nor is one on an earlier line, where the review may be quoting its prompt or the diff.
//
// Only the paragraph that justifies changed tests may come after the verdict.
func verdict(review string) (approved, given bool) {
	lines := strings.Split(strings.TrimRight(review, "` \t\r\n"), "\n")
	for i, line := range slices.Backward(lines) {
		if justifiedMark().MatchString(line) {
			if approved, given := verdictOfLine(text.LastLine(strings.Join(lines[:i], "\n"))); given {
				return approved, true
			}
		}
		if strings.TrimSpace(line) == "" || verdictOnwards().MatchString(line) {
			break
		}
	}
	return verdictOfLine(text.LastLine(strings.Join(lines, "\n")))
}

func verdictOfLine(line string) (approved, given bool) {
	match := finalVerdict().FindStringSubmatch(line)
	if match == nil {
		return false, false
	}
	return !strings.EqualFold(match[1], "revise"), true
}
