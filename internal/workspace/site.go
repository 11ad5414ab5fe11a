package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/paths"
)

var (
	tempDirs = []string{
		"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/var/folders",
		"/run",
	}
	// windowsTempDirs may be on any drive.
	windowsTempDirs = []string{"/Temp", "/tmp", "/Windows/Temp"}
	// installDirs hold what a package manager or an installer puts back.
	installDirs = []string{"/usr", "/opt", "/var/cache", "/var/log", "/var/lib/apt"}
)

// Site is the folders around an agent: its home, its temporary folder and its workspaces. The paths are resolved.
type Site struct {
	Home  string
	Temp  string
	Roots []string // its workspaces; never empty
}

// InWorkspace reports whether a path is in one of the Roots.
func (s Site) InWorkspace(path string) bool { return within(path, s.Roots) }

// IsTemp reports whether a path is in a temporary folder. If the home folder itself lies in a temporary folder, as in
// some sandboxes, its files do not count as temporary.
func (s Site) IsTemp(path string) bool {
	isOwnTemp := Contains(s.Temp, path) && !Contains(s.Temp, s.Home)
	return isOwnTemp || within(path, tempDirsFor(path)) && !Contains(s.Home, path)
}

// tempDirsFor lists the usual temporary folders of the system and the drive that a path is on.
func tempDirsFor(path string) []string {
	volume := paths.Volume(path)
	if volume == "" {
		return tempDirs
	}
	dirs := make([]string, len(windowsTempDirs))
	for i, dir := range windowsTempDirs {
		dirs[i] = volume + dir
	}
	return dirs
}

// IsTempRoot reports whether a folder is where all programs keep temporary files, or lies above one.
func (s Site) IsTempRoot(dir string) bool {
	return dir == s.Temp || slices.ContainsFunc(tempDirsFor(dir), func(temp string) bool { return Contains(dir, temp) })
}

// IsInstalled reports whether a path is where packages are installed, outside the home folder.
func (s Site) IsInstalled(path string) bool {
	return within(path, installDirs) && !Contains(s.Home, path)
}

func within(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Contains(dir, path) })
}

// GlobMatches matches one name as a shell does, where only a dot matches a leading dot.
func GlobMatches(pattern, name string) bool {
	matched, _ := path.Match(WithRanges(strings.ReplaceAll(pattern, "[!", "[^")), name)
	return pattern == name || matched && (name[0] != '.' || pattern[0] == '.')
}

// WithRanges spells out the named classes of a glob, which the libraries that match globs lack.
func WithRanges(pattern string) string {
	if !strings.Contains(pattern, "[:") {
		return pattern
	}
	return strings.NewReplacer("[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:digit:]", "0-9", "[:lower:]", "a-z",
		"[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t-\r", "[:blank:]", " \t").Replace(pattern)
}

// IsGlob reports whether a shell could expand a name.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// Expand lists the paths that an absolute pattern may stand for. The shell's quotes are gone by now, so a glob also
// matches a file with that very spelling.
func Expand(pattern string) []string {
	if !IsGlob(pattern) {
		return []string{pattern}
	}
	root, rest := splitRoot(pattern)
	found := []string{strings.TrimSuffix(root, separator)}
	for name := range strings.SplitSeq(rest, separator) {
		var longer []string
		for _, dir := range found {
			longer = append(longer, matchesIn(dir+separator, name)...)
		}
		found = longer
	}
	return found
}

// matchesIn lists the entries of dir, which ends in a separator, that match one element of a pattern.
func matchesIn(dir, pattern string) (found []string) {
	if !IsGlob(pattern) {
		return []string{dir + pattern}
	}
	if !IsDir(dir) { // opening a FIFO would wait
		return nil
	}
	entries, _ := os.ReadDir(filepath.FromSlash(dir)) // the shell finds nothing there either
	for _, entry := range entries {
		if GlobMatches(pattern, entry.Name()) {
			found = append(found, dir+entry.Name())
		}
	}
	return found
}
