package ignore_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/ignore"
	"loopguard/test/kit"
)

var ruleSets = flag.Int("rule-sets", 60, "how many random sets of rules are compared with git's verdicts")

// names are made as files at the top, and again in each of the folders.
var (
	names = []string{
		"x", "ab", "a.log", "B.LOG", "a b", "a ", "#c", "!d", "*", "[a]", "]", "-", "{a,b}", `a\b`, "é", "É", "1", "Icon",
		"Icon\r",
	}
	folders = []string{"", "a/", "a/b/", "a/b/a/", "b/", "b/a/", "Dir/", "é.d/"}
)

func repositoryWithNames(t *testing.T) *kit.World {
	w := kit.InProcess(t)
	w.Git("init", "-q")
	for _, folder := range folders {
		for _, name := range names {
			w.Write(folder+name, "")
		}
	}
	return w
}

// compare checks the verdict on each path in the repository dir against that of "git check-ignore". It returns how
// many are ignored.
func compare(w *kit.World, dir, about string) (ignored int) {
	w.T.Helper()
	top, root := ignore.Top(w.T.Context(), w.Workspace), w.Path(dir)
	var paths []string
	ours := map[string]bool{}
	kit.Check(w.T, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		if entry.Name() == ".git" || workspace.IsRepository(path) {
			return fs.SkipDir
		}
		name, _ := workspace.Relative(root, path)
		paths = append(paths, name)
		ours[name] = top.Below(filepath.Dir(path)).Ignores(entry.Name(), entry.IsDir())
		return nil
	}))
	// Git takes each path for a pattern when it looks in its index, so what it tracks is asked for apart.
	output := w.In(dir).Feed(git.JoinRecords(paths)).Run("git", "check-ignore", "-z", "--stdin", "--no-index")
	if output.Exit > 1 {
		w.T.Fatal(output.Stderr)
	}
	matched, tracked := git.SplitRecords(output.Stdout), git.SplitRecords(w.In(dir).Git("ls-files", "-z"))
	for _, path := range paths {
		isTracked := slices.ContainsFunc(tracked, func(name string) bool { return strings.HasPrefix(name+"/", path+"/") })
		want := slices.Contains(matched, path) && !isTracked
		if ours[path] != want {
			w.T.Errorf("%s: %q is ignored: %t, but git says %t", about, path, ours[path], want)
			break
		}
		if want {
			ignored++
		}
	}
	return ignored
}

func TestRulesMeanWhatTheyDoToGit(t *testing.T) {
	w := repositoryWithNames(t)
	for _, rules := range []string{
		"x", "/x", "a/x", "/a/x", "x/", "b/", "a/b/", "*.log", "*", "/*", "*/", "*/x", "a/*", "a/*/x", "?", "??", "a?",
		"*\n!*/\n!x", "a\n!a/x", "a/*\n!a/b", "!x\nx", "/*\n!/a\n/a/*\n!/a/b", "!", "/", "//x", "a//x",
		"**", "/**", "**/", "**/x", "**/a/x", "a/**", "a/**/", "a/**/x", "a/**/a/**", "***/x", "a/***", "a**", "**b", "a/**b",
		"#c", `\#c`, `\!d`, "!d", `\*`, `\[a]`, `\x`, `a\\b`, `a\b`, `x\`, "{a,b}", "{x,ab}", `\{a,b\}`,
		"[ax]", "[a-c]b", "[!a]", "[^a]", "[]]", "[!]]", "[]-a]", "[a-]", "[-a]", `[\]]`, "[x-a]", "[x", "[]", "a[/]x", "a[!x]x",
		"/a[!x]x", "[[]a]", "[[:digit:]]", "[[:alpha:]][[:alpha:]]", "[![:alnum:]]", "[[:punct:]]", "[[:upper:]]*", "[[:no:]x]",
		"[[:x]", "a[[:space:]]*", "[:digit:]", "[é][é]", "é", "é*",
		"x  ", `a\ `, `a\  `, "a ", " x", "a b", "x\t", "x\r\nab\r\n", "x\r", "Icon\r\r\n", "Icon[\r]\n", "\ufeffx",
		"\xff\xfex\x00\n\x00",
	} {
		w.Write(".gitignore", rules)
		compare(w, ".", fmt.Sprintf("%q", rules))
	}
}

func TestRandomRulesMeanWhatTheyDoToGit(t *testing.T) {
	w := repositoryWithNames(t)
	// No piece puts two stars after a plain letter, where git's own answer depends on its version.
	pieces := []string{
		"a", "b", "x", "a", "b", "ab", "*", "*", "**", "**", "***", "?", "??", "a*", "*b", "*.log", "*.LOG", "?**", "dir", "Dir",
		"[ab]", "[!a]", "[a-x]*", "[]x]", "*[[:digit:]]", `\*`, `\#c`, `\!d`, `a\ `, "a ", "é*", "{a,b}", `\[a\]`, "[a", "*a*b*",
	}
	random := rand.New(rand.NewPCG(21, 21))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	ignored := 0
	for range *ruleSets {
		about := "ignorecase=" + pick("false", "true")
		w.Write("~/.gitconfig", "[core]\n"+about)
		for _, file := range []string{"~/.config/git/ignore", ".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore"} {
			rules := ""
			for range random.IntN(3) {
				rules += pick("", "", "!") + pick("", "", "/") + pick(pieces...)
				for range random.IntN(4) {
					rules += "/" + pick(pieces[:12]...)
				}
				rules += pick("", "", "/", "  ") + pick("\n", "\r\n")
			}
			w.Write(file, rules)
			about += fmt.Sprintf(", %s %q", file, rules)
		}
		if ignored += compare(w, ".", about); t.Failed() {
			return
		}
	}
	if ignored < *ruleSets {
		t.Errorf("only %d paths were ignored, so the rules tested little", ignored)
	}
}

func TestSettingsAndTheIndexCountAsTheyDoToGit(t *testing.T) {
	for name, script := range map[string]string{
		"a named global file":      `echo x >~/rules; git config --global core.excludesFile '~/rules'`,
		"a global file turned off": `mkdir -p ~/.config/git; echo x >~/.config/git/ignore; git config core.excludesFile ''; echo ab >.gitignore`,
		"ignorecase":               `git config core.ignoreCase true; printf '*.log\n/dir\né\n' >.gitignore`,
		"ignorecase with no value": `printf '[core]\nignorecase\n' >>.git/config; echo '*.log' >.gitignore`,
		"tracked files":            `git add a/b/x é.d/é; printf 'a\né.d\n' >.gitignore`,
		"rules behind a link":      `echo x >rules; ln -s ../rules a/.gitignore; echo ab >.gitignore`,
		"a link to a folder":       `ln -s a link; printf 'link/\nab\n' >.gitignore`,
	} {
		t.Run(name, func(t *testing.T) {
			w := repositoryWithNames(t)
			w.Shell(script)
			if compare(w, ".", name) == 0 {
				t.Error("nothing is ignored")
			}
		})
	}
}

func TestANestedRepositoryHasItsOwnRulesUnlessItIsIgnored(t *testing.T) {
	w := repositoryWithNames(t)
	w.Shell(`git init -q a; git init -q b; printf 'x\n/b\n' >.gitignore; echo /ab >a/.gitignore; echo 1 >a/.git/info/exclude`)
	compare(w, ".", "the outer")
	compare(w, "a", "the inner")
	if !ignore.Top(t.Context(), w.Workspace).Below(w.Path("b")).Ignores("ab", false) {
		t.Error("a file in an ignored repository is not ignored")
	}
}

func TestAPlainFolderHasItsOwnRulesAndNoOthers(t *testing.T) {
	w := kit.InProcess(t)
	w.Shell("git init -q ..; echo above >../.gitignore; echo own >.gitignore")
	rules := ignore.Top(t.Context(), w.Workspace)
	if !rules.Ignores("own", false) || rules.Ignores("above", false) || rules.InRepository() {
		t.Error("the rules are not the folder's own")
	}
}

func TestOnlyARuleAboutAFolderSinglesItOut(t *testing.T) {
	w := kit.InProcess(t)
	for rules, want := range map[[2]string]bool{
		{"dist/", ""}: true, {"dist/*", ""}: true, {"dist/**", ""}: true, {"", "*"}: true,
		{"*", ""}: false, {"/*", ""}: false, {"**", ""}: false, {"*.js", ""}: false,
	} {
		w.Write(".gitignore", rules[0])
		w.Write("dist/.gitignore", rules[1])
		if got := ignore.Top(t.Context(), w.Workspace).Below(w.Path("dist")).IsSingledOut(); got != want {
			t.Errorf("with the rules %q, dist is singled out: %t", rules, got)
		}
	}
}
