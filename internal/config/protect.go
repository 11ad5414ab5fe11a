package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IsGlob reports whether text can be used as a pattern of files.
func IsGlob(text string) bool {
	return strings.TrimSpace(text) != "" && !strings.ContainsAny(text, "\r\n") && doublestar.ValidatePattern(text)
}

// Protects reports whether any of the globs takes in a file, named from the workspace root.
// As in .gitignore, a pattern with no slash, such as *_test.go, holds in every folder.
func Protects(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if !strings.Contains(glob, "/") && strings.ContainsAny(glob, "*?[") {
			glob = "**/" + glob
		}
		return Covers(glob, name) || Covers(path.Join(glob, "**"), name)
	})
}

// ProtectsBelow reports whether a folder is sure to hold what one of the globs names.
func ProtectsBelow(globs []string, folder string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return folder == "." || strings.HasPrefix(strings.TrimPrefix(path.Clean(glob), "/"), folder+"/")
	})
}
