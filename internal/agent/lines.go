package agent

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

const maxPrinted = 64 << 10

// lines cuts output into lines, in bounded memory, and in the same places however the pipe has cut it.
type lines struct {
	longest int
	// read takes a whole line, and reports whether it has understood it. It may be nil.
	read func(line []byte) bool
	// print takes all else: whole lines, or a piece of one that is too long.
	print func(text string)
	// skip, if set, is called for each line that is too long to be read.
	skip func()

	partial  []byte // a line whose end has not come
	overlong bool   // its start has been printed already
	batch    []byte // waits for print
}

// write takes the next piece of output, which may start or end in the middle of a line.
func (l *lines) write(p []byte) {
	for len(p) > 0 {
		// With nothing to read, there is no need to go line by line.
		if l.read == nil && len(l.partial) == 0 {
			whole := bytes.LastIndexByte(p[:min(len(p), maxPrinted)], '\n') + 1
			l.keep(p[:whole])
			p = p[whole:]
		}
		size := bytes.IndexByte(p, '\n') + 1
		if size == 0 {
			size = len(p)
		}
		limit := l.longest
		if l.overlong { // the rest of it is only printed, which needs no large buffer
			limit = maxPrinted
		}
		size = min(size, limit-len(l.partial))
		if len(l.partial) > 4*maxPrinted { // growing step by step would leave several times as much garbage
			l.partial = slices.Grow(l.partial, l.longest-len(l.partial))
		}
		l.partial, p = append(l.partial, p[:size]...), p[size:]
		if bytes.HasSuffix(l.partial, []byte("\n")) {
			l.endLine()
		} else if len(l.partial) == limit {
			l.overflow()
		}
	}
	l.flush()
}

// close ends the output, and with it any last line that has no line break.
func (l *lines) close() {
	if len(l.partial) > 0 {
		l.endLine()
	}
	l.flush()
}

// endLine offers the finished line to read, and keeps it for printing if it was not understood.
func (l *lines) endLine() {
	if l.overlong || l.read == nil || !l.read(l.partial) {
		l.keep(l.partial)
	}
	l.partial, l.overlong = l.partial[:0], false
}

// overflow prints a line that has outgrown the limit, apart from its last character, which may be incomplete.
func (l *lines) overflow() {
	if !l.overlong && l.skip != nil {
		l.skip()
	}
	hasMoreWords := runeBoundary(l.partial, len(l.partial)-1)
	l.keep(l.partial[:hasMoreWords])
	l.partial, l.overlong = slices.Clone(l.partial[hasMoreWords:]), true
}

// keep adds text to the batch, which never outgrows maxPrinted.
func (l *lines) keep(text []byte) {
	if len(l.batch)+len(text) > maxPrinted {
		l.flush()
	}
	for len(text) > maxPrinted {
		hasMoreWords := runeBoundary(text, maxPrinted)
		l.print(string(text[:hasMoreWords]))
		text = text[hasMoreWords:]
	}
	l.batch = append(l.batch, text...)
}

func (l *lines) flush() {
	if len(l.batch) > 0 {
		text := string(l.batch)
		l.batch = l.batch[:0]
		l.print(text)
	}
}

// runeBoundary returns the start of the character that holds the byte at i.
func runeBoundary(text []byte, i int) int {
	for start := i; start > i-utf8.UTFMax; start-- {
		if utf8.RuneStart(text[start]) {
			return start
		}
	}
	return i
}
