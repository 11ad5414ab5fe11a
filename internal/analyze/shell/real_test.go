package shell

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// harmless commands only create and copy files, in a scratch folder that holds in.txt and sub/.
var harmless = []string{
	`echo x >a 2>b; echo y >>sub/c; echo z >/dev/null; echo '>no' \>no`,
	`: >"a b" >'c$d' >e\ f`,
	`cd sub && touch a ../b; cd - >/dev/null; (cd sub); touch c`,
	`d=sub; f=$d/a.txt; cp in.txt $f; cp in.txt "${f%.txt}.md"; cp in.txt $d`,
	`for n in a b; do echo $n >"$n.${EXT:-txt}"; done`,
	`w() { cat >"$1"; }; echo x | w a; unused() { touch b; }`,
	`echo x | tee a sub/b | cat >c`,
	"cat >a <<'E'\n$(touch no)\nE\ncat <<E\n$(touch b)\nE",
	"cat >a <<'E'\nx\n  E\ntouch no",
	`sh -c 'touch "$1"' _ a; eval "touch b"; echo 'touch c' | sh`,
	`printf '%s\n' a b | xargs touch; echo c | xargs -I{} touch sub/{}.x`,
	`env A=1 touch a; x=$(touch b; echo c); touch "$x"`,
	`case start in stop) touch no;; st*) touch a;; esac; false && touch no; true || touch no`,
	`set -- a b c; shift; touch "$@"`,
	`sort -o a in.txt; dd if=in.txt of=b 2>/dev/null; tar cf c.tar in.txt; sed s/a/b/ in.txt; grep -c '>' in.txt; true`,
	`echo 'touch a' >s.sh; sh s.sh; ln -s in.txt b; touch -r in.txt c`,
}

// faulty commands are as harmless, but do not parse. A ¬ stands for a backquote.
var faulty = []string{
	// Lines before the error run.
	"touch a\necho (done)\ntouch no",
	"touch no; echo (done)",
	"touch a # note\n\n)",
	"touch a\ntouch no; if true; then\ntouch no2\necho (x)\nfi",
	"touch a\nfor i in 1; do\nwhile true; do\ntouch no",
	"touch a\ntouch no &&\ntouch no2; echo (x)",
	"touch a\ntouch no |\n",
	"touch a\ntouch no; touch \\\n no2; echo (x)",
	"touch a\ntouch no; echo \"x\ny",
	"touch a\necho \"x\ny\" >no; echo (x)",
	"touch a\ntouch no; echo $(load()) >no2",
	"touch a\necho ${(k)x} >no",
	"f() { touch a; }\ncd sub\nf\nfi",
	"cat >a <<E\nx\nE\n&& touch no",
	"cat >a <<'E'\nit's ¬x\nE\n&& touch no",
	"touch a\ncat >no <<E; echo (x)\nx\nE",
	"touch a\necho $((1<<2)) (x) >no\ntouch no2",
	"bash -c 'touch a\necho (x)'; touch b",
	"eval 'touch a\necho (x)\ntouch no'; touch b",
	"printf 'touch $1\\necho (x)\\n' >s; bash s a; . ./s b; touch c",

	// Bad text in backquotes stops nothing.
	"cat >a <<E\nuse ¬load()¬ and $(touch b)\nE\ntouch c",
	"tee a <<-E\n\t¬it's¬ ¬f(x)¬ \\¬ ¬touch b¬\n\tE",
	"cat <<E >a\n¬¬¬true\ntouch b\nfunc main() {\n¬¬¬\nE",
	"bash <<E\ntouch a # ¬load()¬\nE",
	"if true; then cat >a <<E\n¬load()¬\nE\ntouch b; fi",
	"x=$(cat >a <<E\n¬load()¬\nE\n); touch b",
	"cat <<A <<B >a\n¬f()¬\nA\n¬g()¬\nB\ncat >s <<'C'\ntouch '¬h()¬'\nC\nbash s",
	"cat >a <<E\n" + strings.Repeat("¬load()¬\n", 50) + "E",
	"touch a¬load()¬b",
	"echo \"use ¬load()¬ or ¬save(x)¬\" >a; touch b",

	// Any other bad substitution stops its own command, after the redirections before it.
	"cat >a <<E\n¬load $(touch no)\nE\ntouch b",
	"cat >a <<E\n$(touch b) $(load()) $(touch no)\nE\ntouch c",
	"cat >a <<E\n$(touch b) $(load $x\nE\ntouch c",
	"cat >a <<E && touch no\n${a b}\nE\ntouch b",
	"cat >a <<E\n${a\nE\ncat >b <<E\n$((1 +))\nE",
	"cat >a <<E\n¬x\nE\necho ¬touch b¬ >c",
	"cat <<E >no\n¬load\nE\ntee no2 <<E\n$(\nE\ntouch a",
}

func files(t *testing.T, dir string) map[string]bool {
	found := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		found[path] = true
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestWritesAgreeWithARealShell(t *testing.T) {
	for _, text := range harmless {
		if err := compare(t, "sh", text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWhatRunsOfAFaultyTextAgreesWithBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	for _, text := range faulty {
		text = strings.ReplaceAll(text, "¬", "`")
		_ = compare(t, "bash", text) // most of them fail
		if len(analyseFor("bash", "/ws", text).Problems) == 0 {
			t.Errorf("%s\nno problem is reported", text)
		}
	}
}

// forZsh commands are as harmless. Each means something else to bash, or nothing.
var forZsh = []string{
	`a=(x y z); touch ${a[1]} sub/$a[-1] ${a[2,3]}`,
	`a=(x "y z"); touch $a "sub/$a"`,
	`a=(x "y z"); touch "${a[@]}"; b="c d"; touch $b ${=b}`,
	`e=; touch a $e; f() { touch $1 "$@"; }; f "b c" d`,
	`echo x >! a; echo y >>! b; echo z &>! c`,
	`f=sub/a.txt; touch ${f:r} ${f:t} ${f:e} ${f:h}/b ${f:t:r}.md`,
	`for f (a b) touch $f`,
	`for d f in sub a . b; do touch $d/$f; done`,
	`foreach f (a b) touch $f; end`,
	`repeat 2 touch a`,
	`() { touch $1 } a; function f g { touch b }; g`,
	`{ touch a } always { touch b }`,
	`touch ${(f)"$(printf 'a b\nc\n')"} $(echo d e)`,
	`cp in.txt(N) a; cat =(touch b); noglob touch c`,
	`sh -c 'a="x y"; touch $a'`,
}

func TestWritesAgreeWithZsh(t *testing.T) {
	if _, err := exec.LookPath("zsh"); err != nil {
		t.Skip("there is no zsh")
	}
	for _, text := range slices.Concat(harmless, forZsh) {
		if err := compare(t, "zsh", text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// compare runs text in a scratch folder, and checks that it makes the files that the analysis names.
func compare(t *testing.T, shell, text string) error {
	dir := t.TempDir()
	run := func(text string) error {
		cmd := exec.Command(shell, "-c", text)
		cmd.Dir = dir
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
		return cmd.Run()
	}
	if err := run("mkdir sub; echo a >in.txt"); err != nil {
		t.Fatal(err)
	}
	want := files(t, dir)
	for _, w := range analyseFor(shell, dir, text).Effects.Writes {
		want[filepath.Clean(w.Path)] = true
	}
	err := run(text)
	if got := files(t, dir); !maps.Equal(got, want) {
		t.Errorf("%s\nthe shell left %q\nthe analysis   %q",
			text, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	return err
}
