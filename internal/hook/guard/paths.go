package guard

import (
	"path/filepath"
	"strings"

	"loopguard/internal/workspace"
)

// reaches reports whether a change to the whole tree at target, which may hold
// glob characters, takes in the folder dir.
func reaches(target, dir string) bool {
	patterns, names := elements(target), elements(dir)
	if len(patterns) > len(names) {
		return false
	}
	for i, pattern := range patterns {
		if !workspace.GlobMatches(pattern, names[i]) {
			return false
		}
	}
	return true
}

func elements(name string) []string {
	return strings.FieldsFunc(filepath.ToSlash(name), func(r rune) bool { return r == '/' })
}
