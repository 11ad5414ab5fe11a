package weaken

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScript = 64 << 10 // the shell parser recurses, so a longer text is compared but not followed
	maxWork   = 16 << 20 // bytes looked at in one trace, however the files call each other
)

var (
	// harness matches the names of scripts that run tests, as opposed to those that are being tested.
	harness   = re(`(?i)(?:^|[/_.-])(?:run-?)?(?:tests?|specs?|checks?|verify|ci|lint)(?:[/_.-]|\z)`)
	shellFile = re(`\A#!.*\b(?:ba|da|z|k)?sh\b`)
	shells    = re(`\A(?:(?:ba|da|z|k)?sh|source|\.)\z`)
	languages = re(`\A(?:python[\d.]*|node|tsx|ruby|perl)\z`)
	wrappers  = re(`\A(?:env|exec|time|timeout|nice|command|npx|cross-env|uv|poetry|bundle|run|-.*|\d+\w?|\w+=.*)\z`)
	goTags    = re(`-tags[= ]["']?([\w,.]+)`)
)

// A part is something that verify runs, such as a target or a script.
type part struct{ path, name string }

// A trace is all that the verify commands reach, in the tree as it was or as it is.
type trace struct {
	load     func(path string) string
	files    map[string]string // every file that was looked for
	parts    map[part]string   // "" for one that was looked for and is absent
	books    map[string]*book
	programs map[string]bool // every word of every command, without its folder; nil if there are no commands
	tags     []string
	work     int
}

// A place is where a command runs.
type place struct {
	dir string
	// In a script, or where its output is looked at, a program is more likely the thing under test.
	probing bool
}

func follow(v Verify, changed map[string]string) *trace {
	t := &trace{files: map[string]string{}, parts: map[part]string{}, books: map[string]*book{}}
	t.load = func(path string) string {
		if text, ok := changed[path]; ok || v.Read == nil {
			return text
		}
		return plain(v.Read(path))
	}
	if len(v.Commands) > 0 {
		t.programs = map[string]bool{}
	}
	for _, command := range v.Commands {
		t.shell(command, place{dir: path.Clean(v.Dir)})
	}
	return t
}

// commands compares only what both traces reach: the rest came or went with a change to a part that both do.
func (f findings) commands(then, now *trace) {
	for p, text := range now.parts {
		if old, ok := then.parts[p]; ok && old != text {
			f.add(heading{path: p.path, what: "changed what verify runs:"}, p.name)
		}
	}
	for _, names := range f {
		slices.Sort(names)
	}
}

func (t *trace) read(file string) string {
	if _, ok := t.files[file]; !ok && fs.ValidPath(file) {
		t.files[file] = t.load(file)
	}
	return t.files[file]
}

func (t *trace) afford(text string) bool {
	t.work += len(text) + 100
	return t.work <= maxWork
}

// note records a part, and reports whether it is still to be followed.
func (t *trace) note(p part, text string) bool {
	if _, seen := t.parts[p]; seen || !t.afford(text) {
		return false
	}
	t.parts[p] = squeeze(mask(shellSyntax, text).text)
	return true
}

func (t *trace) shell(text string, at place) {
	if len(text) > maxScript || !t.afford(text) {
		return
	}
	if m := goTags.FindStringSubmatch(text); m != nil && len(t.tags) < 20 {
		t.tags = append(t.tags, strings.SplitN(m[1], ",", 20)...)
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
		t.walk(file.Stmts, at)
	}
}

func (t *trace) walk(stmts []*syntax.Stmt, at place) {
	visit := func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			t.walk(n.Stmts, at)
			return false
		case *syntax.CmdSubst:
			t.walk(n.Stmts, place{at.dir, true})
			return false
		case *syntax.BinaryCmd:
			if n.Op == syntax.Pipe {
				t.walk([]*syntax.Stmt{n.X, n.Y}, place{at.dir, true})
				return false
			}
		case *syntax.CallExpr:
			var args []string
			for _, w := range n.Args {
				args = append(args, literal(w.Parts))
				t.programs[path.Base(args[len(args)-1])] = true
			}
			// A cd to somewhere computed is mostly to the project's root, so it is taken to stay.
			if len(args) == 2 && args[0] == "cd" && !strings.Contains(args[1], "$") {
				at.dir = join(at.dir, args[1])
			}
			t.call(args, at)
		}
		return true
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, visit)
	}
}

// literal gives a word with a dollar sign for whatever is computed.
func literal(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			word.WriteString(p.Value)
		case *syntax.SglQuoted:
			word.WriteString(p.Value)
		case *syntax.DblQuoted:
			word.WriteString(literal(p.Parts))
		default:
			word.WriteString("$")
		}
	}
	return word.String()
}

// join leads out of the workspace, where nothing is read, for a path that is absolute or absurdly long.
func join(dir, name string) string {
	if path.IsAbs(name) || len(dir)+len(name) > 512 {
		return "/"
	}
	return path.Join(dir, name)
}

func (t *trace) call(args []string, at place) {
	for len(args) > 0 && wrappers.MatchString(args[0]) {
		args = args[1:]
	}
	if len(args) == 0 {
		return
	}
	program := path.Base(args[0])
	operands, flags := split(args[1:], "-c", "-o", "-eo", "-euo", "-m")
	switch {
	case dialects[program] != nil:
		t.recipes(dialects[program], args[1:], at.dir)
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, program):
		t.manager(program, args[1:], at.dir)
	case shells.MatchString(program) && flags["-c"] != "":
		t.shell(flags["-c"], at)
	case shells.MatchString(program) && len(operands) > 0:
		t.script(operands[0], true, at)
	case languages.MatchString(program) && len(operands) > 0 && flags["-m"] == "":
		t.script(operands[0], false, at)
	case strings.Contains(args[0], "/"):
		t.script(args[0], strings.HasSuffix(program, ".sh"), at)
	}
}

// split parts the operands from the values of the given flags, and drops the other flags and the assignments.
func split(args []string, valued ...string) (operands []string, flags map[string]string) {
	flags = map[string]string{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch {
		case joined:
			flags[name] = value
		case slices.Contains(valued, name) && i+1 < len(args):
			i++
			flags[name] = args[i]
		case !strings.HasPrefix(name, "-"):
			operands = append(operands, name)
		}
	}
	return operands, flags
}

func (t *trace) script(name string, isShell bool, at place) {
	p := part{join(at.dir, name), "the script"}
	if _, seen := t.parts[p]; seen || strings.Contains(name, "$") || foreign.MatchString(p.path) {
		return
	}
	text, isHarness := t.read(p.path), harness.MatchString(p.path)
	if !t.afford(text) || strings.Contains(text, "\x00") {
		return
	}
	isShell = isShell || shellFile.MatchString(text)
	// A file of named tests is judged test by test, so that to add one is no warning.
	tests := scan(p.path, text, nil)
	hasTests := len(tests) > 0 && tests[0].kind == isTest || !isShell && styleOf(p.path) != nil
	if !hasTests && (isHarness || isShell && !at.probing) && t.note(p, text) && isShell {
		t.shell(text, place{at.dir, true})
	}
}

func (t *trace) manager(program string, args []string, dir string) {
	names, flags := split(args, "--prefix", "-C", "--dir", "--cwd", "-w", "--workspace", "--filter")
	dir = join(dir, flags["--prefix"]+flags["-C"]+flags["--dir"]+flags["--cwd"]+flags["-w"]+flags["--workspace"])
	switch {
	case len(names) == 0 || program == "bun" && names[0] == "test": // bun's own runner, and no script
		return
	case names[0] == "run" || names[0] == "run-script":
		names = names[1:min(2, len(names))]
	case names[0] == "t":
		names = []string{"test"}
	case !strings.Contains(program, "run"):
		names = names[:1]
	}
	file := t.nearest(dir, true, "package.json")
	for _, name := range names {
		for _, name := range []string{"pre" + name, name, "post" + name} {
			if !t.afford(t.read(file)) {
				return
			}
			text := gjson.Get(t.read(file), "scripts."+gjson.Escape(name)).Str
			if t.note(part{file, "script " + name}, text) {
				t.shell(text, place{dir: path.Dir(file)})
			}
		}
	}
}

// nearest returns the first of the names that exists in dir, or above it if up is set, or else "".
// The choice is itself a part, as a new GNUmakefile hides a Makefile without changing it.
func (t *trace) nearest(dir string, up bool, names ...string) string {
	for ; fs.ValidPath(dir); dir = path.Dir(dir) {
		for _, name := range names {
			file := join(dir, name)
			exists := t.read(file) != ""
			t.note(part{file, "the whole file"}, strconv.FormatBool(exists))
			if exists {
				return file
			}
		}
		if !up || dir == "." {
			break
		}
	}
	return ""
}
