package main

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// projects says how each kind of project is tested. The first that fits is taken.
var projects = []struct {
	file    string
	holds   func(text string) bool // nil: the file is enough
	beside  string                 // another file that must be there
	command string
}{
	{file: "Makefile", holds: hasTestTarget, command: "make test"},
	{file: "justfile", holds: hasTestTarget, command: "just test"},
	{file: "go.mod", command: "go test ./..."},
	{file: "Cargo.toml", command: "cargo test"},
	{file: "package.json", holds: hasTestScript, beside: "pnpm-lock.yaml", command: "pnpm test"},
	{file: "package.json", holds: hasTestScript, beside: "yarn.lock", command: "yarn test"},
	{file: "package.json", holds: hasTestScript, beside: "bun.lock", command: "bun run test"},
	{file: "package.json", holds: hasTestScript, command: "npm test"},
	{file: "pyproject.toml", holds: namesPytest, beside: "uv.lock", command: "uv run pytest"},
	{file: "pyproject.toml", holds: namesPytest, beside: "poetry.lock", command: "poetry run pytest"},
	{file: "pyproject.toml", holds: namesPytest, command: "python3 -m pytest"},
	{file: "pyproject.toml", beside: "tests", command: "python3 -m pytest"},
	{file: "pytest.ini", command: "python3 -m pytest"},
	{file: "conftest.py", command: "python3 -m pytest"},
	{file: "gradlew", command: "./gradlew test"},
	{file: "pom.xml", command: "mvn -q test"},
	{file: "mix.exs", command: "mix test"},
	{file: ".rspec", command: "bundle exec rspec"},
}

// detectVerify returns the test command of the nearest project from dir up to root, written to be run in dir, or "".
func detectVerify(dir, root string) string {
	up := ""
	for folder := range workspace.Upward(dir) {
		command := testCommand(folder)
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

// testCommand returns the test command of the project that is in dir itself, or "".
func testCommand(dir string) string {
	for _, p := range projects {
		data, err := store.ReadFile(filepath.Join(dir, p.file), 4<<20)
		fits := err == nil && (p.holds == nil || p.holds(store.Text(data)))
		if fits && workspace.Exists(filepath.Join(dir, p.beside)) {
			return p.command
		}
	}
	return ""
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

// hasTestScript reports whether a package.json has a test script, other than the failing one that npm init writes.
func hasTestScript(text string) bool {
	script := gjson.Get(text, "scripts.test").Str
	return script != "" && !strings.Contains(script, "no test specified")
}

func namesPytest(text string) bool { return strings.Contains(text, "pytest") }
