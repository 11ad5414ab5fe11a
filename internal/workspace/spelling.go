package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/sys/paths"
)

// This file deals with disks that ignore case and Unicode form, as macOS's do, and Windows's under WSL. There one
// folder answers to many paths, and what is stored about it must be found under each.

// Spelling returns a resolved path as the disk spells it. On a disk that tells case apart, it costs one system call.
func Spelling(path string) string {
	if !mayIgnoreCase(path) {
		return path
	}
	return respell("", path)
}

// IsSpeltSo reports whether a path that exists has that very spelling below root.
func IsSpeltSo(root, path string) bool { return !mayIgnoreCase(path) || respell(root, path) == path }

// mayIgnoreCase reports whether the last name in a path that has letters also answers in the other case.
func mayIgnoreCase(path string) bool {
	for dir := range Upward(path) {
		if other := strings.Map(otherCase, filepath.Base(dir)); other != filepath.Base(dir) {
			return Exists(filepath.Join(filepath.Dir(dir), other))
		}
	}
	return false
}

func otherCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

// respell looks up each name of the path that lies below root in its folder.
func respell(root, path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path || path == root {
		return path
	}
	parent = respell(root, parent)
	if dir, err := os.Open(parent); err == nil {
		defer dir.Close()
		names, _ := dir.Readdirnames(0) // A folder that cannot be listed leaves the name as it was typed.
		i := slices.IndexFunc(names, func(listed string) bool { return paths.SameName(listed, name) })
		if i >= 0 && !slices.Contains(names, name) && Exists(filepath.Join(parent, name)) {
			name = names[i]
		}
	}
	return filepath.Join(parent, name)
}

// relativeInAnyCase is Relative for a path that reaches root under another spelling. It looks at the disk only if the
// two are alike.
func relativeInAnyCase(root, path string) (string, bool) {
	name, isAlike := paths.Rules{MacOS: true}.Relative(root, path)
	if !isAlike {
		return "", false
	}
	start := strings.TrimSuffix(path, "/"+name)
	return name, Spelling(start) == Spelling(root)
}
