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
	// SomeNumber is unknown too, but as a file name it is known to be relative.
	SomeNumber = "0" + unknown
	// ShellPID is the shell's own pid: some number, spelt so that ps can recognise it.
	ShellPID = "00" + unknown
	// SomeFile is a file at or below the working folder.
	SomeFile = "./" + unknown
	// everything is the unknown name in a list of all that a folder holds.
	everything = unknown + string(call.FirstTag+maxOrigins)
	// everyDepth is each file below a folder, so removing them one by one empties it.
	everyDepth = everything + string(call.FirstTag+maxOrigins)
)

// Status is what is known of an exit status. Its negative is its opposite.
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

// UnknownResult is that of a command of which nothing is known.
func UnknownResult() Result { return Result{Out: UnknownLine} }

// origin is what is known of an unknown text: where it came from. It travels
// through variables and pipes as a tag inside the text.
type origin struct {
	processes  *call.Processes // the text is their pids, or with row set their lines in ps
	row        call.Field
	shuffled   bool
	service    *call.Service // the text is its pid
	download   bool          // the text comes from the network
	containers bool          // the text names every container
	forTests   bool          // the text names a test database
	file       string        // the text is this file's content
}

const maxOrigins = 0xfffd // the size of a private-use plane

func (a *Analysis) tag(o origin) string {
	if len(a.origins) == maxOrigins {
		return unknown
	}
	a.origins = append(a.origins, o)
	return unknown + string(call.FirstTag+rune(len(a.origins)-1))
}

// HostPID stands for the pid of the shell's parent.
func (a *Analysis) HostPID() string { return a.tag(origin{processes: &call.Processes{Host: true}}) }

// originOf is the origin of a text that is one tag and nothing else.
func (a *Analysis) originOf(text string) origin {
	rest, tagged := strings.CutPrefix(strings.TrimSpace(text), unknown)
	r, size := utf8.DecodeRuneInString(rest)
	if i := int(r - call.FirstTag); tagged && size == len(rest) && i >= 0 && i < len(a.origins) {
		return a.origins[i]
	}
	return origin{}
}

// Join appends to a stream. One that would outgrow the limit ends in unknown text.
func (a *Analysis) Join(stream *strings.Builder, more string) {
	if stream.Len() > MaxText || !a.Spend(len(more)) {
		return
	}
	stream.WriteString(more)
	if stream.Len() > MaxText {
		stream.WriteString(UnknownLine)
	}
}

func printed(items ...string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\n") + "\n"
}

// SomeOf is what is left of a list of files once any may have been dropped.
func SomeOf(list string) string {
	return strings.ReplaceAll(strings.ReplaceAll(list, everyDepth, unknown), everything, unknown)
}

// SomeMatch is one of the names that a glob expands to.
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
