package session

import (
	"fmt"
	"hash/fnv"
	"strings"

	"loopguard/internal/analyze/list"
)

// Key is the digest of a call and its result. Durations, clock times, addresses and the hosts' own ids are left out
// of it, as they differ when nothing has changed. Any other digit may be progress.
func Key(call, result string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(call)) // a hash takes anything
	from := 0
	for i := 0; i < len(result); i++ {
		if !isDigit(result[i]) {
			continue
		}
		noise := noiseAt(result[:i], result[i:])
		if noise > 0 {
			_, _ = h.Write([]byte(result[from:i] + "#"))
			from = i + noise
		}
		i += max(noise, span(result[i:], isDigit)) - 1
	}
	_, _ = h.Write([]byte(result[from:]))
	return fmt.Sprintf("%010x", h.Sum64()>>24)
}

// idLabels come before a number that is a host's id, or a duration with no unit.
var idLabels = []string{"PGID: ", "PIDs: ", "shellId: ", "duration_ms: ", "duration_ms ", "elapsed=", "time=\""}

// noiseAt is the length of what is to be left out at the start of text, which is a digit.
func noiseAt(before, text string) int {
	for _, label := range idLabels {
		if strings.HasSuffix(before, label) {
			return number(text)
		}
	}
	last := byte(' ')
	if before != "" {
		last = before[len(before)-1]
	}
	switch {
	case last == 'T': // of a date
		return max(clockTime(text), fileTime(text))
	case isWordPart(last) || last == '.':
		return 0
	case last == ':': // a line and a column may follow a file's name
		return duration(text)
	}
	return max(address(text), clockTime(text), duration(text))
}

func address(text string) int {
	const shortest = 6
	digits, isHex := strings.CutPrefix(text, "0x")
	length := span(digits, func(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' })
	if !isHex || length < shortest {
		return 0
	}
	return len("0x") + length
}

// clockTime takes 09:41, 9:41:07 and 09:41:07.123.
func clockTime(text string) int {
	hour := span(text, isDigit)
	end := hour
	for strings.HasPrefix(text[end:], ":") && span(text[end+1:], isDigit) == 2 && text[end+1] < '6' {
		end += len(":00")
	}
	if hour > 2 || end < len("09:41") {
		return 0
	}
	if fraction := span(text[min(end+1, len(text)):], isDigit); fraction > 0 && (text[end] == '.' || text[end] == ',') {
		end += 1 + fraction
	}
	return end
}

// fileTime takes a time as a file's name has it, such as 09_41_07_123Z in that of npm's log.
func fileTime(text string) int {
	length := span(text, func(b byte) bool { return isDigit(b) || b == '_' || b == '-' })
	if length < len("09_41_07") || span(text, isDigit) != 2 {
		return 0
	}
	return length
}

// duration takes 12ms, 0.3 seconds and 1m 3s. Minutes alone stay: when those change, the agent has been waiting.
func duration(text string) int {
	for end, parts := 0, 0; parts < 3; parts++ {
		digits := number(text[end:])
		end += digits
		if strings.HasPrefix(text[end:], " ") {
			end++
		}
		unit := text[end : end+span(text[end:], isLetter)]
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

// number is the length of the number at the start of text, with its fraction.
func number(text string) int {
	whole := span(text, isDigit)
	if rest, ok := strings.CutPrefix(text[whole:], "."); ok && whole > 0 && span(rest, isDigit) > 0 {
		return whole + 1 + span(rest, isDigit)
	}
	return whole
}

func span(text string, fits func(byte) bool) (length int) {
	for length < len(text) && fits(text[length]) {
		length++
	}
	return length
}

func isDigit(b byte) bool    { return '0' <= b && b <= '9' }
func isLetter(b byte) bool   { return 'a' <= b|0x20 && b|0x20 <= 'z' || b >= 0x80 }
func isWordPart(b byte) bool { return isDigit(b) || b < 0x80 && isLetter(b) || b == '_' }
