package checks

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"

	"mvdan.cc/sh/v3/syntax"
)

// maxScript is the length of the longest script that is followed, since the shell parser recurses.
const maxScript = 64 << 10

var (
	// harness matches the names of scripts and targets that run tests, as opposed to those that are being tested.
	harness = lazy.Regexp(`(?i)(?:^|[\s/_.:-])(?:run-?|pre|post|py)?(?:tests?|specs?|checks?|verify|ci|lint|` +
		`asserts?|smoke)(?:[\s/_.:-]|$)`)
	shellLine   = lazy.Regexp(`^#!.*\b(?:ba|da|z|k)?sh\b`)
	shell       = lazy.Regexp(`^(?:(?:ba|da|z|k)?sh|source|\.)$`)
	interpreter = lazy.Regexp(`^(?:python[\d.]*|node|tsx|ruby|perl|php)$`)
	wrapper     = lazy.Regexp(`^(?:env|exec|time|timeout|nice|command|npx|cross-env|uv|poetry|bundle|run|c8|nyc|` +
		`-.*|\d+\w?|\w+=.*)$`)
	// settingsFlag matches the options that give a runner a file to load.
	settingsFlag = lazy.Regexp(`^(?:-c|-r|--(?:config|config-file|rcfile|cov-config|require|import))$`)
)

// A trace is what the verify commands reached at the start of the run. Only the first tree is followed, because a
// later one leads elsewhere only by way of a change to something that the first reached.
type trace struct {
	Project
	whole     map[string]bool // the files that count as a whole, and absent ones that would shadow them
	targets   map[string]bool // the paths at which a new file or folder would satisfy make
	products  map[string]bool // the files that make builds
	makefiles map[string]*book
	scripts   map[string]bool    // the names of package scripts, which may be patterns
	programs  map[string]bool    // every word of every command, without its folder
	dirs      map[string]bool    // where commands run
	named     map[string]bool    // every word of every command, as a path
	followed  map[[2]string]bool // pairs of a file and a part of it
}

// A place is where a command runs.
type place struct {
	dir string
	// probing is set in a script, and where output is looked at. A program there is more likely the thing under test.
	probing bool
}

func follow(p Project) *trace {
	t := &trace{
		Project:   p,
		whole:     map[string]bool{},
		targets:   map[string]bool{},
		products:  map[string]bool{},
		makefiles: map[string]*book{},
		scripts:   map[string]bool{},
		programs:  map[string]bool{},
		dirs:      map[string]bool{},
		named:     map[string]bool{},
		followed:  map[[2]string]bool{},
	}
	for _, command := range p.Commands {
		t.shell(command, place{dir: path.Clean(p.Dir)})
	}
	t.followChangedPackages()
	return t
}

// first returns a file's text at the start, and whether the file was there.
func (t *trace) first(file string) (string, bool) {
	if !fs.ValidPath(file) {
		return "", false
	}
	if _, ok := t.Before.Read(file); !ok {
		return "", false
	}
	return read(t.Before, file), true
}

// isFirstVisit reports whether a part of a file is still to be followed, and notes that it now has been.
func (t *trace) isFirstVisit(file, part string) bool {
	key := [2]string{file, part}
	seen := t.followed[key]
	t.followed[key] = true
	return !seen
}

func (t *trace) shell(text string, at place) {
	if len(text) > maxScript {
		return
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
		t.walk(file.Stmts, at)
	}
}

func (t *trace) walk(statements []*syntax.Stmt, at place) {
	visit := func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			t.walk(n.Stmts, at)
			return false
		case *syntax.CmdSubst:
			t.walk(n.Stmts, place{at.dir, true})
			return false
		case *syntax.Stmt:
			if !at.probing && isOutputRead(n) {
				t.walk([]*syntax.Stmt{n}, place{at.dir, true})
				return false
			}
		case *syntax.CallExpr:
			at.dir = t.call(n, at)
		}
		return true
	}
	for _, statement := range statements {
		syntax.Walk(statement, visit)
	}
}

// isOutputRead reports whether a statement sends its output down a pipe or into a file.
func isOutputRead(statement *syntax.Stmt) bool {
	if binary, ok := statement.Cmd.(*syntax.BinaryCmd); ok {
		return binary.Op == syntax.Pipe
	}
	return slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool {
		return r.Op == syntax.RdrOut && r.N == nil && r.Word.Lit() != "/dev/null"
	})
}

// literal returns a word's text, with a dollar sign for whatever is computed.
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

// join returns the path of a name in dir. An absolute name leads out of the tree, where nothing is read.
func join(dir, name string) string {
	if path.IsAbs(name) {
		return "/"
	}
	return path.Join(dir, name)
}

// relative returns an absolute path into the tree as a command in dir would name it. Any other word stays as it is.
func (t *trace) relative(word, dir string) string {
	inside, isInside := strings.CutPrefix(word+"/", t.Root+"/")
	if !isInside || t.Root == "" {
		return word
	}
	up := "./"
	if dir != "." {
		up = strings.Repeat("../", strings.Count(dir, "/")+1)
	}
	return up + strings.TrimSuffix(inside, "/")
}

// call follows one command, and returns the folder in which the next one runs.
func (t *trace) call(call *syntax.CallExpr, at place) string {
	var args []string
	for _, word := range call.Args {
		args = append(args, t.relative(literal(word.Parts), at.dir))
	}
	if len(args) == 2 && args[0] == "cd" {
		if strings.Contains(args[1], "$") {
			return at.dir // A computed folder is mostly the project's root.
		}
		return join(at.dir, args[1])
	}
	t.noteWords(args, at.dir)
	for len(args) > 0 && wrapper().MatchString(args[0]) {
		args = args[1:]
	}
	if len(args) > 0 {
		t.program(args, at)
	}
	return at.dir
}

func (t *trace) noteWords(args []string, dir string) {
	t.dirs[dir] = true
	for i, arg := range args {
		file, _, _ := strings.Cut(arg, "::") // pytest names a test after its file.
		t.named[join(dir, file)] = true
		t.programs[path.Base(arg)] = true

		flag, value, isJoined := strings.Cut(arg, "=")
		if !isJoined && i+1 < len(args) {
			value = args[i+1]
		}
		// Other programs, such as cc and wc, have the same short options for the source itself.
		isRunner := slices.ContainsFunc(args[:i], runner().MatchString)
		if _, exists := t.first(join(dir, value)); exists && isRunner && settingsFlag().MatchString(flag) {
			t.whole[join(dir, value)] = true
		}
	}
}

func (t *trace) program(args []string, at place) {
	name := path.Base(args[0])
	operands, flags := split(args[1:], "-c", "-o", "-eo", "-euo", "-m", "-r", "--require", "--import")
	isShell := shell().MatchString(name)
	switch {
	case name == "make" || name == "gmake":
		t.make(args[1:], at.dir)
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, name):
		t.packageManager(name, args[1:], at.dir)
	case isShell && flags["-c"] != "":
		t.shell(flags["-c"], at)
	case isShell || interpreter().MatchString(name):
		isOnlyParsed := slices.Contains(args, "--check") || len(args) > 1 && args[1] == "-n"
		if len(operands) > 0 && flags["-m"] == "" && !isOnlyParsed {
			t.script(operands[0], isShell, at)
		}
	case strings.Contains(args[0], "/"):
		t.script(args[0], strings.HasSuffix(name, ".sh"), at)
	}
}

// split parts the operands from the values of the given flags, and drops the other flags and the assignments.
func split(args []string, valued ...string) (operands []string, flags map[string]string) {
	flags = map[string]string{}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, value, isJoined := strings.Cut(args[i], "=")
		switch {
		case isJoined:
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

// script notes a file that a command runs, unless it is built, or looks like the thing under test.
func (t *trace) script(name string, isShell bool, at place) {
	file := join(at.dir, strings.TrimPrefix(name, "$/")) // A computed folder is mostly the project's root.
	text, _ := t.first(file)
	if text == "" || t.products[file] || at.probing && !harness().MatchString(file) {
		return
	}
	t.whole[file] = true
	if (isShell || shellLine().MatchString(text)) && t.isFirstVisit(file, "") {
		t.shell(text, place{at.dir, true})
	}
}

// nearest returns the first of the names that was in dir, or above it if up is set, or else "". It notes the places
// that were tried before, since a new GNUmakefile hides a Makefile without changing it.
func (t *trace) nearest(dir string, up bool, names ...string) string {
	var tried []string
	for ; fs.ValidPath(dir); dir = path.Dir(dir) {
		for _, name := range names {
			file := join(dir, name)
			if _, exists := t.first(file); !exists {
				tried = append(tried, file)
				continue
			}
			for _, shadow := range tried {
				t.whole[shadow] = true
			}
			return file
		}
		if !up || dir == "." {
			break
		}
	}
	return ""
}
