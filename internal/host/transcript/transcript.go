// Package transcript finds the latest user message in a host's JSON-lines
// transcript, at a cost that does not grow with the file.
package transcript

import (
	"bytes"
	"io"
	"strings"
	"time"
	"unsafe"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
)

const (
	// Window is how far back from the end a transcript is read.
	Window = 1 << 20
	chunk  = 16 << 10
	// Searching a short file for the skill's name is quicker than parsing even its very end.
	shortFile = 8 * chunk
	veryEnd   = 4 << 10
	// skillSuffix is the end of the skill's name. A search is quickest when its first letter is rare.
	skillSuffix = "x-loop"
)

// Reader reads one line, and reports whether it is a message that the user typed.
// It must not keep the line.
type Reader func(line string) (call.Message, bool)

// Found is a message with its place in the file.
type Found struct {
	call.Message
	Offset  int64
	Written time.Time // when the file last changed, which is no earlier than the message
}

// Latest returns the last user message in the file's Window.
//
// With ifInvoked, it may find nothing unless that message invokes the skill.
// That spares it from parsing a long turn in which the skill is never invoked.
func Latest(path string, read Reader, ifInvoked bool) (Found, bool) {
	f, info, err := store.Open(path)
	if err != nil {
		return Found{}, false
	}
	defer f.Close()
	t := tail{file: f, size: info.Size(), buf: make([]byte, chunk)}
	var found Found
	ok := false
	if t.size > shortFile { // a message at the very end saves the search
		found, ok = t.findLast(veryEnd, nil, read)
	}
	if !ok && (!ifInvoked || t.hasInvocation(read)) {
		found, ok = t.findLast(Window, nil, read)
	}
	found.Written = info.ModTime()
	return found, ok
}

// tail reads a file backwards from its end, a chunk at a time.
type tail struct {
	file io.ReaderAt
	size int64
	buf  []byte
}

// hasInvocation reports whether any user message in the Window invokes the skill. It parses only the lines that hold
// the skill's name.
func (t *tail) hasInvocation(read Reader) bool {
	_, ok := t.findLast(Window, []byte(skillSuffix), func(line string) (call.Message, bool) {
		m, ok := read(line)
		return m, ok && m.Invokes
	})
	return ok
}

// findLast finds the last line that holds needle and that read accepts, among the whole lines in the final window
// bytes.
func (t *tail) findLast(window int64, needle []byte, read Reader) (Found, bool) {
	// One byte more shows whether the window starts at the start of a line.
	floor := max(0, t.size-window-1)
	for end := t.size; end > floor; {
		start := max(floor, end-int64(len(t.buf)))
		data := t.buf[:end-start]
		if _, err := t.file.ReadAt(data, start); err != nil {
			break
		}
		// A chunk may start in the middle of a line. That part is skipped here, and read with the next chunk.
		skip := 0
		if start > 0 {
			skip = bytes.IndexByte(data, '\n') + 1
		}
		if start > 0 && skip == 0 {
			skip = len(data)
		}
		if found, ok := lastLine(data[skip:], needle, read); ok {
			found.Offset += start + int64(skip)
			return found, true
		}
		if start == floor {
			break
		}
		if skip == len(data) {
			t.buf = make([]byte, 4*len(t.buf)) // one line fills the buffer
		}
		end = start + int64(skip)
	}
	return Found{}, false
}

// lastLine finds the last line in data that holds needle and that read accepts.
func lastLine(data, needle []byte, read Reader) (Found, bool) {
	if !bytes.Contains(data, needle) {
		return Found{}, false
	}
	for len(data) > 0 {
		start := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
		line := bytes.TrimPrefix(data[start:], []byte(store.BOM))
		if bytes.Contains(line, needle) {
			// The line is not copied, since fresh memory is what a short process pays most for.
			if m, ok := read(unsafe.String(unsafe.SliceData(line), len(line))); ok {
				m.Text = strings.Clone(m.Text)
				return Found{Message: m, Offset: int64(start)}, true
			}
		}
		data = data[:start]
	}
	return Found{}, false
}
