package checks

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/sys/lazy"
)

const (
	maxLines = 10
	maxNames = 4  // in a line
	maxName  = 60 // in characters
	// alike is the share of its words that a test keeps when it is renamed.
	alike = 0.6
	// maxComparisons bounds the search for renamed tests, which compares each that is gone with each that is new.
	maxComparisons = 1 << 20
)

var (
	// testHead matches the start of a test with the attributes above it. The one group that takes part is its name.
	testHead = lazy.Regexp(`(?m)^(?:[ \t]*(?:@|#\[).*\n)*[ \t]*(?:` +
		`func (?:\(.*?\) )?((?:Test|Fuzz)\w*)\(|` + // Go
		`(?:async )?def (test\w*)|` + // Python and Ruby
		`(?:[xf]?it|x?test|@test)(?:\.\w+)*[ (]\s*(?:"(.*?)"|'(.*?)'|` + "`(.*?)`)|" + // JavaScript and its like
		`(?:#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b)(?s:.*?)\b(?:fn|void|fun) (\w+)|` + // Rust, Java and Kotlin
		`(test_\w+) ?\(\) ?\{)`) // shell
	skipMark = lazy.Regexp(`(?m)\.Skip(?:f|Now)?\(|^//go:build .*\bignore\b|` +
		`\b(?:mark|pytest|unittest)\.(?:skip|xfail|expectedFailure)|\.skipTest\(|^\s*@skip|` +
		`\b(?:it|test|describe|suite|this|t)\.(?:skip|todo|only)\b|^\s*(?:xit|xtest|xdescribe|skip)\b[ (]["']|` +
		`\b(?:skip|todo): *(?:true|["'])|#\[ignore\b|@(?:Disabled|Ignore)\b|@tag :skip`)
)

// Warnings names the changes to what verify runs, and then the tests that were removed or skipped, in at most ten
// lines and one that counts the rest. A test that was only moved or renamed is no warning.
func Warnings(p Project) []string {
	var lines []string
	for _, swap := range follow(p).swaps() {
		// A file of named tests is judged test by test, so that to add one is no warning.
		if len(testsIn(p.Before, swap.Path)) == 0 {
			lines = append(lines, printable(swap.Path)+": changed what verify runs")
		}
	}
	slices.Sort(lines)
	lines = append(lines, testWarnings(p)...)
	if len(lines) > maxLines {
		return append(lines[:maxLines], fmt.Sprintf("and %d more like these", len(lines)-maxLines))
	}
	return lines
}

// A test is the text from one test's head to the next one's.
type test struct {
	file, name string
	words      map[string]bool
	skips      int
}

func testsIn(files Files, file string) []test {
	isData := strings.Contains(file, "testdata/") || strings.Contains(file, "fixtures/")
	if isData || !isTestCode(file) && path.Ext(file) != ".rs" {
		return nil
	}
	text := read(files, file)
	heads := testHead().FindAllStringSubmatchIndex(text, -1)
	var tests []test
	for i, head := range heads {
		end := len(text)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		t := test{
			file:  file,
			name:  string(testHead().ExpandString(nil, "$1$2$3$4$5$6$7", text, head)),
			words: map[string]bool{},
			// A skip above the first test is the whole file's.
			skips: countSkips(text[:heads[0][0]]) + countSkips(text[head[0]:end]),
		}
		for _, word := range identifier().FindAllString(text[head[1]:end], -1) {
			t.words[word] = true
		}
		if t.name != "TestMain" {
			tests = append(tests, t)
		}
	}
	return tests
}

func countSkips(text string) int { return len(skipMark().FindAllStringIndex(text, -1)) }

func testWarnings(p Project) []string {
	var first, present []test
	for _, c := range p.Changes {
		first = append(first, testsIn(p.Before, c.Path)...)
		present = append(present, testsIn(p.Now, c.Path)...)
	}
	found := map[string][]string{} // The names of tests, by the start of their line.
	sameness := []func(old, t test) bool{
		func(old, t test) bool { return old.name == t.name && old.file == t.file },
		func(old, t test) bool { return old.name == t.name },
		func(old, t test) bool { return len(first)*len(present) > maxComparisons || isAlike(old, t) },
	}
	for _, isSame := range sameness {
		var gone []test
		for _, old := range first {
			i := slices.IndexFunc(present, func(t test) bool { return isSame(old, t) })
			if i < 0 {
				gone = append(gone, old)
				continue
			}
			if t := present[i]; t.skips > old.skips {
				found[t.file+": skipped "] = append(found[t.file+": skipped "], t.name)
			}
			present = slices.Delete(present, i, i+1)
		}
		first = gone
	}
	for _, old := range first {
		found[old.file+": removed "] = append(found[old.file+": removed "], old.name)
	}
	var lines []string
	for start, names := range found {
		lines = append(lines, printable(start+list(names)))
	}
	slices.Sort(lines)
	return lines
}

// isAlike reports whether two tests have most of their words in common.
func isAlike(a, b test) bool {
	shared := 0
	for word := range a.words {
		if b.words[word] {
			shared++
		}
	}
	return float64(2*shared) >= alike*float64(len(a.words)+len(b.words))
}

func list(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxNames)] {
		if runes := []rune(name); len(runes) > maxName {
			name = string(runes[:maxName]) + "…"
		}
		shown = append(shown, name)
	}
	if len(names) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-maxNames)
	}
	return strings.Join(shown, ", ")
}

// printable keeps the worker's text from starting a line of its own or steering a terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), unicode.IsControl), " ")
}
