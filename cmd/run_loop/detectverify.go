package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/child"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// A sign is a file that shows how a project is tested.
type sign struct {
	file    string                 // a name, or a glob
	holds   func(text string) bool // nil: the file is enough
	beside  string                 // another file that must be there
	tool    string                 // a program that must be installed, since the project can be tested without it
	command string
}

// pytest is the command for a Python project that names no tool to run it.
const pytest = "python3 -m pytest"

// taskRunners are the files in which a project says for itself how all of it is tested.
var taskRunners = []sign{
	{file: "[Mm]akefile", holds: hasTestTarget, command: "make test"},
	{file: "GNUmakefile", holds: hasTestTarget, command: "make test"},
	{file: "[Jj]ustfile", holds: hasTestTarget, command: "just test"},
}

// suites has a list of signs for each language. A project may have several suites, and of the signs of each, the first
// that fits is taken.
var suites = [][]sign{
	{{file: "go.mod", command: "go test ./..."}},
	{
		{file: "Cargo.toml", holds: isPackageWithMembers, command: "cargo test --workspace"},
		{file: "Cargo.toml", command: "cargo test"},
	},
	{
		{file: "package.json", holds: hasTestScript, beside: "pnpm-lock.yaml", command: "pnpm test"},
		{file: "package.json", holds: hasTestScript, beside: "yarn.lock", command: "yarn test"},
		{file: "package.json", holds: hasTestScript, beside: "bun.lock", command: "bun run test"},
		{file: "package.json", holds: hasTestScript, beside: "bun.lockb", command: "bun run test"},
		{file: "package.json", holds: hasTestScript, command: "npm test"},
	},
	{
		{file: "pyproject.toml", holds: namesPytest, beside: "uv.lock", tool: "uv", command: "uv run pytest"},
		{
			file: "pyproject.toml", holds: namesPytest, beside: "poetry.lock",
			tool: "poetry", command: "poetry run pytest",
		},
		{file: "pyproject.toml", holds: namesPytest, command: pytest},
		{file: "pyproject.toml", beside: "tests", command: pytest},
		{file: "pytest.ini", command: pytest},
		{file: "conftest.py", command: pytest},
		{file: "tests/conftest.py", command: pytest},
		{file: "tox.ini", holds: namesPytest, command: pytest},
		{file: "setup.cfg", holds: namesPytest, command: pytest},
		{file: "setup.py", holds: namesPytest, command: pytest},
		{file: "Pipfile", holds: namesPytest, command: pytest},
		{file: "*requirements*.txt", holds: namesPytest, command: pytest},
		{file: "requirements/*.txt", holds: namesPytest, command: pytest},
		{file: "test_*.py", holds: namesPytest, command: pytest},
	},
	{
		{file: "gradlew", command: "./gradlew test"},
		{file: "pom.xml", command: "mvn -q test"},
	},
	{{file: "mix.exs", command: "mix test"}},
	{{file: ".rspec", command: "bundle exec rspec"}},
}

// detectVerify returns the test command of the nearest project from dir up to root, written to be run in dir, or "".
func detectVerify(dir, root string) string {
	up := ""
	for folder := range workspace.Upward(dir) {
		command := testCommand(folder, root)
		switch {
		case command != "" && up == "":
			return command
		case command != "":
			return "cd " + path.Clean(up) + " && " + command
		case folder == root:
			return ""
		}
		up += "../"
	}
	return ""
}

// testCommand returns the command that runs every suite of the project that is in dir itself, or "".
func testCommand(dir, root string) string {
	if command := firstFit(taskRunners, dir); command != "" && !makeWouldRunNothing(dir) {
		return command
	}
	var commands []string
	for _, signs := range suites {
		command := firstFit(signs, dir)
		if command == pytest {
			command = pytestCommand(dir, root)
		}
		if strings.HasSuffix(command, " pytest") {
			command += toxDoctests(dir)
		}
		if command != "" {
			commands = append(commands, command)
		}
	}
	return strings.Join(commands, " && ")
}

// firstFit returns the command of the first sign that dir has, or "".
func firstFit(signs []sign, dir string) string {
	for _, s := range signs {
		if s.isIn(dir) && workspace.Exists(filepath.Join(dir, s.beside)) && (s.tool == "" || child.OnPath(s.tool)) {
			return s.command
		}
	}
	return ""
}

// isIn reports whether dir has the sign's file, with what that must hold.
func (s sign) isIn(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), s.file) // It fails only for a bad pattern.
	return slices.ContainsFunc(names, func(name string) bool {
		text, err := readProjectFile(dir, name)
		return err == nil && (s.holds == nil || s.holds(text))
	})
}

// readProjectFile returns the text of a file in dir that may say how the project is tested.
func readProjectFile(dir, name string) (string, error) {
	data, err := store.ReadFile(filepath.Join(dir, name), 4<<20)
	return store.Text(data), err
}

// pytestCommand runs pytest in the nearest .venv from dir up to root, active or not, since that is where the project's
// packages are. The path is relative, so that it leads to no other tree when it runs in a copy of this one.
func pytestCommand(dir, root string) string {
	up := ""
	for folder := range workspace.Upward(dir) {
		for _, python := range []string{".venv/bin/python", ".venv/Scripts/python.exe"} {
			if workspace.Exists(filepath.Join(folder, python)) {
				return up + python + " -m pytest"
			}
		}
		if folder == root {
			break
		}
		up += "../"
	}
	return pytest
}

// hasTestTarget reports whether a Makefile or a justfile has a rule named test.
func hasTestTarget(text string) bool {
	for line := range strings.Lines(text) {
		targets, rest, hasColon := strings.Cut(line, ":")
		isAssignment := strings.Contains(targets, "=") || strings.HasPrefix(rest, "=")
		isRule := hasColon && !isAssignment && strings.IndexAny(line, "\t #") != 0
		if isRule && slices.Contains(strings.Fields(targets), "test") {
			return true
		}
	}
	return false
}

// makeWouldRunNothing reports whether make takes a folder named test for that target's finished product. It does if the
// rule needs nothing, and is not declared as .PHONY.
func makeWouldRunNothing(dir string) bool {
	text, _ := readProjectFile(dir, "Makefile") // Without one, make is not the command.
	text = strings.ReplaceAll(text, "\\\n", " ")
	return workspace.Exists(filepath.Join(dir, "test")) && bareTestRule().MatchString(text) &&
		!mayBePhony().MatchString(text)
}

var (
	bareTestRule = lazy.Regexp(`(?m)^test:[ \t]*(?:#.*)?\r?$`)
	mayBePhony   = lazy.Regexp(`(?m)^\.PHONY.*(?:test|\$)|^-?include `)
)

// isPackageWithMembers reports whether a Cargo.toml is both a package and a workspace, in which a plain cargo test
// passes over the members.
func isPackageWithMembers(text string) bool {
	hasBoth := strings.Contains(text, "[package]") && strings.Contains(text, "[workspace]")
	return hasBoth && !strings.Contains(text, "default-members")
}

// hasTestScript reports whether a package.json has a test script, other than the failing one that npm init writes.
func hasTestScript(text string) bool {
	script := gjson.Get(text, "scripts.test").Str
	return script != "" && !strings.Contains(script, "no test specified")
}

func namesPytest(text string) bool { return strings.Contains(text, "pytest") }
