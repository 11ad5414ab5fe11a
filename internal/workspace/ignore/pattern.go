package ignore

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopguard/internal/sys/store"
)

// pattern is one line of an ignore file.
type pattern struct {
	glob string // in doublestar's syntax
	// ending is the plain text in which every matching name ends. It rules out most names at little cost.
	ending string
	// base is the folder of the ignore file, from the repository's root and with a final slash.
	base        string
	isNegated   bool
	onlyFolders bool
	// isAnchored means that the glob is matched against the path below base, and not against the last name.
	isAnchored bool
}

// parse reads the text of an ignore file that lies in the folder base.
func parse(text, base string, foldsCase bool) []pattern {
	var patterns []pattern
	for line := range strings.SplitSeq(text, "\n") {
		line = trimSpaces(line)
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{base: base}
		line, p.isNegated = strings.CutPrefix(line, "!")
		line, p.onlyFolders = strings.CutSuffix(line, "/")
		p.isAnchored = strings.Contains(line, "/")
		line = strings.TrimPrefix(line, "/")
		p.ending = spell(line[strings.LastIndexAny(line, `*?]\/`)+1:], foldsCase)
		var isValid bool
		if p.glob, isValid = toGlob(line, foldsCase); isValid { // A line that is no pattern matches nothing in git.
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// trimSpaces removes the spaces that end a line, except for one that a backslash quotes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// matches reports whether the pattern applies to a name in the folder dir, which is spelt as base is.
func (p *pattern) matches(dir, name string, isFolder bool) bool {
	if p.onlyFolders && !isFolder || !strings.HasSuffix(name, p.ending) {
		return false
	}
	if p.isAnchored {
		name = dir[len(p.base):] + name
	}
	return doublestar.MatchUnvalidated(p.glob, name)
}

// endsIn reports whether the last part of the pattern that is more than stars matches a name.
func (p *pattern) endsIn(name string) bool {
	for _, part := range slices.Backward(strings.Split(p.glob, "/")) {
		if strings.Trim(part, "*") != "" {
			return doublestar.MatchUnvalidated(part, name)
		}
	}
	return false
}

// isCatchAll reports whether the pattern is "*", as in a repository of dotfiles.
func (p *pattern) isCatchAll() bool { return strings.Trim(p.glob, "*/") == "" }

// readRules returns the text of an ignore file. One that cannot be read is empty, as it is to git. Git takes a
// carriage return for part of a name unless it ends the line, and knows no encoding but UTF-8.
func readRules(path string) string {
	const largest = 16 << 20
	data, _ := store.ReadFile(path, largest)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), store.BOM)+"\n", "\r\n", "\n")
}
