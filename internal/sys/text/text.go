// Package text makes text fit to be shown or stored: escaped, clipped and counted.
package text

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"loopguard/internal/sys/lazy"
)

// Escape spells out the characters that could drive a terminal or reorder what
// it shows. Newlines and tabs stay.
func Escape(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case r != '\n' && r != '\t' && (unicode.IsControl(r) || reorders(r)):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

// reorders reports whether r is one of Unicode's bidirectional overrides, which can make text read as something else.
func reorders(r rune) bool { return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 }

// colours matches a terminal's colour code, also one that is cut short at the end of the text.
var colours = lazy.Regexp(`\x1b\[[0-9;]*(?:m|$)`)

// WithoutColours removes the colour codes that some programs print even into a pipe.
func WithoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colours().ReplaceAllString(text, "")
}

// Line escapes text and puts it on one line.
func Line(text string) string { return strings.ReplaceAll(Escape(text), "\n", `\n`) }

// Clip shortens text to at most limit characters, of which the last is then an ellipsis.
func Clip(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		count++
		if count == limit {
			cut = i
		}
		if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// Few lists at most that many names, and counts the rest: "a, b and 3 more".
func Few(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Count puts a number before a noun, as in "1 round" or "2 rounds".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Length is a duration as a person would write it: 0.4s, 12s, 3m5s, 8h.
func Length(d time.Duration) string {
	if d < 10*time.Second {
		return strconv.FormatFloat(d.Round(100*time.Millisecond).Seconds(), 'f', -1, 64) + "s"
	}
	text := strings.Replace(d.Round(time.Second).String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}

// LastLine is the last line of text that holds anything.
func LastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// WriteJSON writes value to w as one line, leaving <, > and & readable.
func WriteJSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	var b strings.Builder
	_ = WriteJSON(&b, text) // a string always encodes
	return strings.TrimSpace(b.String())
}
