// Package paths reads a path by the rules of its system. The rules are a value, not a build tag, so that tests
// on any system cover those of Windows. Nothing here looks at the disk.
//
// What it returns has forward slashes, which Windows takes too: C:/Work/Shop. Only the name of a network share
// keeps its backslashes, since //server/share is a POSIX path as well.
package paths

import (
	"os"
	"path"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Rules say how a typed path is read. The zero value is POSIX, without a home folder.
type Rules struct {
	Windows bool
	MacOS   bool   // its disks ignore case and Unicode form, and its tools are BSD's
	Home    string // what ~ stands for
	Temp    string // on Windows, what /tmp stands for
}

// Local returns the rules of this machine.
func Local() Rules {
	home, _ := os.UserHomeDir() // there may be none
	if runtime.GOOS != "windows" {
		return Rules{MacOS: runtime.GOOS == "darwin", Home: home}
	}
	return Rules{Windows: true, Home: home, Temp: os.TempDir()}
}

// Of tells from the spelling of an absolute path which system's rules apply to it.
func Of(absolute string) Rules { return Rules{Windows: Volume(absolute) != ""} }

// Volume is the C: or \\server\share with which an absolute Windows path starts, or "".
func Volume(name string) string {
	if len(name) > 2 && hasDrive(name) && isSeparator(name[2]) {
		return name[:2]
	}
	if !strings.HasPrefix(name, `\\`) {
		return ""
	}
	server, rest, _ := strings.Cut(strings.ReplaceAll(name[2:], `\`, "/"), "/")
	share, _, _ := strings.Cut(rest, "/")
	return name[:min(len(name), len(`\\`+server+`\`+share))]
}

func hasDrive(name string) bool { return len(name) > 1 && isLetter(name[0]) && name[1] == ':' }
func isLetter(b byte) bool      { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }
func isSeparator(b byte) bool   { return b == '/' || b == '\\' }

// IsAbs reports whether a path that Join has made is absolute, on either system.
func IsAbs(joined string) bool { return strings.HasPrefix(joined, "/") || Volume(joined) != "" }

// Clean is path.Clean for a path that Join has made: ".." stops at the volume.
func Clean(joined string) string {
	volume := Volume(joined)
	if volume == "" {
		return path.Clean(joined)
	}
	return volume + path.Clean("/"+strings.ReplaceAll(joined[len(volume):], `\`, "/"))
}

// Slash spells the separators of a name as forward slashes.
func (r Rules) Slash(name string) string {
	if !r.Windows {
		return name
	}
	volume := Volume(name)
	return volume + strings.ReplaceAll(name[len(volume):], `\`, "/")
}

// Join is the absolute form of a name as typed in dir. It keeps "..", whose meaning depends on the symlinks before it.
func (r Rules) Join(dir, name string) string {
	if r.Windows {
		dir, name = r.Slash(dir), r.Slash(withoutNamespace(name))
	}
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		if home := r.Slash(r.Home) + name[1:]; home != "" {
			return home
		}
		return dir
	case r.Windows:
		return r.joinOnWindows(dir, name)
	case strings.HasPrefix(name, "/"):
		return name
	}
	return below(dir, name)
}

func below(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// withoutNamespace drops the \\?\ or \\.\ that only tells Windows not to tidy a path.
func withoutNamespace(name string) string {
	if share, ok := strings.CutPrefix(name, `\\?\UNC\`); ok {
		return `\\` + share
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, `\\?\`), `\\.\`)
}

// joinOnWindows is Join for a dir and a name that already have forward slashes.
func (r Rules) joinOnWindows(dir, name string) string {
	switch {
	case isDevice(path.Base(name)):
		return "/dev/null"
	case hasDrive(name):
		drive, rest := strings.ToUpper(name[:2]), name[2:]
		if !strings.HasPrefix(rest, "/") && strings.EqualFold(drive, Volume(dir)) {
			return below(dir, rest) // C:src is below the working folder of that drive
		}
		return below(drive, strings.TrimPrefix(rest, "/"))
	case Volume(name) != "":
		return name
	case strings.HasPrefix(name, "//"):
		return `\\` + strings.Replace(name[2:], "/", `\`, 1)
	case strings.HasPrefix(name, "/"):
		return r.fromRoot(dir, name)
	}
	return below(dir, name)
}

// isDevice reports whether Windows takes a name for a device that keeps nothing, in whatever folder.
func isDevice(name string) bool {
	switch strings.ToUpper(name) {
	case "NUL", "NUL:", "CON", "CON:", "CONOUT$":
		return true
	}
	return false
}

// fromRoot reads a path that starts with a slash, on Windows. Git Bash gives some of those a meaning of its own: /c/src
// is C:/src, and /tmp is the user's temporary folder.
func (r Rules) fromRoot(dir, name string) string {
	first, rest, _ := strings.Cut(strings.TrimPrefix(name[1:], "cygdrive/"), "/")
	switch {
	case first == "dev" || first == "proc":
		return name
	case first == "tmp" && r.Temp != "":
		return strings.TrimSuffix(below(r.Slash(r.Temp), rest), "/")
	case len(first) == 1 && isLetter(first[0]):
		return strings.ToUpper(first) + ":/" + rest
	}
	return Volume(dir) + name
}

// Relative returns name relative to root, with slashes, and "." for root itself. It reports false if name is outside
// root. Both must be clean and absolute.
func Relative(root, name string) (string, bool) {
	rules := Of(root)
	rules.MacOS = runtime.GOOS == "darwin"
	return rules.Relative(root, name)
}

// Relative is the package's Relative, by the rules of one system.
func (r Rules) Relative(root, name string) (string, bool) {
	root, name = strings.TrimSuffix(r.Slash(root), "/"), r.Slash(name)
	rest, isBelow := strings.CutPrefix(name, root)
	if !isBelow && (r.Windows || r.MacOS) {
		start := sameDepth(root, name)
		rest, isBelow = name[len(start):], SameName(start, root)
	}
	switch {
	case !isBelow:
		return "", false
	case rest == "" || rest == "/":
		return ".", true
	}
	return rest[1:], rest[0] == '/'
}

// sameDepth returns the start of name that has as many parts as root. Two spellings of one path may differ in length.
func sameDepth(root, name string) string {
	slashes := strings.Count(root, "/")
	for i := range len(name) {
		if name[i] == '/' {
			if slashes--; slashes < 0 {
				return name[:i]
			}
		}
	}
	return name
}

// Fold returns the one spelling of all the names that a disk like macOS's takes for the same. They may differ in case,
// and in whether a letter such as é is one character or two.
func Fold(name string) string { return strings.ToLower(norm.NFD.String(name)) }

// SameName reports whether two names have the same Fold.
func SameName(a, b string) bool {
	isWide := func(r rune) bool { return r >= utf8.RuneSelf }
	if strings.ContainsFunc(a, isWide) && strings.ContainsFunc(b, isWide) {
		return Fold(a) == Fold(b)
	}
	return strings.EqualFold(a, b)
}
