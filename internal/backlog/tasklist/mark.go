package tasklist

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/store"
)

// Digests name a task of the list at path by its title and body. Ticks, bullets, indentation and line endings do not
// change them. Give the path from the repository's root, so that they hold in every clone.
//
// One digest has the task's headings too. It tells apart tasks with the same words, even if the second is added later.
// A task with no such twin also has a digest without the headings, so that it may be moved.
func Digests(path string, t Task) []string {
	ofWords := store.Digest(filepath.ToSlash(path), bareWords(t.Title), bareWords(t.Body), "0")
	inSection := store.Digest(ofWords, t.Section, strconv.Itoa(t.RepeatInSection))
	if t.HasTwin {
		return []string{inSection}
	}
	return []string{ofWords, inSection}
}

// headingsIn returns the words of a text's headings.
func headingsIn(text string) (headings []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			headings = append(headings, bareWords(strings.TrimLeft(line, "#")))
		}
	}
	return headings
}

// countRepeats tells each task of its section, and of the other tasks that have its words.
func (l *List) countRepeats() {
	inList, inSection := map[string]int{}, map[string]int{}
	overAll := headingsIn(l.Context)
	for i := range l.Tasks {
		t := &l.Tasks[i]
		t.Section = strings.Join(slices.Concat(overAll, headingsIn(t.Context)), " / ")
		words := bareWords(t.Body)
		t.RepeatInSection = inSection[t.Section+"\n"+words]
		inList[words]++
		inSection[t.Section+"\n"+words]++
	}
	for i, t := range l.Tasks {
		l.Tasks[i].HasTwin = inList[bareWords(t.Body)] > 1
	}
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
