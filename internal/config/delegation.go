package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Delegation tunes the delegation guard.
type Delegation struct {
	Allow []string `toml:"allow"` // globs, from the workspace root, that anyone may write
}

// Allows reports whether anyone may write the file with that name, from the workspace root.
func (d Delegation) Allows(name string) bool {
	return slices.ContainsFunc(d.Allow, func(glob string) bool { return Covers(glob, name) })
}

// Covers reports whether glob matches name or a folder that holds it.
func Covers(glob, name string) bool {
	glob = strings.TrimPrefix(path.Clean(glob), "/")
	return doublestar.MatchUnvalidated(glob, name) ||
		!strings.HasSuffix(glob, "*") && doublestar.MatchUnvalidated(glob+"/**", name)
}
