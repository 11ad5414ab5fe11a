package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var quotes = []struct{ words, want string }{
	{"Fixed lib.js, not the copy in cli.js (see snake_case & co.) at 12:30!", "> Fixed lib.js, not the copy in cli.js (see snake_case & co.) at 12:30!"},
	{"Thanks, @octocat (and @org/team).", "> Thanks, `@octocat` (and `@org/team`)."},
	{"Fixes #12, closes o/r#3 and resolves GH-4.", "> Fixes `#12`, closes `o/r#3` and resolves `GH-4`."},
	{"fixes https://example.com/o/r/issues/5", "> fixes `https://example.com/o/r/issues/5`"},
	{"Ran `git commit -m 'fixes #12'`", "> Ran `git commit -m 'fixes\u2060 #12'`"},
	{"![x](//example.com/x.png) <img src=x> &#64;a :tada: $x$", "> `![x](//example.com/x.png`) `<img` `src=x>` `&#64;a` `:tada`: `$x$`"},
	{"## Summary\n- one\n  * two\n1. three\n---", "> Summary\n> • one\n> • two\n> 1\\. three\n> \\---"},
	{"**Tested:** with **/*.go and _all_", "> Tested: with `**/*.go` and `_all_`"},
	{"Run:\n```sh\necho @a\n\n~~~", "> Run:\n>\n> ```\n> echo @a\n>\n> ~~~\n> ```"},
	{"````\n```\n````\n@a", "> ````\n> ```\n> ````\n>\n> `@a`"},
	{"`a`@b `` c` \\`@d`", ""},
	{"a | b\n--|--\n[x]: y\n[x] - [ ] www.example.com me@example.com\n===\n    code\n> [!NOTE]\n<!--\n[^1]", ""},
	{"G**H-1** (**www**.example.com) #**1** _\u00a0#1 a_ _b +\n+\n0) x\n:-", ""},
	{strings.Repeat("`", 100) + " @a " + strings.Repeat("`", 99), ""},
}

func TestAQuoteStaysReadable(t *testing.T) {
	for _, test := range quotes {
		if got := quote(test.words); test.want != "" && got != test.want {
			t.Errorf("%q\n got %q\nwant %q", test.words, got, test.want)
		}
	}
}

var (
	// linkedByGitHub matches what GitHub turns into a link or an emoji, in text that is already rendered.
	linkedByGitHub = regexp.MustCompile(`(?i)@\w|#\d|gh-\d|://\w|www\.\w|:[a-z_]+:|\$`)
	closesAnIssue  = regexp.MustCompile(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +([\w./-]*#\d|gh-\d|https?://)`)
)

// parse reads Markdown with a parser of GitHub's dialect. It counts the nodes of each kind, and returns the text that
// is not code.
func parse(markdown string) (kinds map[ast.NodeKind]int, prose string) {
	source := []byte(markdown)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser().Parse(mdtext.NewReader(source))
	kinds = map[ast.NodeKind]int{}
	var out strings.Builder
	_ = ast.Walk(document, func(n ast.Node, isEntering bool) (ast.WalkStatus, error) {
		words, isText := n.(*ast.Text)
		switch {
		case !isEntering:
		case isText:
			out.Write(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(words.Value(source)))))
			if words.SoftLineBreak() {
				out.WriteByte('\n')
			}
		default:
			kinds[n.Kind()]++
			out.WriteByte('\n')
			if n.Kind() == ast.KindCodeSpan {
				return ast.WalkSkipChildren, nil
			}
		}
		return ast.WalkContinue, nil
	})
	return kinds, out.String()
}

// FuzzForeignText puts a text in each kind of place that the report has, and finds only words and code there.
func FuzzForeignText(f *testing.F) {
	for _, test := range quotes {
		f.Add(test.words)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		words := "a\n" + cleaner{}.prose(raw)
		line := words[2:]
		markdown := "### 1. " + inline(line) + "\n\n" + quote(words) + "\n\nEnd, " + codeSpan(line) + ".\n\n- " + paragraphLine(line) + " z\n\n# End\n"
		kinds, prose := parse(markdown)
		want := map[ast.NodeKind]int{ast.KindDocument: 1, ast.KindHeading: 2, ast.KindBlockquote: 1, ast.KindList: 1, ast.KindListItem: 1, ast.KindTextBlock: 1}
		for _, harmless := range []ast.NodeKind{ast.KindParagraph, ast.KindCodeSpan, ast.KindFencedCodeBlock} {
			delete(kinds, harmless)
		}
		for kind, count := range want {
			kinds[kind] -= count
		}
		for kind, extra := range kinds {
			if extra != 0 {
				t.Errorf("%q adds %d of %s:\n%s", raw, extra, kind, markdown)
			}
		}
		if found := linkedByGitHub.FindString(prose) + closesAnIssue.FindString(markdown); found != "" {
			t.Errorf("%q leaves %q:\n%s", raw, found, markdown)
		}
	})
}
