package inline

import (
	"cmp"
	"path"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// joinPaths starts again at an absolute part, if restart is set.
func (s *scanner) joinPaths(restart bool, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if restart && paths.IsAbs(part) {
			kept = kept[:0]
		}
		if n := len(kept); n > 0 && part != "" {
			kept[n-1], part = strings.TrimSuffix(kept[n-1], "/"), strings.TrimPrefix(part, "/")
		}
		if part != "" {
			kept = append(kept, part)
		}
	}
	if len(kept) == 0 {
		return "."
	}
	return s.join("/", kept...)
}

// absolute leaves alone a path whose start is unknown, since that may be absolute already.
func (s *scanner) absolute(name string) string {
	switch {
	case strings.HasPrefix(name, call.Unknown):
		return name
	case name == ".":
		return s.dir
	}
	return s.joinPaths(true, s.dir, name)
}

// parent keeps an unknown last part, which may stand for several levels.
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

// below is some path in or under dir.
func (s *scanner) below(dir value) value {
	return dir.with(s.joinPaths(false, dir.String(), call.Unknown))
}

// with is text as a path if v is one.
func (v value) with(text string) value {
	if v.kind == pathValue {
		return pathOf(text)
	}
	return textOf(text)
}

func joinAsPath(s *scanner, a arguments) value   { return pathOf(s.joinPaths(true, s.texts(a...)...)) }
func joinFromRoot(s *scanner, a arguments) value { return textOf(joinAsPath(s, a).text) }
func joinPlainly(s *scanner, a arguments) value  { return textOf(s.joinPaths(false, s.texts(a...)...)) }
func resolve(s *scanner, a arguments) value      { return a.at(0).with(s.absolute(joinAsPath(s, a).text)) }
func workingDir(s *scanner, _ arguments) value   { return textOf(s.dir) }
func homeDir(s *scanner, _ arguments) value      { return s.getenv("HOME") }
func tempDir(*scanner, arguments) value          { return textOf("/tmp") }

// asPath makes h give a Path.
func (s *scanner) asPath(a arguments, h handler) value { return pathOf(h(s, a).String()) }

// text is the first argument, if there are bytes left with which to search it.
func (s *scanner) text(a arguments) string {
	if text := a.at(0).String(); s.spend(len(text)) {
		return text
	}
	return call.Unknown
}

func dirname(s *scanner, a arguments) value { return a.at(0).with(parent(s.text(a))) }

func basename(s *scanner, a arguments) value {
	if len(a) > 1 {
		return value{}
	}
	return textOf(path.Base(s.text(a)))
}

func withName(s *scanner, a arguments) value {
	return pathOf(s.joinPaths(false, parent(s.text(a)), a.at(1).String()))
}

func withSuffix(s *scanner, a arguments) value {
	name := s.text(a)
	return pathOf(s.join("", strings.TrimSuffix(name, path.Ext(name)), a.at(1).String()))
}

func expandUser(s *scanner, a arguments) value {
	name := a.at(0).String()
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		name = s.join("", s.getenv("HOME").String(), name[1:])
	case strings.HasPrefix(name, "~"):
		name = call.Unknown
	}
	return a.at(0).with(name)
}

// tempName is a new name in the folder for temporary files, unless the call names another.
func tempName(s *scanner, a arguments) value {
	if dir := a.option("dir"); dir.isText() {
		return s.below(textOf(dir.text))
	}
	return textOf("/tmp/" + call.Unknown)
}

func tempFile(s *scanner, a arguments) value {
	name := tempName(s, a)
	name.key = "name"
	return value{kind: recordValue, items: []value{name}}
}

// glob knows only the folder above a pattern's first wildcard.
func glob(s *scanner, a arguments) value {
	pattern := s.text(a)
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		dir, _ := path.Split(pattern[:i])
		if root := a.option("root_dir", "base"); root.isText() || dirOf(a) != "" || dir == "" && !call.Known(pattern) {
			return seriesOf(a.at(0).with(call.Unknown))
		}
		return seriesOf(s.below(a.at(0).with(cmp.Or(dir, "."))))
	}
	return seriesOf(a.at(0).with(pattern))
}

func globBelow(s *scanner, a arguments) value {
	return glob(s, arguments{joinAsPath(s, arguments{a.at(0), a.at(1, "pattern")})})
}

func pathsBelow(s *scanner, a arguments) value { return seriesOf(s.below(a.at(0))) }

// listNames gives bare names, which are paths only when the folder is the working one.
func listNames(s *scanner, a arguments) value {
	if dir := a.at(0).String(); len(a) == 0 || dir == "." || dir == "./" || dir == s.dir {
		return seriesOf(textOf("./" + call.Unknown))
	}
	return seriesOf(textOf(call.Unknown))
}

func walk(s *scanner, a arguments) value {
	return seriesOf(value{kind: listValue, items: []value{s.below(a.at(0, "top"))}})
}

// pathMethods are those of Python's Path and Ruby's Pathname.
var pathMethods = library{
	{"write_text write_bytes write binwrite", replaces},
	{"touch", appends},
	{"mkdir mkpath", makesDir},
	{"unlink rmdir delete", removes},
	{"rmtree", removesTree},
	{"open", openFile},
	{"rename replace", moves},
	{"chmod", changeMode},
	{"symlink_to make_symlink",
		func(s *scanner, a arguments) value { return symlinks(s, arguments{a.at(1), a[0]}) }},
	{"joinpath join", joinAsPath},
	{"with_suffix sub_ext", withSuffix},
	{"with_name", withName},
	{"resolve absolute realpath", resolve},
	{"expanduser", expandUser},
	{"as_posix to_s", toText},
	{"glob", globBelow},
	{"rglob iterdir children", pathsBelow},
}
