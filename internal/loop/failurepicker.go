package loop

import (
	"bytes"
	"slices"
	"strings"

	"loopguard/internal/sys/child"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// This file picks the failures from a command's output as it goes by. The end alone will not do: a test runner may
// print hundreds of passes after the one failure.

const (
	longestLine = 500
	// linesBefore and linesAfter are how much goes with a line that tells of a failure. Go prints a test's messages
	// before it, and most other runners after it.
	linesBefore = 8
	linesAfter  = 25
	// failuresRoom leaves the rest of maxOutput for the end of the output, where runners sum up.
	failuresRoom = maxOutput * 3 / 4
	gapMark      = "[...]\n"
)

// lineKind is what a line of output says.
type lineKind int

const (
	plainLine   lineKind = iota
	fillerLine           // It says nothing, wherever it stands.
	passLine             // It tells of a pass or of progress, and so ends the account of a failure.
	suspectLine          // It has a word such as "error", as what a passing test logs may well have.
	failureSign          // A test runner or a compiler names a failure.
)

var (
	fillerStarts = []string{"duration_ms: ", "type: 'test'", "=== RUN ", "=== PAUSE ", "=== CONT ", "# Subtest: "}
	passStarts   = []string{"ok ", "ok\t", "PASS", "--- PASS", "--- SKIP", "?   \t", "✓", "✔", "√", "○ skipped"}
	passParts    = []string{" PASSED", " SKIPPED", " ... ok"}

	failureStarts = []string{
		"--- FAIL", "FAIL", "not ok ", "✕", "✖", "×", "● ", "E   ", "____", "---- ", "panic: ", "fatal error: ",
		"WARNING: DATA RACE", "error[", "ERROR: test", "[ERROR] ", "rspec ./", "Failure/Error",
	}
	failureParts = []string{" FAILED", "AssertionError", "undefined reference"}
	// compilerParts count only in a line that is not indented, as the messages of a passing Go test are.
	compilerParts = []string{": error: ", "): error ", ": fatal error"}
	// compilerPlace matches a compiler's or a linter's FILE:LINE:COLUMN, and numberedFailure the "1) adds" of mocha.
	compilerPlace   = lazy.Regexp(`^\S+\.\w+:\d+:\d+: `)
	numberedFailure = lazy.Regexp(`^\d+\) \S`)
	suspectWords    = []string{"error", "fail", "exception", "traceback", "fatal", "not found", "cannot", "expected"}
)

// kindOfLine classifies a line. It runs on every line of an output of any size, so it tries a regular expression only
// on a line that looks the part.
func kindOfLine(line string) lineKind {
	isIndented := strings.HasPrefix(line, " ")
	line = strings.TrimSpace(line)
	starts := func(start string) bool { return strings.HasPrefix(line, start) }
	has := func(part string) bool { return strings.Contains(line, part) }
	switch {
	case line == "---" || line == "..." || slices.ContainsFunc(fillerStarts, starts):
		return fillerLine
	case slices.ContainsFunc(passStarts, starts):
		return passLine
	case starts("● Console") || has(": warning") || has(": note"):
		return plainLine
	case slices.ContainsFunc(failureStarts, starts):
		return failureSign
	case slices.ContainsFunc(passParts, has):
		return passLine
	case slices.ContainsFunc(failureParts, has), !isIndented && slices.ContainsFunc(compilerParts, has):
		return failureSign
	case has(": ") && compilerPlace().MatchString(line), has(") ") && numberedFailure().MatchString(line):
		return failureSign
	}
	line = strings.ToLower(line)
	if slices.ContainsFunc(suspectWords, has) {
		return suspectLine
	}
	return plainLine
}

// numberedLine is a line of output, with its newline, and its place in the output.
type numberedLine struct {
	number int
	text   string
}

// size is the most that the line takes up in a prompt.
func (l numberedLine) size() int { return len(gapMark) + len(l.text) }

// passages gathers the lines around each sign of a failure, from the first on, until failuresRoom is full.
type passages struct {
	lines     []numberedLine
	size      int
	following int // how many more lines belong to the last sign
}

// see takes in the next line, which is the last of recent.
func (p *passages) see(recent []numberedLine, isSign bool) {
	switch {
	case isSign:
		p.add(recent[max(0, len(recent)-1-linesBefore):])
		p.following = linesAfter
	case p.following > 0:
		p.add(recent[len(recent)-1:])
		p.following--
	}
}

func (p *passages) add(lines []numberedLine) {
	for _, line := range lines {
		if len(p.lines) > 0 && line.number <= p.lines[len(p.lines)-1].number {
			continue
		}
		if p.size += line.size(); p.size > failuresRoom {
			return
		}
		p.lines = append(p.lines, line)
	}
}

// failurePicker is a writer that keeps, in bounded memory, what a prompt should show of a command's output.
type failurePicker struct {
	whole   child.Tail
	partial []byte // the start of a line whose end has not come
	count   int
	// recent is the last lines, less the passes and the filler, in about maxOutput bytes.
	recent     []numberedLine
	recentSize int
	// The passages around mere suspects are shown only if no runner or compiler has named a failure.
	named, suspected passages
}

func newFailurePicker() *failurePicker { return &failurePicker{whole: child.Tail{Limit: maxOutput}} }

func (f *failurePicker) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		f.partial = append(f.partial, piece...)
		// A long line keeps both of its ends, since a message may have its point at either.
		if len(f.partial) > longestLine {
			end := string(f.partial[len(f.partial)-longestLine/4:])
			f.partial = append(f.partial[:longestLine/2], "[...]"+end...)
		}
		if piece[len(piece)-1] == '\n' {
			f.endLine()
		}
	}
	return f.whole.Write(p)
}

func (f *failurePicker) endLine() {
	line := numberedLine{number: f.count, text: text.WithoutColours(string(f.partial))}
	f.partial = f.partial[:0]
	kind := kindOfLine(line.text)
	if kind == fillerLine {
		return
	}
	f.count++
	if kind == passLine {
		f.named.following, f.suspected.following = 0, 0
		return
	}
	f.recent = append(f.recent, line)
	for f.recentSize += line.size(); f.recentSize > maxOutput; f.recent = f.recent[1:] {
		f.recentSize -= f.recent[0].size()
	}
	f.named.see(f.recent, kind == failureSign)
	f.suspected.see(f.recent, kind == suspectLine)
}

// text returns all of a short output. Of a longer one it returns the first failures and then the end, in at most
// maxOutput bytes and a mark. Call it once, when the output has ended.
func (f *failurePicker) text() string {
	if f.whole.Dropped() == 0 {
		return validText(text.WithoutColours(f.whole.String()))
	}
	if len(f.partial) > 0 {
		f.endLine()
	}
	picked := f.named.lines
	if len(picked) == 0 {
		picked = f.suspected.lines
	}
	lines := slices.Concat(picked, f.endAfter(picked))
	if len(lines) == 0 {
		return gapMark + validText(text.WithoutColours(f.whole.String()))
	}
	var text strings.Builder
	next := 0
	for _, line := range lines {
		if line.number != next {
			text.WriteString(gapMark)
		}
		text.WriteString(line.text)
		next = line.number + 1
	}
	return validText(text.String())
}

// endAfter returns as many of the last lines as come after the picked ones and fit beside them.
func (f *failurePicker) endAfter(picked []numberedLine) []numberedLine {
	room, lastPicked := maxOutput, -1
	for _, line := range picked {
		room, lastPicked = room-line.size(), line.number
	}
	for i, line := range slices.Backward(f.recent) {
		if room -= line.size(); room < 0 || line.number <= lastPicked {
			return f.recent[i+1:]
		}
	}
	return f.recent
}
