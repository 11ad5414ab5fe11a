package inline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// pathMethods are the methods of Python's Path.
var pathMethods = library{
	{"write_text write_bytes", replaces},
	{"touch", appends},
	{"mkdir", makesDir},
	{"unlink rmdir", removes},
	{"open", openFile},
	{"rename replace", moves},
	{"chmod", changeMode},
	{"joinpath", joinAsPath},
	{"resolve absolute", resolve},
	{"expanduser", expandUser},
	{"glob", globBelow},
	{"rglob iterdir", pathsBelow},
}

// joinPaths puts one slash between the parts. Unlike path.Join it keeps "..", which cannot cancel an unknown part.
func (s *scanner) joinPaths(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if n := len(kept); n > 0 && part != "" {
			kept[n-1], part = strings.TrimSuffix(kept[n-1], "/"), strings.TrimPrefix(part, "/")
		}
		if part != "" {
			kept = append(kept, part)
		}
	}
	return cmp.Or(s.join("/", kept...), ".")
}

// joinFromLastRoot joins parts as Python does: an absolute part drops the parts before it.
func (s *scanner) joinFromLastRoot(parts ...string) string {
	for i, part := range slices.Backward(parts) {
		if paths.IsAbs(part) {
			return s.joinPaths(parts[i:]...)
		}
	}
	return s.joinPaths(parts...)
}

// absolute puts the working folder before a name. A name whose start is unknown may be absolute already, and stays.
func (s *scanner) absolute(name string) string {
	switch {
	case strings.HasPrefix(name, call.Unknown):
		return name
	case name == ".":
		return s.dir
	}
	return s.joinFromLastRoot(s.dir, name)
}

// parent returns the folder that holds name. An unknown last part stays, because it may stand for several levels.
func parent(name string) string {
	name = paths.Of(name).Slash(name)
	switch base := path.Base(name); {
	case !call.Known(base):
		return name[:strings.LastIndex(name, call.Unknown)] + call.Unknown
	case base == "..":
		return name + "/.."
	}
	return path.Dir(strings.TrimSuffix(name, "/"))
}

// below returns an unknown path in or under dir.
func (s *scanner) below(dir value) value {
	return dir.withText(s.joinPaths(dir.String(), call.Unknown))
}

// withText returns text as a Path if v is a Path, and else as a string.
func (v value) withText(text string) value {
	if v.kind == pathValue {
		return pathOf(text)
	}
	return textOf(text)
}

// joinAsPath and joinAsText are Python's Path and os.path.join, which start again at an absolute part.
// joinPlainly is Node's path.join and Ruby's File.join, which do not.

func joinAsPath(s *scanner, a arguments) value  { return pathOf(s.joinFromLastRoot(s.texts(a...)...)) }
func joinAsText(s *scanner, a arguments) value  { return textOf(joinAsPath(s, a).text) }
func joinPlainly(s *scanner, a arguments) value { return textOf(s.joinPaths(s.texts(a...)...)) }
func resolve(s *scanner, a arguments) value {
	return a.at(0).withText(s.absolute(joinAsPath(s, a).text))
}
func dirname(_ *scanner, a arguments) value     { return a.at(0).withText(parent(a.at(0).String())) }
func workingDir(s *scanner, _ arguments) value  { return textOf(s.dir) }
func workingPath(s *scanner, _ arguments) value { return pathOf(s.dir) }
func homeDir(s *scanner, _ arguments) value     { return s.getenv("HOME") }
func homePath(s *scanner, _ arguments) value    { return pathOf(s.getenv("HOME").String()) }
func tempDir(*scanner, arguments) value         { return textOf("/tmp") }

// expandUser replaces a leading ~. The home folder of another user is unknown.
func expandUser(s *scanner, a arguments) value {
	name := a.at(0).String()
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		name = s.join("", s.getenv("HOME").String(), name[1:])
	case strings.HasPrefix(name, "~"):
		name = call.Unknown
	}
	return a.at(0).withText(name)
}

// tempName returns a new name in the folder for temporary files, or in the folder that the call names.
func tempName(s *scanner, a arguments) value {
	if dir := a.option("dir"); dir.isText() {
		return s.below(textOf(dir.text))
	}
	return textOf("/tmp/" + call.Unknown)
}

// glob returns the matches of a pattern, of which only the folder above the first wildcard is known.
func glob(s *scanner, a arguments) value {
	pattern := a.at(0)
	wildcard := strings.IndexAny(pattern.String(), "*?[{")
	if wildcard < 0 {
		return seriesOf(pattern)
	}
	dir, _ := path.Split(pattern.text[:wildcard])
	_, startsElsewhere := a.lookup("root_dir", "cwd")
	// A pattern with an unknown start, or with another root, may match anywhere.
	if startsElsewhere || dir == "" && !call.Known(pattern.text) {
		return seriesOf(pattern.withText(call.Unknown))
	}
	return seriesOf(s.below(pattern.withText(cmp.Or(dir, "."))))
}

// globBelow is Path.glob, whose pattern starts at the receiver.
func globBelow(s *scanner, a arguments) value {
	return glob(s, arguments{joinAsPath(s, arguments{a.at(0), a.at(1, "pattern")})})
}

// pathsBelow is Path.rglob and Path.iterdir. The scanner never looks at the disk, so the names are unknown.
func pathsBelow(s *scanner, a arguments) value { return seriesOf(s.below(a.at(0))) }

// listNames returns the bare names in a folder, which are paths only when the folder is the working one.
func listNames(s *scanner, a arguments) value {
	if dir := a.at(0).String(); len(a) == 0 || dir == "." || dir == "./" || dir == s.dir {
		return seriesOf(textOf("./" + call.Unknown))
	}
	return seriesOf(textOf(call.Unknown))
}

// walk is os.walk. Of each (folder, folders, files) that it yields, only the folder is partly known.
func walk(s *scanner, a arguments) value {
	return seriesOf(value{kind: listValue, items: []value{s.below(a.at(0, "top"))}})
}
