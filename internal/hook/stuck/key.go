package stuck

import (
	"fmt"
	"hash/fnv"
	"strings"

	"loopguard/internal/analyze/list"
)

// resultKey returns the digest of a call and its result. It leaves out the noise that differs when nothing has changed:
// durations, clock times, memory addresses and the hosts' own ids. Any other digit may be progress. The noise is found
// without package regexp, which is too slow for something that reads every result in full.
func resultKey(call, result string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(call)) // writing to a hash cannot fail
	from := 0
	for i := 0; i < len(result); i++ {
		if !isDigit(result[i]) {
			continue
		}
		noise := noiseLength(result[:i], result[i:])
		if noise > 0 {
			_, _ = h.Write([]byte(result[from:i] + "#"))
			from = i + noise
		}
		i += max(noise, prefixLength(result[i:], isDigit)) - 1
	}
	_, _ = h.Write([]byte(result[from:]))
	return fmt.Sprintf("%010x", h.Sum64()>>24)
}

// idLabels come before a number that is a host's id, or a duration with no unit.
var idLabels = []string{"PGID: ", "PIDs: ", "shellId: ", "duration_ms: ", "duration_ms ", "elapsed=", "time=\""}

// noiseLength returns the length of the noise at the start of text, or 0 if there is none. text starts with a digit,
// and before is the part of the result that precedes it.
func noiseLength(before, text string) int {
	for _, label := range idLabels {
		if strings.HasSuffix(before, label) {
			return numberLength(text)
		}
	}
	last := byte(' ')
	if before != "" {
		last = before[len(before)-1]
	}
	switch {
	case last == 'T': // between a date and its time
		return max(clockTimeLength(text), fileTimeLength(text))
	case isWordPart(last) || last == '.':
		return 0
	case last == ':': // a line and a column may follow a file's name
		return durationLength(text)
	}
	return max(addressLength(text), clockTimeLength(text), durationLength(text))
}

// addressLength returns the length of a memory address, such as 0xc000123456, at the start of text.
func addressLength(text string) int {
	const shortest = 6
	digits, isHex := strings.CutPrefix(text, "0x")
	length := prefixLength(digits, func(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' })
	if !isHex || length < shortest {
		return 0
	}
	return len("0x") + length
}

// clockTimeLength returns the length of a time such as 09:41, 9:41:07 or 09:41:07.123 at the start of text.
func clockTimeLength(text string) int {
	hour := prefixLength(text, isDigit)
	end := hour
	for strings.HasPrefix(text[end:], ":") && prefixLength(text[end+1:], isDigit) == 2 && text[end+1] < '6' {
		end += len(":00")
	}
	if hour > 2 || end < len("09:41") {
		return 0
	}
	fraction := prefixLength(text[min(end+1, len(text)):], isDigit)
	if fraction > 0 && (text[end] == '.' || text[end] == ',') {
		end += 1 + fraction
	}
	return end
}

// fileTimeLength returns the length of a time as a file's name spells it, such as 09_41_07_123 in the name of npm's
// log.
func fileTimeLength(text string) int {
	length := prefixLength(text, func(b byte) bool { return isDigit(b) || b == '_' || b == '-' })
	if length < len("09_41_07") || prefixLength(text, isDigit) != 2 {
		return 0
	}
	return length
}

// durationLength returns the length of a duration such as 12ms, 0.3 seconds or 1m 3s at the start of text. Minutes
// alone are not noise: when they change, the agent has been waiting.
func durationLength(text string) int {
	for end, parts := 0, 0; parts < 3; parts++ {
		digits := numberLength(text[end:])
		end += digits
		if strings.HasPrefix(text[end:], " ") {
			end++
		}
		unit := text[end : end+prefixLength(text[end:], isLetter)]
		end += len(unit)
		switch {
		case digits == 0:
			return 0
		case list.Has("ns us µs μs ms s sec secs second seconds", unit):
			return end
		case !list.Has("h m min", unit):
			return 0
		case strings.HasPrefix(text[end:], " "):
			end++
		}
	}
	return 0
}

// numberLength returns the length of the number at the start of text, with its fraction.
func numberLength(text string) int {
	whole := prefixLength(text, isDigit)
	if rest, ok := strings.CutPrefix(text[whole:], "."); ok && whole > 0 && prefixLength(rest, isDigit) > 0 {
		return whole + 1 + prefixLength(rest, isDigit)
	}
	return whole
}

// prefixLength counts the bytes at the start of text that fit.
func prefixLength(text string, fits func(byte) bool) (length int) {
	for length < len(text) && fits(text[length]) {
		length++
	}
	return length
}

func isDigit(b byte) bool    { return '0' <= b && b <= '9' }
func isLetter(b byte) bool   { return 'a' <= b|0x20 && b|0x20 <= 'z' || b >= 0x80 }
func isWordPart(b byte) bool { return isDigit(b) || b < 0x80 && isLetter(b) || b == '_' }
