package tasklist

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
)

// Digest names a task of the list at path by its title and body. Ticks, bullets, indentation and line endings do not
// change it. Give the path from the repository's root, so that the digest holds in every clone.
func Digest(path string, t Task) string {
	return store.Digest(filepath.ToSlash(path), bareWords(t.Title), bareWords(t.Body), strconv.Itoa(t.Repeat))
}

// bareWords returns the words of text with one space between them, and without bullets and boxes.
func bareWords(text string) string {
	var words []string
	for content := range strings.Lines(text) {
		words = append(words, strings.Fields(lineAt(content, 0).words)...)
	}
	return strings.Join(words, " ")
}

// Tick returns text with the open boxes of that task ticked, and every other byte as it was. It reports false if
// there is nothing to tick: the list is JSON, has colour codes or cannot be read, or the task is gone or has no
// open box.
func Tick(text, format, key string) (string, bool) {
	r, err := readText("", text, format)
	i := slices.IndexFunc(r.drafts, func(t *draft) bool { return t.Key == key })
	if err != nil || r.text != text || i < 0 || len(r.drafts[i].boxes) == 0 {
		return text, false
	}
	var ticked strings.Builder
	copied := 0
	for _, b := range r.drafts[i].boxes {
		ticked.WriteString(text[copied:b.start] + "[x]")
		copied = b.end
	}
	return ticked.String() + text[copied:], true
}
