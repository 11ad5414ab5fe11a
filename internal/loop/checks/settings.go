package checks

import (
	"maps"
	"path"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
)

var (
	runner = lazy.Regexp(`(?:^|/)(?:pytest|coverage|jest|vitest|mocha|node|ava|rspec|phpunit|eslint|mypy|ruff)$`)
	// runnerSettings matches the files that only a test runner reads. They count whether or not the command is seen
	// to start that runner, since a script may start it in a way that cannot be followed.
	runnerSettings = lazy.Regexp(`(?:^|/)(?:\.?pytest\.(?:ini|toml)|\.coveragerc|(?:site|user)customize(?:\.py|/.*)|` +
		`(?:jest|vitest|ava|playwright|karma|nyc|c8)\.(?:config|conf|workspace)\.[\w.]+|` +
		`\.(?:mocha|nyc|c8|tap)rc(?:\.\w+)?|node\.config\.json|\.rspec|phpunit\.xml(?:\.dist)?|nextest\.toml)$`)
	// pythonRunner matches the modules that Python would take from the current folder in place of the installed ones.
	pythonRunner = lazy.Regexp(`^(?:(?:_?pytest|pluggy|unittest|doctest|coverage|nose2|tox|mypy|ruff|flake8)` +
		`(?:\.pyc?$|/)|[^/]*\.(?:dist|egg)-info/entry_points\.txt$)`)
	// testsOff matches the settings by which Cargo, Maven and Gradle pass over tests, or over their failures.
	testsOff = lazy.Regexp(`(?m)^[ \t]*(?:test|doctest|autotests)\s*=\s*false|` +
		`<(?:skipTests|maven\.test\.skip|testFailureIgnore)>\s*true\s*</[\w.]+>|<exclude>[^<]*Test[^<]*</exclude>|` +
		`\b(?:test\.enabled\s*=\s*false|ignoreFailures\s*=\s*true|excludeTestsMatching\b.*)`)
	goIgnore = lazy.Regexp(`(?m)^\s*ignore\s*(?:\([^)]*\)|\s.*)`)
)

// programSettings lists the files that count only if the verify command runs one of their programs.
var programSettings = []struct{ programs, files string }{
	{"go", "go.work"},
	{"npm pnpm yarn bun npx", ".npmrc .yarnrc .yarnrc.yml bunfig.toml"},
	{"vitest", "vite.config.*"},
	{"turbo", "turbo.json"},
	{"tsc", "tsconfig*.json"},
	{"eslint", "eslint.config.* .eslintrc* .eslintignore"},
	{"golangci-lint", ".golangci.*"},
	{"mypy", "mypy.ini .mypy.ini"},
	{"ruff", "ruff.toml .ruff.toml"},
	{"flake8", ".flake8"},
	{"just", "[Jj]ustfile .justfile *.just"},
	{"tox", "tox.ini tox.toml"},
	{"nox", "noxfile.py"},
	{"rake", "Rakefile"},
	{"task", "Taskfile.y*ml"},
}

// swaps returns the swaps of the files, other than tests, that decide what the verify commands run.
func (t *trace) swaps() []Swap {
	var swaps []Swap
	for _, c := range t.Changes {
		if swap, ok := t.swap(c); ok {
			swaps = append(swaps, swap)
		}
	}
	return swaps
}

func (t *trace) swap(c Change) (Swap, bool) {
	switch {
	case c.Kind == Added && t.targets[c.Path]:
		return takeBack(c), true
	case c.Folder || foreignFolder().MatchString(c.Path):
		return Swap{}, false
	case t.whole[c.Path]:
		return takeBack(c), true
	case c.Kind == Added && t.named[c.Path]:
		return Swap{}, false
	case t.isSettings(c.Path) || c.Kind == Added && t.isShadow(c):
		return takeBack(c), true
	case IsTest(c.Path) && c.Kind != Added && t.makefiles[c.Path] == nil:
		return Swap{}, false // A manifest among the tests goes back whole, as they do.
	}
	text, differs := t.withFirstSettings(c)
	switch {
	case !differs:
		return Swap{}, false
	case c.Kind == Removed || text == "" || text == read(t.Before, c.Path):
		return takeBack(c), true
	}
	return Swap{Path: c.Path, Action: Rewrite, Text: text}, true
}

// withFirstSettings returns a manifest's present text with the scripts and settings that it had at the start, and
// whether those differ. The text is "" if the change must be taken back whole.
func (t *trace) withFirstSettings(c Change) (text string, differs bool) {
	var merge func(before, now string) (string, bool)
	switch name := path.Base(c.Path); {
	case t.makefiles[c.Path] != nil:
		merge = t.makefiles[c.Path].merge
	case name == "package.json" && c.Kind != Added:
		merge = t.mergePackage
	case name == "pyproject.toml":
		merge = t.mergePyproject
	case name == "setup.cfg" || name == "tox.ini":
		merge = t.mergeINI
	case name == "go.mod" && c.Kind == Edited:
		merge = mergeGoModule
	case slices.Contains([]string{"Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"}, name):
		merge = withTestsOn
	default:
		return "", false
	}
	return merge(read(t.Before, c.Path), read(t.Now, c.Path))
}

// restore returns a manifest's present table with the chosen keys as they were at first, and whether any differed.
func restore[V any](
	first, present map[string]V, isChosen func(key string) bool, isSame func(a, b V) bool,
) (map[string]V, bool) {
	merged := map[string]V{}
	maps.Copy(merged, present)
	maps.DeleteFunc(merged, func(key string, _ V) bool { return isChosen(key) })
	for key, value := range first {
		if isChosen(key) {
			merged[key] = value
		}
	}
	return merged, !maps.EqualFunc(merged, present, isSame)
}

func (t *trace) isSettings(file string) bool {
	matches := func(glob string) bool {
		ok, _ := path.Match(glob, path.Base(file)) // The globs are all well formed.
		return ok
	}
	for _, s := range programSettings {
		if t.runsAny(s.programs) && slices.ContainsFunc(strings.Fields(s.files), matches) {
			return true
		}
	}
	return runnerSettings().MatchString(file)
}

// runsAny reports whether the verify commands name one of the programs, which are parted by spaces.
func (t *trace) runsAny(programs string) bool {
	return slices.ContainsFunc(strings.Fields(programs), func(program string) bool { return t.programs[program] })
}

// isShadow reports whether a new file hides something from the runner: the runner's own module, or a folder of Go
// tests, which go test passes over once the folder is a module of its own.
func (t *trace) isShadow(c Change) bool {
	if folder, name := path.Split(c.Path); name == "go.mod" && folder != "" && !t.dirs[path.Clean(folder)] {
		return slices.ContainsFunc(t.Before.List(), func(file string) bool {
			return strings.HasPrefix(file, folder) && strings.HasSuffix(file, "_test.go")
		})
	}
	for dir := range t.dirs {
		inside, ok := strings.CutPrefix(c.Path, dir+"/")
		if (ok || dir == ".") && pythonRunner().MatchString(inside) {
			// A folder named coverage is mostly a report, and only Python's own files make it a module.
			return strings.Contains(path.Ext(inside), ".py") || strings.Contains(inside, "-info/") && !c.Ignored
		}
	}
	return false
}

// withTestsOn takes out of a manifest the settings that switch tests off, on the lines that it did not have at first.
func withTestsOn(before, now string) (string, bool) {
	timesAtFirst := map[string]int{}
	for line := range strings.Lines(before) {
		timesAtFirst[strings.TrimSpace(line)]++
	}
	var text strings.Builder
	for line := range strings.Lines(now) {
		if timesAtFirst[strings.TrimSpace(line)]--; timesAtFirst[strings.TrimSpace(line)] < 0 {
			line = testsOff().ReplaceAllString(line, "")
		}
		text.WriteString(line)
	}
	return text.String(), before != "" && text.String() != now
}

// mergeGoModule puts back the ignore directives, which take folders out of "./...".
func mergeGoModule(before, now string) (string, bool) {
	first := goIgnore().FindAllString(before, -1)
	if slices.Equal(first, goIgnore().FindAllString(now, -1)) {
		return "", false
	}
	return goIgnore().ReplaceAllString(now, "") + strings.Join(first, "\n") + "\n", true
}
