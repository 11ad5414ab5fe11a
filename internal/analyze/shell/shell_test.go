package shell

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"loopguard/internal/analyze/program"
	"loopguard/test/fake"
)

// The commands here are text for the analyser. None is ever run.

func analyse(dir, text string) program.Process { return analyseFor("", dir, text) }

func analyseFor(shell, dir, text string) program.Process {
	p := program.Start(fake.World(fake.Disk{dir + "/in.txt": "a", dir + "/sub/in.txt": "a"}, New()), dir)
	p.Dialect = program.DialectOf(shell)
	p.RunShell(text, "")
	return p
}

// effectTests start in /ws. Effects are joined by "; ".
var effectTests = []struct{ text, want string }{
	// Words.
	{`touch a\ b "c d" $'e\tf' ~/g '~'`, "write /ws/a b; write /ws/c d; write /ws/e\tf; write /home/u/g; write /ws/~"},
	{`touch {a,b}.{c,d{e,f}}`,
		"write /ws/a.c; write /ws/a.de; write /ws/a.df; write /ws/b.c; write /ws/b.de; write /ws/b.df"},
	{`f="a b"; touch $f "$f"`, "write /ws/a; write /ws/b; write /ws/a b"},
	{`IFS=:; f="/t/a b:c"; touch $f`, "write /t/a b; write /ws/c"},
	{`f=/t/x.tar.gz; touch ${f%.gz} ${f%%.*} ${f##*/} ${f/x/y}`,
		"write /t/x.tar; write /t/x; write /ws/x.tar.gz; write /t/y.tar.gz"},
	{`l=(a b); l+=(c); touch "${l[@]}" /t/${l[1]}`, "write /ws/a; write /ws/b; write /ws/c; write /t/b"},
	{`touch "$UNSET" "$UNSET/x" "$(some tool)" /t/$UNSET`, "write /t/…"},
	{`touch "${OUT:-/t}/a" "$(dirname /t/b/c)/$(basename x/d.txt .txt)"`, "write /t/a; write /t/b/d"},
	{`echo $(( $(touch a) + 1 )); [[ -n $(touch b) ]]; cat <(touch c)`, "write /ws/a; write /ws/b; write /ws/c"},
	{"cat <<E\n$(touch a)\nE\ncat <<'E'\n$(touch b)\nE", "write /ws/a"},

	// Flow.
	{`(cd /t; touch a); touch b; cd /t | true; touch c`, "write /t/a; write /ws/b; write /ws/c"},
	{`cd /t || exit 1; touch a`, "write /t/a"},
	{`cd "$X" && touch a /t/b`, "write /t/b"},
	{`[ -d /t ] && cd /t && touch a; touch b`, "write /t/a"},
	{`if x; then f=/t/a; else f=b; fi; touch $f`, ""},
	{`if x; then f=a; else exit; fi; touch $f`, "write /ws/a"},
	{`false && touch a; true || touch b; if [ a = b ]; then touch c; fi; exit; touch d`, ""},
	{`x && exit; x || return; touch a`, "write /ws/a"},
	{`f() { touch "$1"; }; g() { touch never; }; f a; f /t/b`, "write /ws/a; write /t/b"},
	{`d=a; f() { local d=/t; }; f; touch $d`, "write /ws/a"},
	{`touch() { :; }; touch a`, ""},
	{`m() { case $1 in a|b) touch ab;; c*) touch c;; *) touch other;; esac; }; m cat`, "write /ws/c"},
	{`for f in *.go /t/a; do touch "$f.x"; done`, "write /ws/….go.x; write /t/a.x"},
	{`printf '%s\n' a b | while read -r f; do touch $f; done`, "write /ws/a; write /ws/b"},
	{`f=a; f=/t/b true; touch $f`, "write /ws/a"},
	{`trap 'touch a' EXIT`, "write /ws/a"},

	// Builtins.
	{`pushd /t; touch a; pushd b; popd; touch c; popd; touch d`, "write /t/a; write /t/c; write /ws/d"},
	{`cd; touch a; cd -P /t; cd -; touch b; cd --help; touch c`, "write /home/u/a; write /home/u/b; write /home/u/c"},
	{`for i in a b c; do test $i = a && continue; touch $i; break; done`, "write /ws/b"},
	{`f() { return; touch a; }; f; touch b`, "write /ws/b"},
	{`a=1 b=2; unset a; unset -f b; touch ${a:-x} $b`, "write /ws/x; write /ws/2"},
	{`read -r -p ok a b <<<'1 2 3'; touch $a "$b"; read -a a <<<4; touch $a`, "write /ws/1; write /ws/2 3"},
	{`mapfile -t -n 2 l <<<a; touch "${l[@]}"`, "write /ws/a"},
	{`a=1 b=2; getopts x a; printf -v b x; touch $a $b`, ""},
	{`command cd /t; builtin cd u; touch a; "$(command -v touch)" b`, "write /t/u/a; write /t/u/b"},
	{`echo 'cd $1; return; cd /no' >/t/s; source /t/s /u; touch a`, "write /t/s; write /u/a"},
	{`trap -p 'touch a'; trap 'cd /t' EXIT; touch b`, "write /ws/b"},

	// zsh, where the shell is not known. What it does with no glob is compared with a real one.
	{`rm src/*.orig(N); touch a`, "remove /ws/src/*.orig; write /ws/a"},
	{`rm -r *(N) /t/*(D)`, "remove /ws/* and all below it; remove /t/* and all below it"},
	{`rm -r *(.om[1]) /t/*.(a|b)`, "remove /ws/… and all below it; remove /t/….… and all below it"},
	{`for f in src/*.py(N); do rm "$f"; done`, "remove /ws/src/….py"},
	{`echo x >! /t/a`, "write /t/a"},
	{`zsh -c 'rm src/**/*.go'; bash -c 'rm *.py(N)'`, "remove /ws/src/….go"},

	// Code that is handed on.
	{`echo 'touch a' | sh; sh -c 'touch "$1"' _ b; bash -n -c 'touch c'`, "write /ws/a; write /ws/b"},
	{"cat >/t/s <<'E'\n#!/usr/bin/env bash\ntouch $1\nE\n/t/s a", "write /t/s; write /ws/a"},
	{"echo \"open('a','w')\" >/t/s.py; python3 /t/s.py", "write /t/s.py; write /ws/a"},
	{`sh -c 'not (valid'; touch a`, "write /ws/a"},
	{`env -C /t A=1 nice -n 5 timeout 3 touch a`, "write /t/a"},
	{`run_loop --task 'touch a' --worker 'touch b' --verify make; run_loop say 'touch c'`, "write /ws/b; start a loop"},
	{`bash x/run_loop.sh -- touch a`, "write /ws/a; start a loop"},
	{`./install a b; scripts/reboot; command -v touch a`, ""},
}

func TestEffects(t *testing.T) {
	for _, test := range effectTests {
		if got := strings.Join(analyse("/ws", test.text).Effects.Describe(), "; "); got != test.want {
			t.Errorf("%s\n got: %s\nwant: %s", test.text, got, test.want)
		}
	}
}

func nest(open, inner, end string, levels int) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(end, levels)
}

func TestLimits(t *testing.T) {
	pad := func(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }
	word := func(size int) string { return "a=" + strings.Repeat("x", size/2) + "; touch $a$a" }
	for name, test := range map[string]struct {
		text    string
		writes  bool
		problem string
	}{
		"longest text":  {pad("touch a", program.MaxText), true, ""},
		"longer text":   {pad("touch a", program.MaxText+1), false, errTooLong.Error()},
		"deepest":       {nest("( ", "touch a", " )", program.MaxDepth), true, ""},
		"deeper":        {"touch b;" + nest("( ", "touch a", " )", program.MaxDepth+1), false, "nested deeper"},
		"long pipeline": {strings.Repeat("cat | ", 5000) + "tee a", true, ""},
		"long list":     {strings.Repeat("x && ", 5000) + "touch a", true, ""},
		"longest word":  {word(maxWord), true, ""},
		"longer word":   {word(maxWord + 2), false, ""},
		"long argument": {"sh -c '" + pad("touch a", 2*maxWord) + "'", true, ""},
	} {
		a := analyse("/ws", test.text)
		problem := fmt.Sprint(errors.Join(a.Problems...))
		if (len(a.Effects.Writes) > 0) != test.writes || !strings.Contains(problem, cmp.Or(test.problem, "<nil>")) {
			t.Errorf("%s: %d writes, problem %v", name, len(a.Effects.Writes), problem)
		}
	}
}
