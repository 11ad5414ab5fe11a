package program_test

import (
	"strings"
	"testing"

	"loopguard/internal/analyze/program"
)

func nest(open, inner, end string, levels int) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(end, levels)
}

// explosions would take for ever, or all memory, if they were followed in full.
var explosions = []string{
	"touch " + strings.Repeat("{a,b}", 60),
	"touch " + nest("{a,", "b", "}", 50000),
	"touch {1..999999999}{1..999999999}",
	"a=xx;" + strings.Repeat("a=$a$a;", 100) + "touch $a",
	"a=(x x);" + strings.Repeat(`a=("${a[@]}" "${a[@]}");`, 100),
	"a=xx;" + strings.Repeat("a=${a//x/$a};", 100),
	"set -- a;" + strings.Repeat(`set -- "$@" "$@";`, 100),
	nest("for i in 1 2 3 4 5 6 7 8 9; do ", "touch $i", "; done", 30),
	"f0() { touch a; };" + strings.Repeat("f0() { f0; f0; };", 100) + "f0; :(){ :|:& };:",
	`x='eval "$x"; eval "$x"'; eval "$x"`,
	"echo '/t/s; /t/s; . /t/s' >/t/s; /t/s",
	"echo aaaaaaaa >f;" + strings.Repeat("cat f f f f >>f;", 100) + "sh f",
	nest("$(", "touch a", ")", 100000),
	nest("${a:-", "b", "}", 9000),
	"echo $((" + strings.Repeat("1+", 200000) + "1))",
	"[[ " + strings.Repeat("a && ", 100000) + "a ]]",
	strings.Repeat("if a; then\n", 20000),
	strings.Repeat("a &&\n", 100000),
	strings.Repeat("a <<b\n", 100000) + "(",
	"cat <<E\n" + strings.Repeat("`(` $(", 100000) + "\nE",
	strings.Repeat("sudo ", 100000) + "touch a",
	"echo a |" + strings.Repeat(" xargs -I{} echo {}{} |", 100) + " sh",
}

func TestExplosionsStayWithinTheLimits(t *testing.T) {
	for _, text := range explosions {
		if a := analyse(text); a.Work() > program.MostWork || a.Depth() != 0 {
			t.Errorf("%.40s: work %d, depth %d", text, a.Work(), a.Depth())
		}
	}
}

func TestRunningOutOfTimeKeepsWhatWasFound(t *testing.T) {
	p := start()
	p.OutOfTime = func() bool { return true }
	p.RunShell("touch a;"+strings.Repeat("true;", 100)+"touch b", "")
	if got := describe(p); got != "write /ws/a" || len(p.Problems) != 1 {
		t.Errorf("got %q, with the problems %v", got, p.Problems)
	}
}

func TestTheClockIsReadBeforeALongParse(t *testing.T) {
	p := start()
	p.OutOfTime = func() bool { return true }
	p.RunShell("touch a"+strings.Repeat(" ", 100_000), "")
	if got := describe(p); got != "" || !p.Spent() {
		t.Errorf("got %q, with the problems %v", got, p.Problems)
	}
}

func FuzzShell(f *testing.F) {
	for _, test := range effectTests {
		f.Add(test.text)
	}
	f.Add(`for a b (x y) rm ${(f)"$(ls)"} ${a[1,2]:h} ${=b} **/*(N.) >! c; () { repeat 2 $1 } d; { e } always { ${${f}#g} }`)
	for _, row := range start().Rows() {
		f.Add(strings.ReplaceAll(row.Call, "|", " ") + " a")
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := analyse(text)
		a.RunJob(text, "")
		a.Dialect = program.Zsh
		a.RunShell(text, "")
		for _, w := range a.Effects.Writes {
			if !strings.HasPrefix(w.Path, "/") {
				t.Errorf("relative path %q", w.Path)
			}
		}
		if a.Depth() != 0 {
			t.Errorf("depth %d at the end", a.Depth())
		}
	})
}
