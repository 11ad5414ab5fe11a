package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// editor changes loopguard's part in the text of one kind of file. Its texts have no BOM and end lines with LF.
type editor interface {
	// entries lists the hooks that run loopguard.
	entries(text string) ([]entry, error)
	// add returns errTaken if someone else's work is in the way, unless it is told to replace that.
	add(text string, replace bool) (string, error)
	// remove returns "" when nothing but our part was there. backup is what add replaced, if anything.
	remove(text, backup string) (string, error)
}

var errTaken = errors.New("it holds your edits, or someone else's hook or skill of the same name")

// target is one file to install into.
type target struct {
	path       string
	executable bool
	editor
	obsolete bool // install removes the file, as uninstall does
}

// hookTarget returns the file at path, with the editor that puts h's hook into it.
// binary is the path to write into the hook's line, or "" to have the line look on PATH.
func hookTarget(h *host.Host, path, binary string) target {
	c := commandHere(h, binary)
	switch h.Setup.Format {
	case host.YAML:
		return target{path: path, editor: yamlHooks{setupWithMatchers(h), c.line}}
	case host.Plugin:
		return target{path: path, editor: pluginFile(h, binary)}
	}
	isBare := filepath.Base(path) == h.Setup.BareFile
	hooks := jsonHooks{Setup: setupWithMatchers(h), command: c, portable: c, bare: isBare}
	if binary == "" {
		hooks.portable = windowsCommand(h, "")
	}
	return target{path: path, editor: hooks}
}

// setupWithMatchers returns a copy of the host's Setup in which each event has its matchers.
func setupWithMatchers(h *host.Host) *host.Setup {
	s := h.Setup
	s.Events = h.Events()
	return &s
}

// wantedEntries returns, as JSON, the items that install puts in an event's list: one for each matcher.
func wantedEntries(s *host.Setup, event host.Event, c command) []string {
	matchers := event.Matchers
	if matchers == nil {
		matchers = []string{""}
	}
	var items []string
	for _, matcher := range matchers {
		item := fmt.Sprintf(cmp.Or(event.Entry, s.Entry), text.Quote(c.line)+c.extraMembers(s))
		if s.Format == host.Grouped && !event.Flat {
			item = `{"hooks":[` + item + `]}`
		}
		if matcher != "" {
			item = `{"matcher":` + text.Quote(matcher) + "," + item[1:]
		}
		items = append(items, item)
	}
	return items
}

// readEntries reads the file, and lists the hooks in it that run loopguard.
func (t target) readEntries() ([]entry, error) {
	data, exists, err := readRaw(t.path)
	if err != nil || !exists {
		return nil, err
	}
	return t.entries(store.Text([]byte(data)))
}

// isWholeFile reports whether all of the file is loopguard's, as a skill or a plugin is.
func (t target) isWholeFile() bool {
	_, whole := t.editor.(wholeFile)
	return whole
}

// resolved returns the path with its links followed, by which two hosts' targets are known to be one file.
func (t target) resolved() string { return workspace.Resolve(t.path) }

// isLink reports whether the file itself, and not just a folder above it, is a symbolic link.
func (t target) isLink() bool { return t.resolved() != workspace.ResolveEntry(t.path) }
