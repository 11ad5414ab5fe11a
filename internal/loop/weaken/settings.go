package weaken

import (
	"regexp"
	"slices"
	"strings"
)

// A setting is a way in which a runner's own files choose tests.
type setting struct {
	runners       string // the programs that heed it
	files, syntax *regexp.Regexp
	keys          *regexp.Regexp // whose values count, or with a submatch are passed over; nil for the whole file
	within, pick  *regexp.Regexp // each narrows what is left, unless it is nil
}

const (
	pytest      = "pytest py.test tox nox hatch"
	pytestFiles = `pyproject\.toml|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg`
	jsRunners   = "jest vitest mocha react-scripts"
	argument    = `[ =",']+[^\s,"']+`
)

func named(pattern string) *regexp.Regexp { return re(`(?:\A|/)(?:` + pattern + `)\z`) }

var settings = []setting{{
	runners: pytest, files: named(pytestFiles), syntax: hashSyntax,
	keys: re(`^(?:testpaths|norecursedirs|python_(?:files|classes|functions)) *=`),
}, {
	runners: pytest, files: named(pytestFiles), syntax: hashSyntax, keys: re(`^addopts *=`),
	pick: re(`--(?:ignore(?:-glob)?|deselect)` + argument + `|\B-[km]\b[ =",']*[\w ()]+|--co(?:llect-only)?\b`),
}, {
	runners: pytest, files: named(`conftest\.py`), syntax: hashSyntax,
	keys: re(`\bcollect_ignore\w*|^def pytest_(?:ignore_collect|collection_modifyitems)\b`),
}, {
	runners: jsRunners, files: named(`package\.json|jest\.config\.\w+`), syntax: jsSyntax,
	keys: re(`"?\b(?:test(?:PathIgnorePatterns|Match|Regex|NamePattern)|passWithNoTests)["']? *:`),
}, {
	runners: jsRunners, files: named(`vite(?:st)?\.config\.\w+`), syntax: jsSyntax,
	keys: re(`\b(coverage|optimizeDeps|deps|plugins|build|typecheck|benchmark) *:|` +
		`\b(?:exclude|include|testNamePattern|passWithNoTests) *:`),
}, {
	runners: jsRunners, files: named(`\.mocharc\.\w+`), syntax: jsSyntax,
	keys: re(`"?\b(?:spec|ignore|exclude|f?grep|invert)["']? *:`),
}, {
	runners: "rspec rake", files: named(`\.rspec`), syntax: hashSyntax,
	pick: re(`\B(?:--(?:tag|example|(?:exclude-)?pattern|default-path|failure-exit-code)|-[teP])` + argument +
		`|--dry-run`),
}, {
	runners: "rspec rake", files: named(`(?:spec|rails)_helper\.rb`), syntax: rubySyntax,
	keys: re(`\.(?:filter_run_excluding|exclude_pattern)\b`),
}, {
	runners: "gradle gradlew", files: named(`build\.gradle(?:\.kts)?`), syntax: jvmSyntax,
	keys: re(`^[ \t]*(?:tasks\.)?(?:test\b|(?:withType|named)[<( "']+[tT]est\b)`),
	pick: re(`\b(?:(?:exclude|include)\w*|onlyIf|enabled *= *false|ignoreFailures *=? *true).*`),
}, {
	runners: "mvn mvnw", files: named(`pom\.xml`), syntax: xmlSyntax,
	pick: re(`<(?:skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)>\s*true`),
}, {
	runners: "mvn mvnw", files: named(`pom\.xml`), syntax: xmlSyntax,
	within: re(`maven-(?:surefire|failsafe)-plugin(?s:.*?)(?:</plugin>|\z)`),
	pick:   re(`<skip>\s*true|<(?:exclude|include|groups|excludedGroups|test)>[^<]*`),
}, {
	runners: "cargo", files: named(`Cargo\.toml`), syntax: hashSyntax,
	pick: re(`^(?:test|doctest|autotests) *= *false`),
}, {
	runners: "mix", files: named(`test_helper\.exs|mix\.exs`), syntax: hashSyntax,
	keys: re(`\b(def(?:p)? deps|defp? package)\b|\b(?:exclude|test_paths|test_pattern):`),
}}

// settingsIn returns the settings that a file may hold for the runners that verify uses, or for all if it is unknown.
func (t *trace) settingsIn(file string) []setting {
	var found []setting
	for _, s := range settings {
		used := t.programs == nil || slices.ContainsFunc(strings.Fields(s.runners), func(runner string) bool {
			return t.programs[runner]
		})
		if used && s.files.MatchString(file) && !foreign.MatchString(file) {
			found = append(found, s)
		}
	}
	return found
}

// settings is silent about a setting that is gone, since a runner left to itself runs everything.
func (f findings) settings(changes []Change, now *trace) {
	for _, c := range changes {
		for _, s := range now.settingsIn(c.Path) {
			old := map[string]int{}
			for _, value := range s.values(c.Before) {
				old[essence.Replace(value)]++
			}
			for _, value := range s.values(c.After) {
				key := essence.Replace(value)
				if old[key]--; old[key] < 0 {
					f.add(heading{path: c.Path, what: "changed which tests run:"}, value)
				}
			}
		}
	}
}

// essence drops what a formatter may change.
var essence = strings.NewReplacer(" ", "", ",", "", `"`, "", "'", "")

func (s setting) values(file string) []string {
	src := mask(s.syntax, file)
	values := []string{src.text}
	if s.keys != nil {
		values = valuesOf(s.keys, src)
	}
	for _, narrow := range []*regexp.Regexp{s.within, s.pick} {
		if narrow != nil {
			values = narrow.FindAllString(strings.Join(values, "\n"), -1)
		}
	}
	for i, value := range values {
		values[i] = strings.Join(strings.Fields(value), " ")
	}
	return values
}

func valuesOf(keys *regexp.Regexp, src source) []string {
	var values []string
	end := 0
	for _, m := range keys.FindAllStringSubmatchIndex(src.text, -1) {
		if m[0] < end {
			continue
		}
		// Only as far back as the last value, so that a long line is read once.
		line := src.text[end+strings.LastIndexByte(src.text[end:m[0]], '\n')+1 : m[1]]
		end = m[0] + valueLength(src.code[m[0]:], indentOf(line))
		if len(m) == 2 || m[2] < 0 {
			values = append(values, src.text[m[0]:end])
		}
	}
	return values
}

// valueLength measures a key with its value, which runs on through brackets and through lines indented further.
func valueLength(code string, indent int) int {
	depth, closed := 0, false
	for i := range len(code) {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth, closed = depth-1, true; depth < 0 {
				return i
			}
		case ',':
			if depth == 0 && closed {
				return i
			}
		case '\n':
			if depth == 0 && indentOf(code[i+1:]) <= indent && !strings.HasPrefix(code[i+1:], "\n") {
				return i
			}
		}
	}
	return len(code)
}
