package ignore

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// pattern is one line of an ignore file.
type pattern struct {
	glob string // in doublestar's syntax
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
		if foldsCase {
			line = strings.ToLower(line)
		}
		p := pattern{base: base}
		line, p.isNegated = strings.CutPrefix(line, "!")
		line, p.onlyFolders = strings.CutSuffix(line, "/")
		p.isAnchored = strings.Contains(line, "/")
		p.glob = toGlob(strings.TrimPrefix(line, "/"))
		if doublestar.ValidatePattern(p.glob) { // A line that is no pattern matches nothing in git either.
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

// toGlob bridges the differences between git's patterns and doublestar's. To git, braces are plain characters, and
// "folder/**" does not match the folder itself.
func toGlob(line string) string {
	glob := workspace.WithRanges(line)
	if strings.ContainsAny(glob, "{}") {
		glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(glob)
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	return glob
}

// matches reports whether the pattern applies to a name in the folder dir, which is spelt as base is.
func (p *pattern) matches(dir, name string, isFolder bool) bool {
	if p.onlyFolders && !isFolder {
		return false
	}
	if p.isAnchored {
		name = dir[len(p.base):] + name
	}
	return doublestar.MatchUnvalidated(p.glob, name)
}

// isCatchAll reports whether the pattern is "*", as in a repository of dotfiles.
func (p *pattern) isCatchAll() bool { return strings.Trim(p.glob, "*/") == "" }

// readRules returns the text of an ignore file. One that cannot be read is empty, as it is to git.
func readRules(path string) string {
	const largest = 16 << 20
	data, _ := store.ReadFile(path, largest)
	return store.Text(data)
}
