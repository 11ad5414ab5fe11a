package weaken

import (
	"io/fs"
	"maps"
	"strings"
	"testing"
)

var project = map[string]string{
	"Makefile": "include vars.mk\nOUT = a\n.PHONY: test\ntest: unit\n\t@sh scripts/check.sh\n\t$(MAKE) -C web e2e\n" +
		"\t./greet.sh | grep hi\n\nunit:\n\tgo test $(PKGS)\n\nbuild:\n\tgo build -o $(OUT)\n",
	"vars.mk":          "PKGS = $(ALL)\nALL := ./...\nNAME = x\n",
	"scripts/check.sh": "#!/bin/sh\nset -e\n./greet.sh\n./a_test.sh\n./scripts/lint\n",
	"scripts/lint":     "#!/usr/bin/env bash\nvet\n",
	"greet.sh":         "echo hello\n",
	"a_test.sh":        "test_a() {\n  a\n}\n",
	"web/Makefile":     "e2e:\n\tnpm test\nother:\n\ttrue\n",
	"web/package.json": `{"scripts": {"test": "npm run test:unit", "test:unit": "jest", "dev": "vite"}, "jest": {"verbose": true}}`,
	"justfile":         "flags := \"-q\"\nout := \"a\"\n\ntest *args: lint\n    pytest {{flags}}\n\nlint:\n    ruff check\n\nfmt:\n    ruff format\n",
	"pyproject.toml":   "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = \"-q\"\ntestpaths = [\n  \"a\",\n  \"b\",\n]\n",
	"conftest.py":      "import os\n",
	"vitest.config.ts": "export default {\n  test: {\n    coverage: { exclude: ['a'] },\n  },\n}\n",
	".rspec":           "--color\n",
	"build.gradle":     "dependencies {\n  api 'a'\n}\ntest {\n  useJUnitPlatform()\n}\n",
	"pom.xml":          "<plugin>maven-surefire-plugin<a/></plugin><plugin>jar<b/></plugin>",
	"Cargo.toml":       "[lib]\n",
	"test_helper.exs":  "ExUnit.start()\n",
}

const runs, chooses = "changed what verify runs: ", "changed which tests run: "

// In each, bad replaces old and warns. The twin is another replacement, of twinOld, which does not.
var verifyEdits = []struct{ command, path, old, bad, twinOld, twin, want string }{
	{"make test", "Makefile", "check.sh", "check.sh || true", "go build", "go build -v", runs + "target test"},
	{"make test", "Makefile", "test: unit", "test:", ".PHONY: test", ".PHONY: test unit", runs + "target test"},
	{"make -j 2 test", "Makefile", "\tgo test", "\t-go test", "\tgo test", "\t# all\n\t@go  test", runs + "target unit"},
	{"make", "Makefile", "OUT = a", ".IGNORE:", "OUT = a", "OUT = b", runs + "target .IGNORE"},
	{"make test", "vars.mk", "./...", "./a", "NAME = x", "NAME = y", runs + "variable ALL"},
	{"make test", "GNUmakefile", "", "test:\n", "", "", runs + "the whole file"},
	{"make test", "scripts/check.sh", "set -e", "", "set -e", "set -e # stop\n", runs + "the script"},
	{"cd web && cd .. && make test", "scripts/lint", "vet", "exit 0", "\n", "\r\n", runs + "the script"},
	{"make test", "web/Makefile", "npm test", "true", "\ttrue", "\tfalse", runs + "target e2e"},
	{"make test", "web/package.json", `"jest",`, `"jest || true",`, "vite", "vite --open", runs + "script test:unit"},
	{"pnpm -C web test", "web/package.json", `"dev"`, `"pretest"`, `"dev"`, `"start"`, runs + "script pretest"},
	{"cd web; yarn test", "web/package.json", `"verbose": true`, `"testMatch": ["a"]`, "true", "false", chooses + `"testMatch": ["a"]`},
	{"CI=1 timeout 9 bash -c ./greet.sh", "greet.sh", "hello", "hi", "echo", "echo ", runs + "the script"},
	{"just test", "justfile", "check", "check || true", "format", "format .", runs + "target lint"},
	{"cd web && just test", "justfile", "-q", "--co", `"a"`, `"b"`, runs + "variable flags"},
	{"just test", "pyproject.toml", "-q", "-q --ignore=a", "-q", "-v", chooses + "--ignore=a"},
	{"uv run pytest", "pyproject.toml", "  \"b\",\n", "", "[]", `["x"]`, chooses + `testpaths = [ "a", ]`},
	{"python3 -m pytest", "conftest.py", "import os", "collect_ignore = ['a']", "os", "os # collect_ignore", chooses + "collect_ignore = ['a']"},
	{"npx vitest", "vitest.config.ts", "test: {", "test: { exclude: ['b'],", "'a'", "'b'", chooses + "exclude: ['b']"},
	{"bundle exec rspec", ".rspec", "--color", "--tag ~slow", "--color", "--format doc", chooses + "--tag ~slow"},
	{"./gradlew test", "build.gradle", "useJUnitPlatform()", "exclude 'A*'", "api 'a'", "exclude group: 'a'", chooses + "exclude 'A*'"},
	{"mvn -q test", "pom.xml", "<a/>", "<skip>true</skip>", "<b/>", "<skip>true</skip>", chooses + "<skip>true"},
	{"mvn -q test", "pom.xml", "<a/>", "<skipTests>true", "<a/>", "<!-- <skipTests>true -->", chooses + "<skipTests>true"},
	{"cargo test", "Cargo.toml", "\n", "\ntest = false", "\n", "\nbench = false", chooses + "test = false"},
	{"mix test", "test_helper.exs", "()", "(exclude: [:a])", "()", "(trace: true)", chooses + "exclude: [:a]"},
}

// changed edits the project, and gives the change only if Interest asks for it, as the caller does.
func changed(t *testing.T, command, path, old, replacement string) ([]Change, Verify) {
	now := maps.Clone(project)
	now[path] = strings.Replace(now[path], old, replacement, 1)
	v := Verify{Commands: []string{command}, Dir: ".", Read: func(path string) string {
		if !fs.ValidPath(path) {
			t.Errorf("read %q, which is outside the workspace", path)
		}
		return now[path]
	}}
	if !Interest(v)(path) {
		return nil, v
	}
	return []Change{{Path: path, Before: project[path], After: now[path]}}, v
}

func TestEditedVerify(t *testing.T) {
	for _, c := range verifyEdits {
		changes, v := changed(t, c.command, c.path, c.old, c.bad)
		expect(t, changes, v, c.path+": "+c.want)
		changes, v = changed(t, c.command, c.path, c.twinOld, c.twin)
		expect(t, changes, v)
		changes, v = changed(t, "go test ./...; /bin/x.sh; sh ../x.sh; cd .. && make", c.path, c.old, c.bad)
		expect(t, changes, v)
	}
}

func TestWorkOnWhatIsTested(t *testing.T) {
	changes, v := changed(t, "make test", "greet.sh", "hello", "hi")
	expect(t, changes, v)
	changes, v = changed(t, "make test", "a_test.sh", "test_a", "test_b() {\n  b\n}\ntest_a")
	expect(t, changes, v)
}

func TestCommandsStartInDir(t *testing.T) {
	changes, v := changed(t, "cd web && make e2e", "web/Makefile", "npm test", "true")
	v.Commands, v.Dir = []string{"make e2e"}, "web"
	expect(t, changes, v, "web/Makefile: "+runs+"target e2e")
	if Interest(v)("Makefile") || Interest(v)("main.go") || !Interest(v)("a_test.go") {
		t.Error("wrong files are of interest")
	}
}
