package loop

import (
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
// Only the line that justifies changed tests may come after the verdict.
func verdict(review string) (approved, given bool) {
	review = strings.TrimRight(review, "` \t\r\n")
	if end := strings.LastIndexByte(review, '\n'); end >= 0 && justifiedMark().MatchString(review[end+1:]) {
		if approved, given := verdictOfLine(text.LastLine(review[:end])); given {
			return approved, true
		}
	}
	return verdictOfLine(text.LastLine(review))
}

func verdictOfLine(line string) (approved, given bool) {
	match := finalVerdict().FindStringSubmatch(line)
	if match == nil {
		return false, false
	}
	return !strings.EqualFold(match[1], "revise"), true
}
