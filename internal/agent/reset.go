package agent

import (
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// resetTime reads from a limit's message when it ends. It is zero if the message does not say.
func resetTime(message string, now time.Time) time.Time {
	if _, seconds, found := strings.Cut(message, "limit reached|"); found {
		return unixTime(gjson.Parse(seconds))
	}
	words := strings.Fields(message)
	for i, word := range words {
		if !oneOf(strings.ToLower(word), "again", "retry", "retrying", "reset", "resets") {
			continue
		}
		rest := words[i+1:]
		if len(rest) > 0 && oneOf(rest[0], "at", "in", "after") {
			rest = rest[1:]
		}
		if wait := durationIn(rest); wait > 0 {
			return now.Add(wait)
		}
		if at := clockTime(rest, now); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

// unixTime reads a count of seconds since 1970. It returns the zero time for any value that is unlikely to be one.
func unixTime(seconds gjson.Result) time.Time {
	if seconds.Num < 1e9 || seconds.Num > 1e10 {
		return time.Time{}
	}
	return time.Unix(seconds.Int(), 0)
}

// durationIn reads the start of words as "1m30s", or as "2 hours 5 minutes". It returns 0 for anything else.
func durationIn(words []string) (total time.Duration) {
	if len(words) == 0 {
		return 0
	}
	if length, err := time.ParseDuration(strings.TrimRight(words[0], ".,:)]")); err == nil {
		return length
	}
	for ; len(words) >= 2; words = words[2:] {
		count, _ := strconv.ParseUint(words[0], 10, 16) // any other word counts for nothing
		total += time.Duration(count) * unitOf(words[1])
		if count == 0 {
			break
		}
	}
	return total
}

// unitOf returns the length that a word such as "minutes" names, or 0.
func unitOf(word string) time.Duration {
	units := map[string]time.Duration{
		"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour,
	}
	return units[strings.TrimRight(word, "s.,")]
}

// clockTime reads the start of words as a time such as "6:33 PM", "6pm (UTC)" or "Jan 3rd, 2027 6:33 PM".
func clockTime(words []string, now time.Time) time.Time {
	const longest = 6
	var stamp string
	for i, word := range words[:min(len(words), longest)] {
		word = strings.ToUpper(strings.TrimRight(word, ".,"))
		if len(word) > 2 && oneOf(word[len(word)-2:], "ST", "ND", "RD", "TH") {
			word = word[:len(word)-2]
		}
		if word != "AT" {
			stamp += " " + word
		}
		if strings.HasSuffix(word, "AM") || strings.HasSuffix(word, "PM") {
			stamp = strings.NewReplacer(" AM", "AM", " PM", "PM").Replace(strings.TrimSpace(stamp))
			return nextTime(stamp, now.In(zoneOf(words[i+1:], now)))
		}
	}
	return time.Time{}
}

// zoneOf returns the time zone that words name in brackets, or else the zone of now.
func zoneOf(words []string, now time.Time) *time.Location {
	if len(words) > 0 && strings.HasPrefix(words[0], "(") {
		if zone, err := time.LoadLocation(strings.Trim(words[0], "().")); err == nil {
			return zone
		}
	}
	return now.Location()
}

// nextTime returns the next time that fits a stamp, which may leave out the day or the year.
func nextTime(stamp string, now time.Time) time.Time {
	// A stamp has no seconds, and a host may take a while to exit, so one that has just passed is still today's.
	earliest := now.Add(-10 * time.Minute)
	for _, form := range []struct {
		missing     string
		years, days int
	}{{"", 0, 0}, {"2006 Jan 2 ", 0, 1}, {"2006 ", 1, 0}} {
		for _, layout := range []string{"2006 Jan 2 3:04PM", "2006 Jan 2 3PM", "Jan 2 2006 3:04PM"} {
			at, err := time.ParseInLocation(layout, earliest.Format(form.missing)+stamp, now.Location())
			if err == nil && at.Before(earliest) {
				return at.AddDate(form.years, 0, form.days)
			}
			if err == nil {
				return at
			}
		}
	}
	return time.Time{}
}
