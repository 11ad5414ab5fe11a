package shell

import (
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"loopguard/internal/call"
)

const (
	unknown     = call.Unknown
	unknownLine = unknown + "\n"
	// someNumber is unknown too, but as a file name it is known to be relative.
	someNumber = "0" + unknown
	// someFile is a file at or below the working folder.
	someFile = "./" + unknown
)

var known = call.Known

// status is what is known of an exit status.
type status int8

const (
	maybe status = iota
	succeeds
	fails
)

func statusOf(ok bool) status {
	if ok {
		return succeeds
	}
	return fails
}

func (s status) not() status { return [...]status{maybe: maybe, succeeds: fails, fails: succeeds}[s] }

// result is what a command prints, and how it ends.
type result struct {
	out    string
	status status
}

var unknownResult = result{out: unknownLine}

// origin is what is known of an unknown text: where it came from. It travels
// through variables and pipes as a tag inside the text.
type origin struct {
	processes *call.Processes // the text is their pids, or with row set their lines in ps
	row       call.Field
	shuffled  bool
	service   *call.Service // the text is its pid
	download  bool          // the text comes from the network
	file      string        // the text is this file's content
}

const maxOrigins = 0xfffd // the size of a private-use plane

func (a *Analyser) tag(o origin) string {
	if len(a.origins) == maxOrigins {
		return unknown
	}
	a.origins = append(a.origins, o)
	return unknown + string(call.FirstTag+rune(len(a.origins)-1))
}

// originOf is the origin of a text that is one tag and nothing else.
func (a *Analyser) originOf(text string) origin {
	rest, tagged := strings.CutPrefix(strings.TrimSpace(text), unknown)
	r, size := utf8.DecodeRuneInString(rest)
	if i := int(r - call.FirstTag); tagged && size == len(rest) && i >= 0 && i < len(a.origins) {
		return a.origins[i]
	}
	return origin{}
}

// join appends to a stream. One that would outgrow the limit ends in unknown text.
func (a *Analyser) join(stream *strings.Builder, more string) {
	if stream.Len() > maxText || !a.spend(len(more)) {
		return
	}
	if stream.WriteString(more); stream.Len() > maxText {
		stream.WriteString(unknownLine)
	}
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func printed(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

// someMatch is one of the names that a glob expands to.
func someMatch(glob string) string {
	i := strings.IndexAny(glob, "*?[")
	switch {
	case i < 0:
		return glob
	case i == 0:
		return someFile + glob[strings.LastIndexAny(glob, "*?]")+1:]
	}
	return glob[:i] + unknown + glob[max(i, strings.LastIndexAny(glob, "*?]"))+1:]
}

// matches is the shell's pattern matching, in which a slash is nothing special.
func matches(pattern, text string) status {
	const longest = 4 << 10
	if pattern == "*" {
		return succeeds
	}
	if !known(pattern) || !known(text) || len(pattern)+len(text) > longest {
		return maybe
	}
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "/", "\x00"), "[!", "[^")
	ok, err := path.Match(pattern, strings.ReplaceAll(text, "/", "\x00"))
	if err != nil || strings.Contains(pattern, "[:") {
		return maybe
	}
	return statusOf(ok)
}

// unescape reads the backslash escapes of $'...', printf and echo -e.
func unescape(text string) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		r, _, tail, err := strconv.UnquoteChar(text[len(before):], 0)
		switch {
		case err == nil:
			b.WriteRune(r)
			text = tail
		case strings.HasPrefix(rest, `'`) || strings.HasPrefix(rest, `"`):
			text = rest
		case strings.HasPrefix(rest, "0"):
			b.WriteByte('\n') // a NUL, which separates items as a newline does
			text = rest[1:]
		default:
			b.WriteByte('\\')
			text = rest
		}
	}
}

// inList reports whether word is one of the words in list.
func inList(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || isGap(list[start-1])) && (end == len(list) || isGap(list[end])) {
			return !strings.ContainsAny(word, " |")
		}
		from = start + 1
	}
	return false
}

func isGap(b byte) bool { return b == ' ' || b == '|' || b == '\n' || b == '\t' }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
