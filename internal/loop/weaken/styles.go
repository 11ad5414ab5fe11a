package weaken

import (
	"go/build"
	"io"
	"path"
	"regexp"
	"strings"
)

// A style is how one ecosystem writes tests. The patterns see one masked line at a time, and any may be nil.
// In test, group and helper, the first submatch that took part is the name.
type style struct {
	files, syntax *regexp.Regexp

	test     *regexp.Regexp
	group    *regexp.Regexp // holds tests, and its skips are theirs
	helper   *regexp.Regexp // any other declaration: tests in it are not collected, and its skips skip nothing
	testNext *regexp.Regexp // makes a test of the next helper
	skipNext *regexp.Regexp // skips the next declaration
	skip     *regexp.Regexp // skips the declaration that it is in, or else the file
	focus    *regexp.Regexp // skips the rest of the file

	built     func(file, text string, tags []string) bool
	wholeFile bool // a file that declares no test is one itself
}

const (
	jsCall   = `(?:\.\w+(?:\([^()]*\))?)*\(\s*("+|$)`
	jsStart  = `(?:^|[^.\w$])`
	rubyName = `[ (]\s*("+|[A-Z][\w:]*)`
)

var styles = []style{{
	files:  re(`(^|/)[^_./][^/]*_test\.go\z`),
	syntax: goSyntax,
	test:   re(`^func (?:\(.*?\) )?((?:Test|Fuzz)(?:[^a-z(]\w*)?)\((?:\w+ \*[\w.]*[TFC]\b|\*|\)|$)|\bt\.Run\(("+),`),
	helper: re(`^(?:func|var|type) (\w*)`),
	skip:   re(`\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(`),
	built:  goBuilds,
}, {
	files:    re(`\.rs\z`),
	syntax:   rustSyntax,
	group:    re(`\bmod (\w+)`),
	helper:   re(`\bfn (\w+)`),
	testNext: re(`#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b`),
	skipNext: re(`#\[(?:ignore\b|cfg_attr\(.*\bignore\b|cfg\((?:any\(\)|false|FALSE|not\(test\))\))`),
}, {
	files:  re(`(?:[._-](?:test|spec)|(?:^|/)(?:test(?:-[^/]*)?|(?:__tests__|tests?|spec)/.*))\.[cm]?[jt]sx?\z`),
	syntax: jsSyntax,
	test:   re(jsStart + `(?:[xf]?it|x?test|x?specify|t\.test)(?:` + jsCall + `|(?:\.\w+)*\.each()\b)`),
	group:  re(jsStart + `(?:[xf]?describe|x?context|suite)(?:\.\w+)*\(\s*("*)`),
	skip: re(jsStart + `(?:x(?:it|test|specify|describe|context)[.(]|(?:this|t|ctx|context)\.(?:skip|todo)\(|` +
		`(?:it|test|specify|describe|context|suite)(?:\.\w+)?\.(?:skip|skipIf|runIf|todo|failing|fails|fixme)\b)|` +
		`", *\{[^{}]*\b(?:skip|todo): *[^f ]`),
	focus: re(jsStart + `(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|f(?:it|describe)\(")`),
}, {
	files:  re(`(^|/)(test_[^/]*|tests|[^/]*_test)\.py\z`),
	syntax: hashSyntax,
	test:   re(`^\s*(?:async )?def (test\w*)`),
	// A class with a base may be a TestCase, and a mixin's tests are collected through its heirs.
	group:    re(`^\s*class (Test\w*|\w*(?:Mixin|Base)\w*|\w+Tests\b|\w+\()`),
	helper:   re(`^\s*(?:class|def|async def) (\w+)`),
	skipNext: re(`^\s*@(?:\w+\.)*(?:skip(?:if|If|Unless)?|xfail|expectedFailure)\b`),
	skip: re(`\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest)\(|\braise (?:\w+\.)?SkipTest|` +
		`^\s*(?:pytestmark\b.*)?pytest\.mark\.(?:skip|xfail)|\b__test__ = False`),
}, {
	files:    re(`(?:(?:^|/)(?:test|\w+Test)/.*|Tests?)\.(?:java|kt)\z`),
	syntax:   jvmSyntax,
	group:    re(`(?:^|\s)(?:class|object) (\w+)`),
	helper:   re(`\b(?:void|fun) (\w+|"+) ?\(`),
	testNext: re(`@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestTemplate)\b`),
	skipNext: re(`@(?:\w+\.)*(?:Disabled\w*|Enabled(?:If|On|For)\w*|Ignore)\b|@Test\(.*\benabled *= *false`),
	skip:     re(`\bassume(?:True|False|That)\(|\bthrow (?:new )?SkipException`),
}, {
	files:    re(`_test\.exs\z`),
	syntax:   hashSyntax,
	test:     re(`^\s*(?:test|property|doctest)` + rubyName),
	group:    re(`^\s*(?:describe|defmodule)` + rubyName),
	skipNext: re(`^\s*@tag[ (](?::skip\b|skip: *[^f ])`),
	skip:     re(`^\s*@(?:module|describe)tag[ (](?::skip\b|skip: *[^f ])`),
}, {
	files:  re(`(?:_(?:spec|test)|(?:^|/)test_[^/]*)\.rb\z`),
	syntax: rubySyntax,
	test:   re(`^\s*(?:def (test_\w*)|[xf]?(?:it|specify|example|scenario|test)(?:[ (]\s*("+)|() (?:\{|do\b)))`),
	group:  re(`^\s*(?:class|(?:RSpec\.)?[xf]?(?:describe|context|feature))` + rubyName),
	helper: re(`^\s*def ([\w.]+)`),
	skip: re(`^\s*(?:(?:skip|pending)(?:\s*$|\(| +[^= ])|(?:RSpec\.)?x(?:it|specify|example|describe|context)\b)|` +
		`, *(?::(?:skip|pending)|(?:skip|pending): *[^f ]\w*"*) +do\b`),
	focus: re(`^\s*(?:RSpec\.)?f(?:it|describe|context)[ (]+["A-Z]|, *(?::focus|focus: true) +do\b`),
}, {
	files:     re(`(?:\.bats|(?:^|/)(?:test[_-][^/]*|[^/]*[_.-]test|tests?/[^/]*)\.(?:ba)?sh)\z`),
	syntax:    shellSyntax,
	test:      re(`^\s*(?:@test ("+)|function (test\w+)|(test\w+) *\(\))`),
	helper:    re(`^\s*(?:function (\w+)|(\w+) *\(\))`),
	skip:      re(`(?:^|[;&|{])\s*(?:skip(?:\s*$| +[^=( ])|startSkipping\b|exit 77\b)`),
	wholeFile: true,
}}

// conditional matches a line whose skip may not apply. A todo is a note, and never ran.
var conditional = re(`(?i:if\b|unless\b)|\b(?:assume|todo|cfg_attr|importorskip|xfail)|` +
	`abled[A-Z]|&&|\|\||skip: *[^t" ]`)

// styleOf returns nil for a file that no runner collects.
func styleOf(file string) *style {
	for i := range styles {
		if styles[i].files.MatchString(file) && !foreign.MatchString(file) {
			return &styles[i]
		}
	}
	return nil
}

// goBuilds reports whether the file's name and build tags let it be compiled here, which is where verify runs.
func goBuilds(file, text string, tags []string) bool {
	here := build.Default
	here.BuildTags, here.CgoEnabled = tags, true
	here.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	ok, err := here.MatchFile(".", path.Base(file))
	return ok || err != nil
}
