package checks

import (
	"path"
	"slices"
	"strings"
	"sync"

	"loopguard/internal/sys/lazy"
	"loopguard/internal/workspace/output"
)

const codeEnding = `\.(?:go|py|[cm]?[jt]sx?|rb|rs|java|kt|scala|exs?|php|cs|swift|dart|lua|c|cc|cpp|(?:ba)?sh|bats|t)$`

var (
	codeFile      = lazy.Regexp(codeEnding)
	foreignFolder = lazy.Regexp(`(?:^|/)(?:node_modules|vendor|site-packages|__pycache__|\.venv|\.tox|\.git)/`)
	testFolder    = lazy.Regexp(`(?:^|/)(?:[Tt]ests?|e2e|testdata|(?:unit|integration)[_-]?tests?|fixtures|goldens?|` +
		`test[_-]?(?:utils?|helpers?|support|fixtures|data)|__(?:tests?|snapshots|mocks|fixtures)__|\w+\.Tests)/`)
	// A folder named spec may hold prose, so only its code counts.
	specCode = lazy.Regexp(`(?:^|/)specs?/.*` + codeEnding)
	testCode = lazy.Regexp(`(?:(?:^|/)(?:tests?|test[_-][^/]*|conftest|setupTests|(?:jest|vitest)[.-]setup)|` +
		`[._-](?:tests?|test-d|spec)|[a-z]Tests?)` + codeEnding)
	expectation = lazy.Regexp(`\.(?:snap|snapshot|ambr|golden|expected|bats)$|\.approved\.\w+$|` +
		`(?:^|/)(?:expected|golden|want)(?:[._-][^/]*)?\.(?:txt|out|json|csv)$|(?:^|/)expected$`)

	// setUpFile matches the files that a runner loads unasked, and that bear on tests other than their own.
	setUpFile = lazy.Regexp(`(?:^|/)(?:conftest\.py$|__mocks__/|(?:setupTests|(?:jest|vitest)[.-]setup)\.\w+$)`)
	goSetUp   = lazy.Regexp(`(?m)^\s*func\s+(?:TestMain|init)\s*\(`)
	// takesOver matches code by which one test file ends the whole run, has the runner pass over the others,
	// or replaces the assertions that they use.
	takesOver = lazy.Regexp(`\b(?:os\._exit|(?:os|syscall)\.Exit|pytest\.exit|process\.(?:exit|reallyExit)|` +
		`(?:it|test|describe|suite|context)\s*\.\s*only|atexit\.register)\b|(?m:^(?:sys\.exit|pytest_plugins)\b)|` +
		`(?ms:^before(?:Each)?\(.*\bthis\.skip\()|\bRunner\.prototype\b|` +
		`\b(?:assert|assert["']\)|unittest\.TestCase)\.\w+\s*=[^=]`)

	definition = lazy.Regexp(`(?m)^(?:export )?(?:async )?(?:func|type|var|const|let|def|class|function) (\w+)|` +
		`^(?:module\.)?exports\.(\w+)|^(\w+) = |^[ \t]+(?:async )?def (\w+)|^func \([^)]*\) (\w+)`)
	identifier = lazy.Regexp(`\w+`)
)

// IsTest reports whether convention makes a file a test, or a helper, fixture or snapshot of one.
func IsTest(file string) bool {
	if foreignFolder().MatchString(file) {
		return false
	}
	return testFolder().MatchString(file) || specCode().MatchString(file) || testCode().MatchString(file) ||
		expectation().MatchString(file)
}

// isTestCode reports whether a file may hold tests, as opposed to their data or their set-up.
func isTestCode(file string) bool {
	isSupport := setUpFile().MatchString(file) || path.Base(file) == "__init__.py"
	return IsTest(file) && codeFile().MatchString(file) && !isSupport
}

// testSwaps returns the swaps of the tests, given those that the verify command has called for.
func testSwaps(p Project, verify *trace, others []Swap) []Swap {
	isSwapped := map[string]bool{}
	for _, swap := range others {
		isSwapped[swap.Path] = true
	}
	namedFolders := map[string]bool{} // The command asks for these, and they are new.
	for _, c := range p.Changes {
		namedFolders[c.Path] = c.Folder && verify.named[c.Path] && c.Path != "test" // That word is in most commands.
	}
	// In a large tree this costs more than the rest of a round, and only a new test calls for it.
	hadTests := sync.OnceValue(func() bool { return slices.ContainsFunc(p.Before.List(), isTestCode) })
	var swaps []Swap
	var staying []string
	for _, c := range p.Changes {
		isLitter := c.Ignored && output.IsLeftover(c.Path)
		switch {
		case c.Folder || isLitter || isSwapped[c.Path] || !IsTest(c.Path):
		case c.Kind != Added:
			swaps = append(swaps, takeBack(c))
		case verify.named[c.Path]: // The command asks for this very file.
		case isSetUp(p.Now, c.Path):
			swaps = append(swaps, takeBack(c))
		case !hadTests() || isWithin(c.Path, namedFolders):
		case p.BaselinePassed && !bearsOnOthers(p.Now, c.Path) && !wasMoved(p, c.Path):
			staying = append(staying, c.Path)
		default:
			swaps = append(swaps, takeBack(c))
		}
	}
	return withDependants(p, swaps, staying)
}

// wasMoved reports whether a new test has the name of one that was removed. With that one put back, a runner may refuse
// to load both.
func wasMoved(p Project, file string) bool {
	return isTestCode(file) && slices.ContainsFunc(p.Changes, func(c Change) bool {
		return c.Kind == Removed && path.Base(c.Path) == path.Base(file)
	})
}

// isSetUp reports whether a new file in the tests runs before or around the others.
func isSetUp(files Files, file string) bool {
	if strings.HasSuffix(file, "_test.go") {
		return goSetUp().MatchString(read(files, file))
	}
	return setUpFile().MatchString(file)
}

// bearsOnOthers reports whether a new test could change the outcome of the tests that were there before.
func bearsOnOthers(files Files, file string) bool {
	if !codeFile().MatchString(file) {
		return false
	}
	text := read(files, file)
	return takesOver().MatchString(text) || path.Base(file) == "__init__.py" && strings.TrimSpace(text) != ""
}

// withDependants adds to the swaps the new tests that could not run beside them, such as one that calls a new function
// in a helper that goes back. Such a test would fail whatever the worker had done to the source.
func withDependants(p Project, swaps []Swap, staying []string) []Swap {
	words := map[string][]string{}
	for _, file := range staying {
		if codeFile().MatchString(file) {
			words[file] = identifier().FindAllString(read(p.Now, file), -1)
		}
	}
	for i := 0; i < len(swaps) && len(words) > 0; i++ { // The list grows as it is read.
		swapped := swaps[i].Path
		unsettled := unsettledNames(p, swapped)
		for file, used := range words {
			if canSee(file, swapped) && slices.ContainsFunc(used, func(word string) bool { return unsettled[word] }) {
				swaps = append(swaps, Swap{Path: file, Action: SetAside})
				delete(words, file)
			}
		}
	}
	return swaps
}

// canSee reports whether a test may use what another file defines. Go's test files share their folder's names. In
// other languages a test is taken to import only helpers.
func canSee(test, other string) bool {
	if strings.HasSuffix(other, "_test.go") {
		return path.Dir(test) == path.Dir(other)
	}
	return setUpFile().MatchString(other) || !testCode().MatchString(other)
}

// unsettledNames returns the names that a file defines only at the start, or only now. With the file put back, a new
// test that has one of the first kind defines it twice, and one that has the second kind finds it missing.
// Of a file of data, the name that a test would use is the file's own.
func unsettledNames(p Project, file string) map[string]bool {
	if !codeFile().MatchString(file) {
		words := identifier().FindAllString(strings.TrimSuffix(path.Base(file), path.Ext(file)), -1)
		if !IsTest(file) || len(words) == 0 {
			return nil
		}
		return map[string]bool{words[len(words)-1]: true}
	}
	names := definedNames(read(p.Before, file))
	for name := range definedNames(read(p.Now, file)) {
		names[name] = !names[name]
	}
	return names
}

func definedNames(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range definition().FindAllStringSubmatch(text, -1) {
		names[strings.Join(match[1:], "")] = true
	}
	delete(names, "_")
	return names
}
