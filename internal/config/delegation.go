package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Delegation tunes the delegation guard.
type Delegation struct {
	Allow []string // globs, from the workspace root, that anyone may write
}

func (d *Delegation) read(t table) {
	d.Allow = t.list("allow", "a valid glob", doublestar.ValidatePattern)
}

// allowsAnyName reports whether the globs take in files whatever they are called. There are many ways to spell "**", so
// the globs are tried on names that no project would list.
func (d Delegation) allowsAnyName() bool {
	return slices.ContainsFunc([]string{"jx/k9.zq", "jx/vq/k9.zq"}, d.Allows)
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
