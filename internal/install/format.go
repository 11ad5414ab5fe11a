package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// entry is one hook in a host's config.
type entry struct {
	host.Hook
	lineUse
	onlyBash bool // its line stands under a key that names that shell
}

func newEntry(hook host.Hook) entry {
	use := readLine(cmp.Or(hook.Command, hook.Windows))
	use.foreign = use.foreign || hook.Windows != "" && !readLine(hook.Windows).ours()
	if h := host.Named(use.host); h != nil {
		hook.Standard = use.ours() && isStandard(h, hook.Command, use.program)
	}
	return entry{Hook: hook, lineUse: use}
}

// isStandard reports whether an install on some system writes that line.
func isStandard(h *host.Host, line, program string) bool {
	if program == "loopguard" {
		program = ""
	}
	return line == hookLine(h, program) || line == commandOn(windows, h, program).line
}

// editor is a file that loopguard has a part in. Its texts have no BOM and end lines with LF.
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
	c := commandOn(thisSystem, h, binary)
	switch h.Setup.Format {
	case host.YAML:
		return target{path: path, editor: yamlHooks{setupOf(h), c.line}}
	case host.Plugin:
		return target{path: path, editor: plugin(h, binary)}
	}
	hooks := jsonHooks{Setup: setupOf(h), command: c, portable: c, bare: filepath.Base(path) == h.Setup.BareFile}
	if binary == "" {
		hooks.portable = commandOn(windows, h, "")
	}
	return target{path: path, editor: hooks}
}

// setupOf has the matchers filled in.
func setupOf(h *host.Host) *host.Setup {
	s := h.Setup
	s.Events = h.Events()
	return &s
}

// wanted lists an event's entries as JSON.
func wanted(s *host.Setup, event host.Event, c command) []string {
	matchers := event.Matchers
	if matchers == nil {
		matchers = []string{""}
	}
	var items []string
	for _, matcher := range matchers {
		item := fmt.Sprintf(s.Entry, text.Quote(c.line)+c.members(s))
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

// style is how a file was saved.
type style struct{ bom, crlf bool }

func styleOf(data string) style {
	lines := strings.Count(data, "\n")
	return style{strings.HasPrefix(data, store.BOM), lines > 0 && strings.Count(data, "\r\n") == lines}
}

func (s style) strip(data string) string {
	if s.crlf {
		data = strings.ReplaceAll(data, "\r\n", "\n")
	}
	return strings.TrimPrefix(data, store.BOM)
}

func (s style) apply(text string) string {
	if s.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if s.bom && text != "" {
		text = store.BOM + text
	}
	return text
}

const maxSettings = 8 << 20

// read returns a file's bytes, and whether it exists.
func read(path string) (string, bool, error) {
	data, err := store.ReadFile(path, maxSettings)
	content := string(data)
	switch {
	case store.Missing(err):
		return "", false, nil
	case strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff"):
		return "", true, errors.New("it is saved as UTF-16, and hosts read UTF-8")
	}
	return content, true, err
}

// installed lists the hooks in a target that run loopguard.
func (t target) installed() ([]entry, error) {
	data, exists, err := read(t.path)
	if err != nil || !exists {
		return nil, err
	}
	return t.entries(store.Text([]byte(data)))
}
