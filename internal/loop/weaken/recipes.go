package weaken

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// A dialect is a language of targets and recipes.
type dialect struct {
	files     []string
	searches  bool           // it looks in the folders above, and runs where it finds the file
	reference *regexp.Regexp // to a variable
	implicit  []string       // variables and settings that bear on every recipe
}

var dialects = map[string]*dialect{
	"make": {
		files:     []string{"GNUmakefile", "Makefile", "makefile"},
		reference: re(`\$\$|\$[({](?:call )?([\w.-]+)[)}]?`),
		implicit:  []string{"SHELL", ".SHELLFLAGS", "MAKEFLAGS", "GOFLAGS", "PYTEST_ADDOPTS"},
	},
	"just": {
		files:     []string{"justfile", "Justfile", ".justfile"},
		searches:  true,
		reference: re(`\{\{ *([\w-]+) *(?:\}\})?`),
		implicit:  []string{"shell", "GOFLAGS", "PYTEST_ADDOPTS"},
	},
}

var (
	assignment = re(`\A(?:(?:export|override|set) +)*([\w.-]+)\s*(?:[:?+!]|::)?=(.*)`)
	definition = re(`\Adefine +([\w.-]+)`)
	inclusion  = re(`\A(?:-?include|import\??) +([^:=]+)\z`)
	branching  = re(`\A(?:ifn?(?:eq|def)|else|endif)\b`)
	targetWord = re(`[\w./%-]+`)
)

// A book is a makefile or a justfile, with those that it includes.
type book struct {
	*dialect
	dir         string
	first       string // the default target
	rules, vars map[string][]entry
	values      map[string]string
	included    map[string]bool
}

// An entry is one of the places that define a target or a variable.
type entry struct {
	path  string
	head  string // what a target depends on
	lines *[]string
}

func (t *trace) recipes(d *dialect, args []string, dir string) {
	targets, flags := split(args, "-C", "--directory", "-f", "--file", "--justfile")
	dir, names := join(dir, flags["-C"]+flags["--directory"]), d.files
	if named := flags["-f"] + flags["--file"] + flags["--justfile"]; named != "" {
		names = []string{named}
	}
	file := t.nearest(dir, d.searches, names...)
	if file == "" {
		return
	}
	if d.searches {
		dir = path.Dir(file)
	}
	b := t.books[file]
	if b == nil {
		b = &book{d, dir, "", map[string][]entry{}, map[string][]entry{}, map[string]string{}, map[string]bool{}}
		t.books[file] = b
		t.parse(b, file)
		for _, name := range d.implicit {
			t.variable(b, file, name)
		}
		t.target(b, file, ".IGNORE")
	}
	if len(targets) == 0 {
		targets = []string{cmp.Or(t.variable(b, file, ".DEFAULT_GOAL"), b.first)}
	}
	for _, name := range targets {
		t.target(b, file, name)
	}
}

func (t *trace) parse(b *book, file string) {
	if b.included[file] || !t.afford(t.read(file)) {
		return
	}
	b.included[file] = true
	body, defining := new([]string), false
	for line := range strings.SplitSeq(strings.ReplaceAll(t.read(file), "\\\n", " "), "\n") {
		bare, _, _ := strings.Cut(strings.TrimSpace(line), "#")
		switch {
		case bare == "":
		case defining && bare == "endef":
			body, defining = new([]string), false
		case defining || line[0] == '\t' || line[0] == ' ' && b.searches || branching.MatchString(bare):
			*body = append(*body, strings.TrimPrefix(strings.TrimSpace(line), "@"))
		default:
			body, defining = t.statement(b, file, bare), definition.MatchString(bare)
		}
	}
}

// statement takes in a line that is no part of a recipe, and returns where the lines under it go.
func (t *trace) statement(b *book, file, line string) *[]string {
	e := entry{path: file, lines: new([]string)}
	if m := assignment.FindStringSubmatch(line); m != nil {
		b.vars[m[1]] = append(b.vars[m[1]], entry{file, m[2], new([]string)})
	} else if m := definition.FindStringSubmatch(line); m != nil {
		b.vars[m[1]] = append(b.vars[m[1]], e)
	} else if m := inclusion.FindStringSubmatch(line); m != nil {
		for name := range strings.FieldsSeq(m[1]) {
			t.parse(b, join(b.dir, strings.Trim(name, `"'`)))
		}
	} else if left, right, ok := strings.Cut(line, ":"); ok {
		names := strings.Fields(strings.TrimPrefix(left, "@"))
		head, recipe, _ := strings.Cut(right, ";")
		e.head, *e.lines = head, []string{recipe}
		if b.searches && len(names) > 1 { // the rest are just's parameters, whose defaults count
			names, *e.lines = names[:1], []string{strings.Join(names[1:], " ")}
		}
		for _, name := range names {
			b.rules[name] = append(b.rules[name], e)
			if b.first == "" && name[0] != '.' {
				b.first = name
			}
		}
	}
	return e.lines
}

// record notes a target or a variable under the file that first defines it, and returns its text if it is new.
func (t *trace) record(file, name string, entries []entry) (heads, lines []string, fresh bool) {
	if len(entries) > 0 {
		file = entries[0].path
	}
	if _, seen := t.parts[part{file, name}]; seen {
		return nil, nil, false
	}
	for _, e := range entries {
		heads = append(heads, e.head)
		for _, line := range *e.lines {
			if !t.afford(line) {
				return nil, nil, false
			}
			lines = append(lines, line)
		}
	}
	// A conditional that follows the last command is about whatever comes next.
	for len(lines) > 0 && branching.MatchString(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	text := strings.Repeat(":", min(len(entries), 1)) + " " + strings.Join(heads, " ") + "\n"
	return heads, lines, t.note(part{file, name}, text+strings.Join(lines, "\n"))
}

func (t *trace) target(b *book, file, name string) {
	heads, lines, _ := t.record(file, "target "+name, b.rules[name])
	for _, needed := range targetWord.FindAllString(t.expand(b, file, strings.Join(heads, " ")), -1) {
		t.target(b, file, needed)
	}
	for _, line := range lines {
		t.shell(strings.TrimLeft(t.expand(b, file, line), "@+- "), place{dir: b.dir})
	}
}

func (t *trace) variable(b *book, file, name string) string {
	if name == "MAKE" {
		return "make"
	}
	if heads, lines, fresh := t.record(file, "variable "+name, b.vars[name]); fresh {
		value := strings.TrimSpace(strings.Join(heads, " ") + "\n" + strings.Join(lines, "\n"))
		if b.searches {
			value = strings.Trim(value, `"'`)
		}
		b.values[name] = t.expand(b, file, value)
	}
	return b.values[name]
}

func (t *trace) expand(b *book, file, text string) string {
	return b.reference.ReplaceAllStringFunc(text, func(ref string) string {
		name := b.reference.FindStringSubmatch(ref)[1]
		if name == "" {
			return "$"
		}
		value := t.variable(b, file, name)
		if !t.afford(value) || !strings.ContainsAny(ref, ")}") { // a function, or a substitution
			return ref
		}
		return value
	})
}
