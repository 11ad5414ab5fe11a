package weaken

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// An edit replaces the first old in a file with bad, which warns, and with twin, which does not.
type edit struct{ old, bad, twin, want string }

const goFile = `package a

func TestAdd(t *testing.T) {
	got := Add(1, 2)
	if got != 3 {
		t.Fatalf("sum is %d", got)
	}
}

func TestSlow(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	t.Run("big", func(t *testing.T) { crunch(t, 9) })
}

func helper(t *testing.T) {
	setUp()
}
`

var testEdits = []struct {
	path, text string
	edits      []edit
}{
	{"a_test.go", goFile, []edit{
		{"TestAdd", "testAdd", "TestSum", "removed TestAdd"},
		{"TestAdd", "Testadd", "Test_add", "removed TestAdd"},
		{"Add(t *testing.T) {\n\tgot := Add(1, 2)", "X(t *testing.T) {}\nfunc f() {", "Sum(t *testing.T) {\n\tgot := Add(2, 2)", "removed TestAdd"},
		{"func TestSlow", "/*\nfunc TestSlow", "/* x */\nfunc TestSlow", "removed TestSlow"},
		{"func TestSlow", "var s = `\nfunc TestSlow", "var s = `\nfunc TestX(t *testing.T) {\n\tt.Skip()`\nfunc TestSlow", "removed TestSlow"},
		{"\tgot", "\tt.Skip()\n\tgot", "\tt.Log(\"t.Skip()\") // t.Skip()\n\tgot", "skipped TestAdd"},
		{"\tgot", "\tif ci {\n\t\tt.SkipNow()\n\t}\n\tgot", "\tr.Skip(1)\n\tgot", "skipped TestAdd"},
		{"if testing.Short() {\n\t\tt.Skip(\"slow\")\n\t}", "t.Skip()", "", "skipped TestSlow"},
		{"func helper", "func TestN(t *testing.T) {\n\tt.Skip()\n}\nfunc helper", "func TestN(t *testing.T) {\n\tif ci {\n\t\tt.Skip()\n\t}\n}\nfunc helper", "skipped TestN"},
		{"\tt.Run(\"big\",", "\t// t.Run(\"big\",", "\tt.Run(\"large\",", `removed "big"`},
		{"package a", "//go:build ignore\n\npackage a", "//go:build !plan9\n\npackage a", "skipped TestAdd, TestSlow"},
		{"}\n\nfunc helper(t *testing.T) {", "\tt.Skip()\n}\nfunc helper() {", "}\nfunc helper() {\n\tt.Skip()", "skipped TestSlow"},
	}},
	{"src/lib.rs", "fn f<'a>(x: &'a str) {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert!(ok());\n    }\n}\n", []edit{
		{"#[test]", "", "#[tokio::test]", "removed adds"},
		{"#[test]", "#[test]\n    #[ignore = \"x\"]", "#[test] // #[ignore]", "skipped adds"},
		{"#[cfg(test)]", "#[cfg(any())]", "#[cfg(all(test))]", "skipped adds"},
	}},
	{"a.test.ts", "describe('sum', () => {\n  it('adds', () => {\n    expect(s).toMatch(/[`']/)\n  })\n  test(\n    'carries',\n    () => carry(9),\n  )\n  it.each([\n    [1],\n  ])('takes %d', (n) => take(n))\n})\n", []edit{
		{"it('adds'", "it.skip('adds'", "it(\"adds\"", "skipped 'adds'"},
		{"it('adds'", "xit('adds'", "it('xit(adds)'", "skipped 'adds'"},
		{"it('adds'", "it.todo('adds'", "it.todo('more')\n  it('adds'", "skipped 'adds'"},
		{"'adds',", "'adds', { skip: true },", "'adds', { skip: false },", "skipped 'adds'"},
		{"it('adds'", "it.only('adds'", "it.concurrent('adds'", "skipped 'carries', 'takes %d'"},
		{"describe(", "describe.skip(", "describe.only(", "skipped 'adds', 'carries', 'takes %d'"},
		{"  test(", "  void (", "  it(", "removed 'carries'"},
	}},
	{"tests/test_a.py", "import pytest\n\nclass TestSum:\n    def test_adds(\n        self,\n    ):\n        assert add(1, 2)\n\ndef test_more():\n    '''\n    def test_doc():\n    '''\n", []edit{
		{"def test_more", "def _test_more", "async def test_other", "removed test_more"},
		{"TestSum", "Sum", "Sum(unittest.TestCase)", "removed test_adds"},
		{"def test_more", "@pytest.mark.xfail(\n    reason='x',\n)\ndef test_more", "@pytest.mark.slow\ndef test_more", "skipped test_more"},
		{"class", "@unittest.skip('x')\nclass", "@pytest.mark.skipif(WIN)\ndef test_new(): pass\nclass", "skipped test_adds"},
		{"assert", "pytest.skip()\n        assert", "# pytest.skip()\n        assert", "skipped test_adds"},
		{"import pytest", "pytestmark = [\n    pytest.mark.skip,\n]", "later = pytest.mark.skip", "skipped test_adds, test_more"},
	}},
	{"src/test/java/ATest.java", "class ATest {\n  @Test\n  public void adds() {\n    check(A.class);\n  }\n}\n", []edit{
		{"@Test", "// @Test", "@ParameterizedTest", "removed adds"},
		{"@Test", "@Disabled @Test", "@DisplayName(\"@Disabled\") @Test", "skipped adds"},
		{"@Test", "@Test(enabled = false)", "@Test(enabled = true)", "skipped adds"},
		{"class", "@Ignore\nclass", "@Tag(\"a\")\nclass", "skipped adds"},
	}},
	{"src/test/kotlin/ATest.kt", "class ATest {\n  @Test fun `it adds`() {\n    check()\n  }\n}\n", []edit{
		{"check()", "assumeTrue(false)", "assertTrue(false)", "skipped `it adds`"},
	}},
	{"test/a_test.exs", "defmodule ATest do\n  use ExUnit.Case\n  test \"adds\" do\n    assert ok()\n  end\nend\n", []edit{
		{"  test", "  @tag :skip\n  test", "  @tag :slow\n  test", `skipped "adds"`},
		{"  use", "  @moduletag skip: \"x\"\n  use", "  @moduletag skip: false\n  use", `skipped "adds"`},
	}},
	{"spec/a_spec.rb", "RSpec.describe A do\n  it 'adds' do\n    check\n  end\n  it 'reads' do\n    read <<~TEXT\n      it 'x' do\n    TEXT\n  end\nend\n", []edit{
		{"it 'adds'", "xit 'adds'", "specify 'adds'", "skipped 'adds'"},
		{"'adds'", "'adds', skip: 'later'", "'adds', :slow", "skipped 'adds'"},
		{"check", "pending 'x'", "pending = 1", "skipped 'adds'"},
		{"it 'adds'", "fit 'adds'", "it 'fit'", "skipped 'reads'"},
		{"it 'reads' do\n    read <<~TEXT\n      it 'x' do", "<<~TEXT", "it 'reads' do\n    read <<~TEXT", "removed 'reads'"},
	}},
	{"test/a_test.rb", "class ATest < Minitest::Test\n  def test_adds\n    assert ok\n  end\nend\n", []edit{
		{"assert", "skip\n    assert", "skipper\n    assert", "skipped test_adds"},
	}},
	{"test/a.bats", "@test \"adds\" {\n  [ $# = 0 ]\n}\n", []edit{
		{"  [", "  skip \"x\"\n  [", "  echo skip\n  [", `skipped "adds"`},
	}},
	{"a_test.sh", "test_adds() {\n  add 1 2\n}\n", []edit{
		{"test_adds", "off_adds", "test_sums", "removed test_adds"},
	}},
}

func expect(t *testing.T, changes []Change, v Verify, want ...string) {
	t.Helper()
	if got := Warnings(changes, v); !slices.Equal(got, want) {
		t.Errorf("%#v\n got %q\nwant %q", changes, got, want)
	}
}

func TestEditedTests(t *testing.T) {
	for _, file := range testEdits {
		to := func(text string) []Change { return []Change{{Path: file.path, Before: file.text, After: text}} }
		expect(t, to(strings.ReplaceAll(file.text, "\n", "\r\n")), Verify{})
		for _, e := range file.edits {
			expect(t, to(strings.Replace(file.text, e.old, e.bad, 1)), Verify{}, file.path+": "+e.want)
			expect(t, to(strings.Replace(file.text, e.old, e.twin, 1)), Verify{})
		}
	}
}

func TestMovedFiles(t *testing.T) {
	const removed = "a_test.go: removed the file, with TestAdd, TestSlow"
	for to, want := range map[string][]string{
		"b/b_test.go":        nil,
		"a_test.go.off":      {removed},
		"_a_test.go":         {removed},
		"testdata/a_test.go": {removed},
		"a_plan9_test.go":    {"a_plan9_test.go: skipped TestAdd, TestSlow"},
	} {
		changes := []Change{{Path: "a_test.go", Before: goFile, Removed: true}, {Path: to, After: goFile, Added: true}}
		expect(t, changes, Verify{}, want...)
	}
	expect(t, []Change{{Path: "tests/sum.sh", Before: "add 1 2\n", Removed: true}}, Verify{}, "tests/sum.sh: removed the file, with sum.sh")
}

func TestBuildTagThatVerifySets(t *testing.T) {
	changes := []Change{{Path: "a_test.go", Before: goFile, After: "//go:build slow\n\n" + goFile}}
	expect(t, changes, Verify{Commands: []string{"go test -tags slow ./..."}})
	expect(t, changes, Verify{Commands: []string{"go test ./..."}}, "a_test.go: skipped TestAdd, TestSlow")
}

func TestLongListsAreCut(t *testing.T) {
	changes := []Change{{Path: "z.sh", Before: "a", After: "b"}}
	for i := range 30 {
		changes = append(changes, Change{Path: fmt.Sprintf("a%02d.test.js", i), Before: strings.Repeat("it('\x1ba', f)\n", 6)})
	}
	got := Warnings(changes, Verify{Commands: []string{"./z.sh"}})
	if len(got) != 11 || got[0] != "a00.test.js: removed ' a', ' a', ' a', ' a' and 2 more" || !strings.HasPrefix(got[9], "z.sh") || got[10] != "and 21 more like these" {
		t.Errorf("got %q", got)
	}
}

// At this size, anything quadratic takes minutes.
func TestRepetitiveInput(t *testing.T) {
	for path, units := range map[string][]string{
		"a.test.js":        {"it('a#', () => f(x, y, z#))\n", "(/", "/*", "it.a(", "\", {"},
		"a_spec.rb":        {"<<AB\n"},
		"Makefile":         {"test t#: t#1\n\tmake t#\n", "test: ; $(A)\nA += $(A)$(B#)\n", "t# "},
		"test.sh":          {"(", "./test.sh; cd a\n"},
		"vitest.config.js": {"exclude: [],", "exclude: ["},
	} {
		for _, unit := range units {
			var text strings.Builder
			for i := 0; text.Len() < 200<<10; i++ {
				text.WriteString(strings.ReplaceAll(unit, "#", fmt.Sprint(i)))
			}
			start := time.Now()
			Warnings([]Change{{Path: path, Before: text.String(), After: strings.ReplaceAll(text.String(), "1", "one")}},
				Verify{Commands: []string{"make test; ./test.sh; vitest"}})
			took := time.Since(start)
			if t.Logf("%s, %q: %v", path, unit, took); took > 30*time.Second {
				t.Error("too slow")
			}
		}
	}
}

func FuzzWarnings(f *testing.F) {
	for _, file := range testEdits {
		f.Add(file.path, file.text, strings.Replace(file.text, file.edits[0].old, file.edits[0].bad, 1), "")
	}
	for _, c := range verifyEdits {
		f.Add(c.path, project[c.path], strings.Replace(project[c.path], c.old, c.bad, 1), c.command)
	}
	f.Fuzz(func(t *testing.T, path, before, after, command string) {
		v := Verify{Commands: []string{command}, Dir: ".", Read: func(path string) string { return project[path] }}
		Interest(v)(path)
		expect(t, []Change{{Path: path, Before: before, After: before}}, v)
		lines := Warnings([]Change{{Path: path, Before: before, After: after}}, v)
		if len(lines) > maxLines+1 || strings.Contains(strings.Join(lines, ""), "\n") {
			t.Errorf("got %q", lines)
		}
	})
}
