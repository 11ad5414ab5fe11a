package program

import (
	"strconv"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// This file keeps what commands put in files, in case a later command runs one.

// Save remembers the text that a command puts in a file, where op is call.Append or call.Replace. It records no
// write, and has nothing to do with the copies that the hook saves.
func (p Process) Save(file, text string, op call.Op) {
	p.cronFile(file, text)
	if isStream(file) || !paths.IsAbs(file) {
		return
	}
	file = paths.Clean(file)
	if op == call.Append {
		before, ok := p.written[file]
		if !ok {
			before = UnknownLine
		}
		text = before + text
	}
	if len(text) > MaxText {
		text = UnknownLine
	}
	if p.Spend(len(text)) {
		p.written[file] = text
	}
}

// Pipe returns the name of a new imaginary file that holds text, as <(...) does.
func (a *Analysis) Pipe(text string) string {
	name := "/dev/fd/" + strconv.Itoa(63+len(a.written))
	a.written[paths.Clean(name)] = text
	return name
}

// Content returns the text that an earlier command put in a file. For any other file it returns a tag, so that the
// disk is read only if something runs the text.
func (a *Analysis) Content(file string) string {
	text, written := a.written[paths.Clean(file)]
	switch {
	case written || file == "/dev/null":
		return text
	case !call.Known(file):
		return UnknownLine
	}
	return a.tag(origin{file: file}) + "\n"
}

// readScript returns a script's text from the disk, or "". It reads each file only once.
func (a *Analysis) readScript(file string) string {
	file = paths.Clean(file)
	if text, ok := a.scripts[file]; ok {
		return text
	}
	text, err := a.Disk.Script(file)
	a.Problem(err)
	a.scripts[file] = text
	a.Spend(len(text))
	return text
}

// isStream reports whether writing to path changes no file.
func isStream(path string) bool {
	name, isDevice := strings.CutPrefix(path, "/dev/")
	device, _, _ := strings.Cut(name, "/")
	return isDevice && list.Has("null zero stdin stdout stderr tty fd pts tcp udp", device) ||
		strings.HasPrefix(path, "/proc/self/fd/")
}
