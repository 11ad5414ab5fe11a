package report

import (
	"path/filepath"
	"regexp"
	"strings"

	"loopguard/internal/event/redact"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// cleaner makes a text fit to leave the machine: it masks secrets, spells out control characters, and shortens the
// paths that only mean something here.
type cleaner struct{ places []place }

// place is a folder of this machine, and what is written in its stead.
type place struct {
	pattern     *regexp.Regexp
	replacement string
}

func newCleaner(root string) (c cleaner) {
	// The pattern for the start keeps /home/dev from matching inside /mnt/home/dev, and the pattern for the end
	// keeps it from matching in /home/devon.
	const start, end, separator = `(^|[^\w./~-]|file://)`, `($|[^\w.-]|\.(?:\s|$))`, `[/\\]`
	add := func(dir, after, replacement string) {
		if dir == "" || dir == filepath.Dir(dir) {
			return
		}
		either := regexp.QuoteMeta(strings.ToValidUTF8(dir, "?")) + "|" +
			regexp.QuoteMeta(strings.ToValidUTF8(workspace.Resolve(dir), "?"))
		pattern := regexp.MustCompile(start + "(?:" + either + ")" + after)
		c.places = append(c.places, place{pattern, "${1}" + replacement})
	}
	// A file in the workspace or in a task's checkout is named as it is in the repository.
	add(store.DataDir(), separator+"worktrees"+separator+`[\w.-]+`+separator, "")
	add(root, separator, "")
	if root != store.Home() {
		add(root, end, strings.ReplaceAll(filepath.Base(root), "$", "$$")+"${2}")
	}
	add(store.Home(), end, "~${2}")
	return c
}

// prose cleans a text of any number of lines.
func (c cleaner) prose(words string) string {
	words = redact.Secrets(strings.ReplaceAll(words, "\r\n", "\n"))
	for _, p := range c.places {
		// A match takes up the character after it, which the next may need before it, as in PATH=/home/dev:/home/dev.
		for range 2 {
			words = p.pattern.ReplaceAllString(words, p.replacement)
		}
	}
	return text.Escape(strings.TrimSpace(words))
}

// line cleans a text, and puts it on one line.
func (c cleaner) line(words string) string { return oneLine(c.prose(words)) }

func (c cleaner) lines(all []string) (cleaned []string) {
	for _, words := range all {
		cleaned = append(cleaned, c.line(words))
	}
	return cleaned
}

// name cleans the name of an agent or a command. Either may be a whole script, of which the start is enough.
func (c cleaner) name(command string) string { return text.Clip(c.line(command), 120) }

func oneLine(words string) string { return strings.Join(strings.Fields(words), " ") }
