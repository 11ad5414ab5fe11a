package guard

import (
	"strings"

	"loopguard/internal/sys/paths"
	"loopguard/internal/workspace"
)

// reaches reports whether a change to the whole tree at target, which may hold
// glob characters, takes in the folder dir.
func reaches(target, dir string) bool {
	if workspace.Contains(target, dir) { // It knows when the disk ignores case.
		return true
	}
	if paths.Of(dir).Windows {
		target, dir = strings.ToLower(target), strings.ToLower(dir)
	}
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
	return strings.FieldsFunc(paths.Of(name).Slash(name), func(r rune) bool { return r == '/' })
}

// isRoot reports whether a folder is the top of the file system, or of a drive.
func isRoot(dir string) bool { return len(elements(dir[len(paths.Volume(dir)):])) == 0 }
