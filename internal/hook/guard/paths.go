package guard

import (
	"path"
	"path/filepath"
	"strings"
)

// reaches reports whether a change to the whole tree at target, which may hold
// glob characters, takes in the folder dir.
func reaches(target, dir string) bool {
	patterns, names := elements(target), elements(dir)
	if len(patterns) > len(names) {
		return false
	}
	for i, pattern := range patterns {
		if !globMatches(pattern, names[i]) {
			return false
		}
	}
	return true
}

func elements(name string) []string {
	return strings.FieldsFunc(filepath.ToSlash(name), func(r rune) bool { return r == '/' })
}

// globMatches matches one name as a shell does, where only a dot matches a leading dot.
func globMatches(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return pattern == name || matched && (name[0] != '.' || pattern[0] == '.')
}
