package program

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"loopguard/internal/call"
)

const (
	unknown = call.Unknown
	// UnknownLine is output of which nothing is known.
	UnknownLine = unknown + "\n"
	// SomeNumber is an unknown number. It starts with a digit so that, as a file name, it is known to be relative.
	SomeNumber = "0" + unknown
	// ShellPID is the shell's own pid. It is an unknown number, spelt differently so that the row for ps can tell
	// it.
	ShellPID = "00" + unknown
	// SomeFile is a file at or below the working folder.
	SomeFile = "./" + unknown
	// everyEntry is an unknown name that stands for each entry of a folder, as ls prints them. Its tag is past
	// those of the origins.
	everyEntry = unknown + string(call.FirstTag+maxOrigins)
	// everyFile is an unknown name that stands for each file at any depth below a folder. Removing them one by one
	// empties the folder.
	everyFile = everyEntry + string(call.FirstTag+maxOrigins)
)

// Status is what is known of an exit status. Negating a Status gives its opposite, as the shell's ! does.
type Status int8

// In this order, "and" is the lesser of two statuses and "or" is the greater.
const (
	Fails Status = iota - 1
	Maybe
	Succeeds
)

// Result is what a command prints, and how it ends.
type Result struct {
	Out    string
	Status Status
}

// UnknownResult returns the result of a command whose output and status are both unknown.
func UnknownResult() Result { return Result{Out: UnknownLine} }

// origin is what is known of an unknown text: where it came from. It travels
// through variables and pipes as a tag inside the text.
type origin struct {
	processes  *call.Processes // the text lists these processes
	row        call.Field      // what each line shows beside the pid, if anything
	reordered  bool            // the processes are no longer in order of age
	service    *call.Service   // the text is its pid
	download   bool            // the text comes from the network
	containers bool            // the text names every container
	forTests   bool            // the text names a test database
	live       bool            // the text names a server in production
	file       string          // the text is this file's content
}

// maxOrigins is the number of tags that fit in a private-use plane of Unicode.
const maxOrigins = 0xfffd

// tag returns an unknown text that carries the origin: call.Unknown, and then a rune that indexes a.origins.
func (a *Analysis) tag(o origin) string {
	if len(a.origins) == maxOrigins {
		return unknown
	}
	a.origins = append(a.origins, o)
	return unknown + string(call.FirstTag+rune(len(a.origins)-1))
}

// HostPID returns an unknown text that stands for the pid of the shell's parent, which is the host.
func (a *Analysis) HostPID() string { return a.tag(origin{processes: &call.Processes{Host: true}}) }

// originOf returns the origin of a text that is one tag and nothing else. Any other text has the zero origin.
func (a *Analysis) originOf(text string) origin {
	rest, tagged := strings.CutPrefix(strings.TrimSpace(text), unknown)
	r, size := utf8.DecodeRuneInString(rest)
	if i := int(r - call.FirstTag); tagged && size == len(rest) && i >= 0 && i < len(a.origins) {
		return a.origins[i]
	}
	return origin{}
}

// Join appends more to a command's output. Output that outgrows MaxText ends in an unknown line, and grows no
// further.
func (a *Analysis) Join(stream *strings.Builder, more string) {
	if stream.Len() > MaxText || !a.Spend(len(more)) {
		return
	}
	stream.WriteString(more)
	if stream.Len() > MaxText {
		stream.WriteString(UnknownLine)
	}
}

// asLines returns the items as a command would print them, each on a line of its own.
func asLines(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

// SomeOf weakens each "every file in this folder" in a list to "some file". Call it when a filter may have dropped
// files, so that removing the rest is not taken for emptying the folder.
func SomeOf(list string) string {
	return strings.ReplaceAll(strings.ReplaceAll(list, everyFile, unknown), everyEntry, unknown)
}

// SomeMatch returns a partly unknown name that stands for any match of a glob. The text before the first wildcard
// and after the last is kept. A name with no wildcard is returned unchanged.
func SomeMatch(glob string) string {
	i := strings.IndexAny(glob, "*?[")
	switch {
	case i < 0:
		return glob
	case i == 0:
		return SomeFile + glob[strings.LastIndexAny(glob, "*?]")+1:]
	}
	return glob[:i] + unknown + glob[max(i, strings.LastIndexAny(glob, "*?]"))+1:]
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// Unescape reads the backslash escapes of $'...', printf and echo -e.
func Unescape(text string) string {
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

// IsNumber reports whether text is all digits.
func IsNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
