package loop

import (
	"strings"

	"loopguard/internal/sys/text"
)

// verdict reads a review's last line. A verdict that is only quoted, as when the diff holds one, is none.
func verdict(review string) (approved, given bool) {
	line := strings.ToUpper(text.LastLine(strings.TrimRight(review, "` \t\r\n")))
	at := strings.LastIndex(line, "VERDICT")
	if at < 0 {
		return false, false
	}
	const marks = " *_`[]#."
	before, word := strings.TrimRight(line[:at], " *_`#"), strings.Trim(line[at+len("VERDICT"):], marks+":")
	if before != "" && before != "FINAL" && !strings.ContainsAny(before[len(before)-1:], ".![") {
		return false, false
	}
	switch word {
	case "APPROVE", "APPROVED", "PASS":
		return true, true
	case "REVISE", "FAIL", "NOT PASS":
		return false, true
	}
	return false, false
}
