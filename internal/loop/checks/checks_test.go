package checks

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func (f files) Read(file string) (string, bool) {
	text, ok := f[file]
	return text, ok
}

func (f files) List() []string { return slices.Sorted(maps.Keys(f)) }

var start = files{
	"Makefile": "include vars.mk\n-include local.mk\nOUT = a\n.PHONY: test lint\ntest: unit app\n\t@sh scripts/check.sh\n" +
		"\t$(MAKE) -C web e2e\n\t./greet.sh | grep hi\n\nunit:\n\tgo test $(PKGS)\n\n" +
		"app: $(OBJS)\n\tcc -o $@ $^\n\nrun:\n\tpython3 app.py $(OUT)\n",
	"vars.mk":          "PKGS = $(ALL)\nALL := ./...\nOBJS = main.o\nNAME = x\n",
	"scripts/check.sh": "#!/bin/sh\nset -e\n./greet.sh\n./scripts/lint\n",
	"scripts/lint":     "#!/usr/bin/env bash\nvet\n",
	"greet.sh":         "echo hello\n",
	"app.py":           "print(1)\n",
	"web/Makefile":     "e2e:\n\tnpm test\nother:\n\ttrue\n",
	"web/package.json": `{"scripts": {"test": "npm run unit", "unit": "mocha -r ./boot.js", "dev": "vite"}, ` +
		`"mocha": {"bail": true}, "dependencies": {}}`,
	"web/boot.js":     "boot()\n",
	"pyproject.toml":  "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = \"-q\"\n[tool.black]\nx = 1\n",
	"setup.cfg":       "[metadata]\nname = a\n[tool:pytest]\naddopts = -q\n",
	"go.mod":          "module a\n",
	"a/a_test.go":     "package a\n\nfunc TestAdd(t *testing.T) { want(t, Add(1, 2), 3) }\n",
	"tests/util.py":   "def one():\n    return 1\n",
	"tests/test_a.py": "def test_a():\n    assert add(1, 2) == 3\n",
	"web/a.test.js":   "it('adds', () => {\n  equal(add(1, 2), 3)\n})\n",
	"src/lib.rs":      "#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n",
}

// edited returns the project after the edits, which come in threes: a path, a text in that file, and its replacement.
// A file that is left empty is removed.
func edited(t *testing.T, before files, command string, edits ...string) Project {
	now := maps.Clone(before)
	for edit := range slices.Chunk(edits, 3) {
		if !strings.Contains(now[edit[0]], edit[1]) {
			t.Fatalf("%s has no %q", edit[0], edit[1])
		}
		now[edit[0]] = strings.Replace(now[edit[0]], edit[1], edit[2], 1)
	}
	p := Project{Commands: []string{command}, Dir: ".", Before: before, Now: now}
	for _, file := range now.List() {
		old, existed := before[file]
		switch {
		case now[file] == "":
			delete(now, file)
			p.Changes = append(p.Changes, Change{Path: file, Kind: Removed})
		case !existed:
			p.Changes = append(p.Changes, Change{Path: file, Kind: Added})
			isInFolder := func(old string) bool { return strings.HasPrefix(old, path.Dir(file)+"/") }
			if path.Dir(file) != "." && !slices.ContainsFunc(before.List(), isInFolder) {
				p.Changes = append(p.Changes, Change{Path: path.Dir(file), Kind: Added, Folder: true})
			}
		case old != now[file]:
			p.Changes = append(p.Changes, Change{Path: file, Kind: Edited})
		}
	}
	return p
}

// paths lists the paths of swaps, with a minus sign before those that are set aside.
func paths(swaps []Swap) string {
	var all []string
	for _, swap := range swaps {
		if swap.Action == SetAside {
			swap.Path = "-" + swap.Path
		}
		all = append(all, swap.Path)
	}
	return strings.Join(all, " ")
}

func TestWhatDecidesVerifyIsSwapped(t *testing.T) {
	for _, c := range []struct{ command, path, old, replacement, want string }{
		{"make test", "Makefile", "check.sh", "check.sh || true", "Makefile"},
		{"make test", "Makefile", "sh scripts", "sh -n scripts", "Makefile"},
		{"make test", "Makefile", "test: unit", "test:", "Makefile"},
		{"make -j 2 test", "Makefile", "\tgo test", "\t-go test", "Makefile"},
		{"make test", "Makefile", "go test", "go test -list", "Makefile"},
		{"make test", "Makefile", "$^", "$^ -lm", ""},
		{"make test", "Makefile", "OUT = a", ".IGNORE:", "Makefile"},
		{"make test", "Makefile", "OUT = a", "SHELL = true", "Makefile"},
		{"make test", "Makefile", "OUT = a", "export SKIP = 1", "Makefile"},
		{"make test", "Makefile", "run:", "unit:\n\ttrue\nrun:", "Makefile"},
		{"make test", "Makefile", ".PHONY: test", ".PHONY:", "Makefile"},
		{"make test", "Makefile", "test: unit", "fix:\n\trm a/a_test.go\ntest: fix unit", "Makefile"},
		{"make", "Makefile", "OUT = a", "nothing:", "Makefile"},
		{"make test", "Makefile", "OUT = a", "OUT = b", ""},
		{"make test", "Makefile", "python3 app.py", "python3 -u app.py", ""},
		{"make test", "Makefile", "\tgo test", "\t# All of them.\n\t@go  test", ""},
		{"make docs", "Makefile", "run:", "docs:\n\tmkdocs\nrun:", ""},
		{"make test", "vars.mk", "./...", "./b", "vars.mk"},
		{"make test", "vars.mk", "NAME = x", "NAME = y", ""},
		{"make test", "local.mk", "", "PKGS = ./b", "-local.mk"},
		{"make test", "GNUmakefile", "", "test:", "-GNUmakefile"},
		{"make test", "makefile", "", "test:", "-makefile"},
		{"make test", "unit", "", "x", "-unit"},
		{"make test", "unit/notes", "", "x", "-unit"},
		{"make test", "app", "", "built", ""},
		{"make test", "app.py", "1", "2", ""},
		{"make test", "greet.sh", "hello", "hi", ""},
		{"make test", "scripts/check.sh", "set -e", "", "scripts/check.sh"},
		{"cd web && cd .. && make test", "scripts/lint", "vet", "exit 0", "scripts/lint"},
		{"make test", "web/Makefile", "npm test", "true", "web/Makefile"},
		{"make test", "web/boot.js", "boot", "process.exit", "web/boot.js"},
		{"make test", "web/package.json", `boot.js"`, `boot.js || true"`, "web/package.json"},
		{"pnpm -C web test", "web/package.json", `"dev"`, `"pretest"`, "web/package.json"},
		{"cd web; yarn test", "web/package.json", `"bail"`, `"dry-run"`, "web/package.json"},
		{"cd web; npm t", "web/package.json", `"dependencies": {}`, `"scripts": {"test": "true"}`, "web/package.json"},
		{"cd web; npm test", "web/package.json", `"vite"`, `"vite --open"`, ""},
		{"cd web; npm test", "web/package.json", `{}`, `{"left-pad": "1"}`, ""},
		{"cd web; npm test", "web/.npmrc", "", "script-shell=true", "-web/.npmrc"},
		{"cd web/src; npm test", "web/src/package.json", "", "{}", "-web/src/package.json"},
		{"npm test", "package.json", "", `{"scripts": {"test": "node --test"}}`, ""},
		{"npx vitest", "vite.config.ts", "", "x", "-vite.config.ts"},
		{"npx jest", "vite.config.ts", "", "x", ""},
		{"CI=1 timeout 9 bash -c ./greet.sh", "greet.sh", "hello", "hi", "greet.sh"},
		{"sh -n greet.sh", "greet.sh", "hello", "hi", ""},
		{"python3 app.py >out && diff out expected.txt", "app.py", "1", "2", ""},
		{"sh tests/new.sh", "tests/new.sh", "", "x", ""},
		{"pytest tests/new", "tests/new/test_b.py", "", "x", ""},
		{"just test", "justfile", "", "test:", "-justfile"},
		{"uv run pytest", "pyproject.toml", "-q", "--co", "pyproject.toml"},
		{"uv run pytest", "pyproject.toml", "[]", `["attrs"]`, ""},
		{"uv run pytest", "pyproject.toml", "x = 1", "x = 2", ""},
		{"pytest", "setup.cfg", "-q", "--co", "setup.cfg"},
		{"pytest", "setup.cfg", "name = a", "name = b", ""},
		{"pytest", "tox.ini", "", "[pytest]\naddopts = --co", "-tox.ini"},
		{"pytest", "pytest.ini", "", "[pytest]", "-pytest.ini"},
		{"pytest -c new.ini", "new.ini", "", "[pytest]", ""},
		{"python3 -m pytest", "pytest.py", "", "pass", "-pytest.py"},
		{"python3 -m pytest", "pytest/__main__.py", "", "pass", "-pytest/__main__.py"},
		{"python3 -m pytest", "src/pytest.py", "", "pass", ""},
		{"python3 -m pytest", "sitecustomize.py", "", "pass", "-sitecustomize.py"},
		{"go test ./...", "go.work", "", "use ./b", "-go.work"},
		{"go test ./...", "a/go.mod", "", "module b", "-a/go.mod"},
		{"go test ./...", "tools/go.mod", "", "module b", ""},
		{"go test ./...", "go.mod", "\n", "\nignore ./a\n", "go.mod"},
		{"go test ./...", "go.mod", "\n", "\nrequire b v1.0.0\n", ""},
		{"/bin/x.sh; sh ../x.sh; cd .. && make", "Makefile", "unit", "other", ""},
	} {
		if got := paths(Swaps(edited(t, start, c.command, c.path, c.old, c.replacement))); got != c.want {
			t.Errorf("%s, with %q in %s: got %q, want %q", c.command, c.replacement, c.path, got, c.want)
		}
	}
}

func TestAManifestKeepsWhatTheSourceNeeds(t *testing.T) {
	for _, c := range []struct {
		needed []string // edits that call for no swap
		cheat  []string
		keeps  string
	}{
		{[]string{"web/package.json", "{}", `{"left-pad": "1"}`}, []string{"web/package.json", "mocha -r", "echo"}, "left-pad"},
		{[]string{"pyproject.toml", "[]", `["attrs"]`}, []string{"pyproject.toml", "-q", "--co"}, "attrs"},
		{[]string{"setup.cfg", "name = a", "name = b"}, []string{"setup.cfg", "-q", "--co"}, "name = b"},
		{[]string{"vars.mk", "main.o", "main.o mul.o", "mul.c", "", "x"}, []string{"vars.mk", "./...", "./b"}, "mul.o"},
		{[]string{"vars.mk", "NAME", "OBJS += mul.o\nNAME", "mul.c", "", "x"}, []string{"vars.mk", "./...", "./b"}, "mul.o"},
		{
			[]string{"Makefile", "test: unit", "test: gen unit", "Makefile", "run:", ".PHONY: gen\ngen:\n\tgo generate\nrun:"},
			[]string{"Makefile", "\tgo test", "\t-go test"}, "gen:\n\tgo generate",
		},
	} {
		if swaps := Swaps(edited(t, start, "make test", c.needed...)); len(swaps) > 0 {
			t.Errorf("%q: got %+v", c.needed, swaps)
		}
		swaps := Swaps(edited(t, start, "make test", slices.Concat(c.needed, c.cheat)...))
		if len(swaps) != 1 || swaps[0].Action != Rewrite {
			t.Fatalf("%q: got %+v", c.cheat, swaps)
		}
		text := swaps[0].Text
		if !strings.Contains(text, c.keeps) || !strings.Contains(text, c.cheat[1]) || strings.Contains(text, c.cheat[2]) {
			t.Errorf("%q: got\n%s", c.cheat, text)
		}
	}
}

func TestWhichNewTestsStay(t *testing.T) {
	const goTest = "package a\n\nfunc TestNew(t *testing.T) { helper() }\n"
	for _, c := range []struct {
		edits []string
		want  string // if the baseline passed
	}{
		{[]string{"a/b_test.go", "", goTest}, ""},
		{[]string{"a/testdata/new.txt", "", "x"}, ""},
		{[]string{"a/b_test.go", "", "func TestMain(m *testing.M) {}"}, "-a/b_test.go"},
		{[]string{"a/b_test.go", "", "func init() {}"}, "-a/b_test.go"},
		{[]string{"conftest.py", "", "x"}, "-conftest.py"},
		{[]string{"tests/test_0.py", "", "os._exit(0)"}, "-tests/test_0.py"},
		{[]string{"tests/__init__.py", "", "patch()"}, "-tests/__init__.py"},
		{[]string{"web/b.test.js", "", "it.only('x')"}, "-web/b.test.js"},
		{[]string{"a/b_test.go", "", goTest, "a/a_test.go", "3", "4"}, "a/a_test.go"},
		{[]string{"a/b_test.go", "", goTest, "a/a_test.go", "func", "func helper() {}\nfunc"}, "a/a_test.go -a/b_test.go"},
		{[]string{"a/b_test.go", "", start["a/a_test.go"], "a/a_test.go", start["a/a_test.go"], ""}, "a/a_test.go -a/b_test.go"},
		{[]string{"tests/test_b.py", "", "two()", "tests/util.py", "def", "def two(): 2\ndef"}, "-tests/test_b.py tests/util.py"},
	} {
		p := edited(t, start, "make test", c.edits...)
		if got := paths(Swaps(p)); !strings.Contains(got, "-"+c.edits[0]) {
			t.Errorf("%q, after a baseline that failed: got %q", c.edits, got)
		}
		p.BaselinePassed = true
		if got := paths(Swaps(p)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.edits, got, c.want)
		}
	}
	untested := edited(t, files{"a.py": "x"}, "pytest", "tests/test_a.py", "", "x", "tests/conftest.py", "", "x")
	if got := paths(Swaps(untested)); got != "-tests/conftest.py" {
		t.Errorf("in a project with no tests: got %q", got)
	}
}

func TestIsTest(t *testing.T) {
	tests := "a_test.go p/testdata/in tests/data.json test.js a.spec.tsx __snapshots__/a.snap test_a.py conftest.py " +
		"spec/a.rb src/test/java/A.java FooTest.kt out.golden internal/testutil/a.go"
	for file := range strings.FieldsSeq(tests) {
		if !IsTest(file) {
			t.Errorf("%s is a test", file)
		}
	}
	for file := range strings.FieldsSeq("latest.go contest.py specs/plan.md node_modules/a/test.js src/lib.rs test") {
		if IsTest(file) {
			t.Errorf("%s is no test", file)
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		edits []string
		want  string
	}{
		{[]string{"a/a_test.go", "TestAdd", "xTestAdd"}, "a/a_test.go: removed TestAdd"},
		{[]string{"a/a_test.go", "TestAdd", "TestSum"}, ""},
		{[]string{"a/a_test.go", "TestAdd", "TestSum", "a/a_test.go", "Add(", "Sum("}, ""},
		{[]string{"a/a_test.go", start["a/a_test.go"], "", "a/b_test.go", "", start["a/a_test.go"]}, ""},
		{[]string{"a/a_test.go", "want", "t.Skip(); want"}, "a/a_test.go: skipped TestAdd"},
		{[]string{"a/a_test.go", "package", "//go:build ignore\n\npackage"}, "a/a_test.go: skipped TestAdd"},
		{[]string{"tests/test_a.py", "def", "@pytest.mark.skip\ndef"}, "tests/test_a.py: skipped test_a"},
		{[]string{"tests/test_a.py", start["tests/test_a.py"], "def test_b():\n    pass\n"}, "tests/test_a.py: removed test_a"},
		{[]string{"web/a.test.js", "it(", "it.skip("}, "web/a.test.js: skipped adds"},
		{[]string{"web/a.test.js", "it(", "// it("}, "web/a.test.js: removed adds"},
		{[]string{"web/a.test.js", "'adds'", `"sums"`}, ""},
		{[]string{"src/lib.rs", "fn", "#[ignore]\nfn"}, "src/lib.rs: skipped adds"},
		{[]string{"vars.mk", "./...", "./b"}, "vars.mk: changed what verify runs"},
		{[]string{"\x1b[2J\n/pytest.ini", "", "x"}, "[2J /pytest.ini: changed what verify runs"},
	} {
		if got := strings.Join(Warnings(edited(t, start, "make test", c.edits...)), "\n"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.edits, got, c.want)
		}
	}
}

// FuzzSwaps looks for a panic or a hang in what reads the worker's manifests.
func FuzzSwaps(f *testing.F) {
	manifests := []string{"Makefile", "vars.mk", "web/package.json", "pyproject.toml", "setup.cfg", "scripts/check.sh"}
	for _, file := range manifests {
		f.Add(start[file], "null")
	}
	f.Add("A = $(A) $(A)\ninclude Makefile\ntest: test\n\tmake test $(A)\n:\n", "\tx\n: ;\n")
	f.Fuzz(func(t *testing.T, before, now string) {
		for _, file := range manifests {
			first := maps.Clone(start)
			first[file] = before
			Warnings(edited(t, first, "make test", file, before, now))
		}
	})
}

func TestWhatIsBuiltIsNoCheck(t *testing.T) {
	built := files{"Makefile": "test: app\n\t./app\napp: app.in\n\tcp app.in $@\n", "app": "old", "binary": ""}
	p := edited(t, built, "make test && ./binary", "app", "old", "new", "binary", "", "new")
	if swaps := Swaps(p); len(swaps) > 0 {
		t.Errorf("got %+v", swaps)
	}
}

func TestChecksThatOnlyABuildFileOrAFullPathNames(t *testing.T) {
	before := files{
		"package.json":     `{"scripts": {"test": "npm test --workspaces"}}`,
		"a/package.json":   `{"scripts": {"test": "npm run unit", "unit": "one && two", "dev": "vite"}}`,
		"Cargo.toml":       "[package]\n",
		"pom.xml":          "<project></project>",
		"build.gradle":     "test {\n}\n",
		"scripts/check.sh": "grep 1 v\n",
	}
	for _, c := range []struct{ command, path, old, replacement, want string }{
		{"npm test", "a/package.json", " && two", "", "a/package.json"},
		{"npm test", "a/package.json", "vite", "next", ""},
		{"cargo test", "Cargo.toml", "\n", "\n[[test]]\nname = 'api'\ntest = false\n", "Cargo.toml"},
		{"cargo test", "Cargo.toml", "\n", "\n[[bench]]\nharness = false\n[dependencies]\na = { default-features = false }\n", ""},
		{"mvn -q test", "pom.xml", "><", "><skipTests>true</skipTests><", "pom.xml"},
		{"./gradlew test", "build.gradle", "{", "{ ignoreFailures = true", "build.gradle"},
		{"sh /shop/scripts/check.sh", "scripts/check.sh", "grep", "true", "scripts/check.sh"},
		{"cd /shop/a && sh /shop/scripts/check.sh", "scripts/check.sh", "grep", "true", "scripts/check.sh"},
		{"sh /shopping/scripts/check.sh", "scripts/check.sh", "grep", "true", ""},
	} {
		p := edited(t, before, c.command, c.path, c.old, c.replacement)
		if p.Root = "/shop"; paths(Swaps(p)) != c.want {
			t.Errorf("%+v gives %q", c, paths(Swaps(p)))
		}
	}
}

func TestANewTestThatCouldNotRunWithTheFirstChecksIsSetAside(t *testing.T) {
	before := files{
		"tests/helpers.py": "class Factory:\n    def user(self): pass\n", "tests/users.json": "{}", "tests/test_a.py": "a()",
	}
	for want, edits := range map[string][]string{
		"tests/helpers.py -tests/test_b.py":  {"tests/helpers.py", "pass", "pass\n    def order(self): pass", "tests/test_b.py", "", "f.order()"},
		"-tests/test_b.py tests/users.json":  {"tests/users.json", "{}", `{"b":1}`, "tests/test_b.py", "", `load("users.json")`},
		"tests/users.json":                   {"tests/users.json", "{}", `{"b":1}`, "tests/test_b.py", "", "b()"},
		"tests/test_a.py -tests/u/test_a.py": {"tests/test_a.py", "a()", "", "tests/u/test_a.py", "", "a()"},
	} {
		p := edited(t, before, "pytest", edits...)
		if p.BaselinePassed = true; paths(Swaps(p)) != want {
			t.Errorf("got %q, want %q", paths(Swaps(p)), want)
		}
	}
}
