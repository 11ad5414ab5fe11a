package shell

import (
	"errors"
	"strings"
	"testing"
)

// The commands here are text for the analyser. None is ever run.

func analyse(dir, text string) *Analyser {
	a := New(Env{
		Dir:       dir,
		Lookup:    func(name string) (string, bool) { return "/home/u", name == "HOME" },
		InProject: func(path string) bool { return strings.HasPrefix(path, dir+"/") },
	})
	a.Shell(text, "")
	return a
}

// effectTests start in /ws, which does not exist. Effects are joined by "; ".
var effectTests = []struct{ text, want string }{
	// Words.
	{`touch a\ b "c d" $'e\tf' ~/g '~'`, "write /ws/a b; write /ws/c d; write /ws/e\tf; write /home/u/g; write /ws/~"},
	{`touch {a,b}.{c,d{e,f}}`, "write /ws/a.c; write /ws/a.de; write /ws/a.df; write /ws/b.c; write /ws/b.de; write /ws/b.df"},
	{`f="a b"; touch $f "$f"`, "write /ws/a; write /ws/b; write /ws/a b"},
	{`IFS=:; f="/t/a b:c"; touch $f`, "write /t/a b; write /ws/c"},
	{`f=/t/x.tar.gz; touch ${f%.gz} ${f%%.*} ${f##*/} ${f/x/y}`, "write /t/x.tar; write /t/x; write /ws/x.tar.gz; write /t/y.tar.gz"},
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

	// Code that is handed on.
	{`echo 'touch a' | sh; sh -c 'touch "$1"' _ b; bash -n -c 'touch c'`, "write /ws/a; write /ws/b"},
	{"cat >/t/s <<'E'\n#!/usr/bin/env bash\ntouch $1\nE\n/t/s a", "write /t/s; write /ws/a"},
	{"echo \"open('a','w')\" >/t/s.py; python3 /t/s.py", "write /t/s.py; write /ws/a"},
	{`sh -c 'not (valid'; touch a`, "write /ws/a"},
	{`env -C /t A=1 nice -n 5 timeout 3 touch a`, "write /t/a"},
	{`run_loop --task 'touch a' --worker 'touch b' --verify make; run_loop say 'touch c'`, "write /ws/b; start a loop"},
	{`bash x/run_loop.sh -- touch a`, "write /ws/a; start a loop"},
	{`./install a b; scripts/reboot; command -v touch a`, ""},

	// Options.
	{`sed -n -e p -i.bak a; sed s/i/x/ b; sed -n '/x/w c' d`, "write /ws/a; write /ws/c"},
	{`tar czf /t/a.tgz src; tar xf a.tar -C /t; tar tf a.tar`, "write /t/a.tgz; write /t"},
	{`curl -sSo /dev/null u; curl -sO http://h/a; wget -qO- u; curl -o - u`, "write /ws/a"},
	{`chmod -x a; chmod -R 644 /t; cp a b /t/`, "write /ws/a; write /t and all below it; write /t/a; write /t/b"},
	{`git checkout -b x; git switch -c y; git reset HEAD a; git restore -S a; git add .; git commit -C HEAD`, ""},
	{`git -C /t checkout -b x origin/y; git checkout -- a`, "write /t; write /ws/a"},
	{`npm i -g x; npm run install; yarn test; cargo fmt -- --check; go mod tidy -diff`, ""},
	{`npx -y prettier@3 --write a; python -m black -l 99 b`, "write /ws/a; write /ws/b"},
	{"ed a <<E\n1p\nq\nE\nvim -es +wq b", "write /ws/b"},
	{"apply_patch <<'E'\n*** Update File: a\n*** Move to: /t/b\nE", "write /ws/a; write /t/b"},

	// Processes and services.
	{`kill -0 7; kill -s CONT 7; kill -l; kill %1 $! 0; pkill -0 x; pkill; pkill -f "$P"`, ""},
	{`kill -HUP 7; kill -9 -- -8; kill -9 -1`, "signal processes: pid [7]; signal processes: group [8]; signal every process"},
	{`pkill -9 -xf a`, "signal processes: command line matches /^(?:a)$/"},
	{`ps ax | grep 'a\|b' | grep -v c | cut -c1-5 | xargs kill`, "signal processes: ps row matches /a|b/, ps row does not match /c/"},
	{`pgrep a | grep -v $PPID | xargs kill; ps aux | awk '$3 > 50 {print $2}' | xargs kill; ps aux | sort -k3 | head -1 | xargs kill`, ""},
	{`kill $(ps -o ppid= -p $$)`, "signal processes: the shell's parent"},
	{`systemctl -H far stop a; systemctl disable b; shutdown -c; ssh far reboot`, ""},
	{`echo '0 * * * * pm2 restart all' | crontab`, "stop or restart pm2 *, later"},
	{`systemd-run --on-active 5 systemctl --user restart a`, "stop or restart systemd --user a, later"},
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
	strings.Repeat("sudo ", 100000) + "touch a",
	"echo a |" + strings.Repeat(" xargs -I{} echo {}{} |", 100) + " sh",
}

func TestExplosionsStayWithinTheLimits(t *testing.T) {
	for _, text := range explosions {
		if a := analyse("/ws", text); a.work > maxWork+17*maxText || a.depth != 0 {
			t.Errorf("%.40s: work %d, depth %d", text, a.work, a.depth)
		}
	}
}

func TestLimits(t *testing.T) {
	pad := func(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }
	word := func(size int) string { return "a=" + strings.Repeat("x", size/2) + "; touch $a$a" }
	for name, test := range map[string]struct {
		text    string
		writes  bool
		problem error
	}{
		"longest text":  {pad("touch a", maxText), true, nil},
		"longer text":   {pad("touch a", maxText+1), false, errTooLong},
		"deepest":       {nest("( ", "touch a", " )", maxDepth), true, nil},
		"deeper":        {"touch b;" + nest("( ", "touch a", " )", maxDepth+1), false, errTooDeep},
		"long pipeline": {strings.Repeat("cat | ", 5000) + "tee a", true, nil},
		"long list":     {strings.Repeat("x && ", 5000) + "touch a", true, nil},
		"longest word":  {word(maxWord), true, nil},
		"longer word":   {word(maxWord + 2), false, nil},
		"long argument": {"sh -c '" + pad("touch a", 2*maxWord) + "'", true, nil},
	} {
		a := analyse("/ws", test.text)
		if problem := errors.Join(a.Problems...); (len(a.Effects.Writes) > 0) != test.writes || !errors.Is(problem, test.problem) {
			t.Errorf("%s: %d writes, problem %v", name, len(a.Effects.Writes), problem)
		}
	}
}

func FuzzShell(f *testing.F) {
	for _, test := range effectTests {
		f.Add(test.text)
	}
	for _, table := range New(Env{}).tables {
		for _, row := range table {
			f.Add(first(strings.Fields(row.name)) + " " + strings.ReplaceAll(row.verbs, "|", " ") + " " + first(strings.Fields(row.when)) + " a")
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := analyse("/ws", text)
		a.Job(text, "")
		for _, w := range a.Effects.Writes {
			if !strings.HasPrefix(w.Path, "/") {
				t.Errorf("relative path %q", w.Path)
			}
		}
		if a.depth != 0 {
			t.Errorf("depth %d at the end", a.depth)
		}
	})
}
