package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// A spelling is a command line for sh, its exit status, and phrases of its output.
type spelling struct {
	line    string
	exit    int
	phrases []string
}

func spelled(line string, exit int, phrases ...string) spelling { return spelling{line, exit, phrases} }

// checkSpellings runs the lines in order, since some look at what earlier ones did.
func checkSpellings(t *testing.T, w *kit.World, spellings []spelling) {
	for _, s := range spellings {
		r := w.Run("sh", "-c", s.line)
		t.Run(s.line, func(t *testing.T) {
			if r.Exit != s.exit {
				t.Errorf("exit %d, want %d\n%s", r.Exit, s.exit, r.Stdout+r.Stderr)
			}
			kit.Contains(t, r.Stdout+r.Stderr, s.phrases...)
		})
	}
}

func TestSpellingsOfLoopguard(t *testing.T) {
	w := world(t)
	w.Hook(kit.Bash("git push --force origin main"))
	w.Hook(kit.Bash("git push --force origin master"))
	w.Write("~/danger.json", w.Fill(kit.Bash("git push --force origin trunk main")))
	checkSpellings(t, w, []spelling{
		spelled("loopguard status -json", 0, `"workspace":`),
		spelled("loopguard status --json=true", 0, `"workspace":`),
		spelled("loopguard status --json=false", 0, "workspace  ", "!{"),
		spelled("loopguard status --json -json=0", 0, "!{"),
		spelled("loopguard status --json=maybe", 2, "true or false"),
		spelled("loopguard status --", 0, "workspace  "),
		spelled("loopguard status -- --json", 2, `unexpected argument "--json"`),
		spelled("loopguard status -jsno", 2, "unknown flag --jsno", "usage: loopguard status [--json]"),
		spelled("loopguard status ---json", 2),
		spelled("loopguard status -", 2, "unexpected argument"),

		spelled("loopguard log", 0, "origin main", "origin master"),
		spelled("loopguard log -n 1", 0, "!origin main", "origin master"),
		spelled("loopguard log --n 1", 0, "!origin main", "origin master"),
		spelled("loopguard log -n=1", 0, "!origin main", "origin master"),
		spelled("loopguard log --n=1 -json", 0, "!origin main", `[{"`),
		spelled("loopguard log -n", 2, "needs an argument"),
		spelled("loopguard log -n few", 2, "it needs a number"),

		spelled("loopguard restarts record -name bot -max=2 --window 1h", 0, "bot: closed"),
		spelled("loopguard restarts --name bot -json record --max 2", 4, `"open":true`),
		spelled("loopguard restarts status --name bot --max 0", 0, "bot: closed, 2"),
		spelled("loopguard restarts status --name bot --window 1ns", 0, "bot: closed, 0"),
		spelled("loopguard restarts status --name -json", 0, "-json: closed"),
		spelled("loopguard restarts status --name=a=b", 0, "a=b: closed"),
		spelled("loopguard restarts status --max -1", 2, "0 or more"),
		spelled("loopguard restarts status --window 0s", 2, "a duration such as"),
		spelled("loopguard restarts", 2, "say record, status or clear"),
		spelled("loopguard restarts status clear", 2, `unexpected argument "clear"`),

		spelled("loopguard explain ls -la", 0, "verdict    pass"),
		spelled("loopguard explain ls --json --help", 0, "verdict    pass"),
		spelled("loopguard explain -json ls -la", 0, `"verdict":"pass"`),
		spelled("loopguard explain 'touch a' -in-loop --json", 0, `"verdict":"deny"`),
		spelled("loopguard explain --in-loop -- touch -a b", 0, "verdict    deny"),
		spelled("loopguard explain --json", 2, "no command to explain"),
		spelled("loopguard check-job -prompt 'hermes gateway restart'", 1, "Blocked"),

		spelled("loopguard install -host claude,codex --host=gemini -dry-run", 0, "Claude", "Codex", "Gemini", "would"),
		spelled("loopguard approve x -session -always", 2, "not both"),
		spelled("loopguard revoke", 2, "usage: loopguard revoke KEY..."),
		spelled("loopguard pause -5m", 2),

		spelled("loopguard -h", 0, "usage: loopguard COMMAND", "log [--json]"),
		spelled("loopguard -help", 0, "usage: loopguard COMMAND"),
		spelled("loopguard help install", 0, "usage: loopguard install", "--dry-run"),
		spelled("loopguard help hook", 0, "--host"),
		spelled("loopguard help frobnicate", 2, "unknown command"),
		spelled("loopguard help me -please", 0, "usage: loopguard COMMAND"),
		spelled("loopguard deny --h", 0, "usage: loopguard deny"),
		spelled("loopguard deny -help --anything", 0, "usage: loopguard deny"),
		spelled("loopguard --version", 0, "loopguard ", "(go"),
		spelled("loopguard --version -json", 0, `"commit":`),
		spelled("loopguard completion", 2, "name a shell"),
		spelled("loopguard completion ksh", 2, "name a shell"),
		spelled("loopguard stat", 2, "unknown command"),
		spelled("loopguard ''", 2, "unknown command"),

		spelled("loopguard <~/danger.json", 0, "permissionDecision"),
		spelled("loopguard --host=claude <~/danger.json", 0, "permissionDecision"),
		spelled("loopguard hook --from-a-later-version 1 -x --help --host <~/danger.json", 0, "permissionDecision"),
		spelled("echo garbage | loopguard hook --bad", 0, "not fully checked"),
	})
}

func TestSpellingsOfRunLoop(t *testing.T) {
	w := world(t)
	w.Program("work", "cat >~/prompt; echo more >>file")
	const failing = " -worker work --verify=false "
	checkSpellings(t, w, []spelling{
		spelled("run_loop", 2, "there is no task"),
		spelled("run_loop -task=a=b -worker=work -json", 0, `"task":"a=b"`),
		spelled("run_loop --task -json --worker work", 0, "done: run", "!{"),
		spelled("run_loop list --json", 0, `"task":"-json"`),
		spelled("run_loop --json --task -- --worker work", 0, `"task":"--"`),
		spelled("run_loop --json --task status --worker work", 0, `"task":"status"`),
		spelled("echo piped | run_loop -task-file - -worker work -json", 0, `"task":"piped"`),
		spelled("run_loop --json stop", 2, `unexpected argument "stop"`),
		spelled("run_loop fix the bug", 2, "unknown command", "after --task"),

		spelled("run_loop -task t"+failing+"-max-loop 1 -json >~/run", 1),
		spelled("run_loop say -anything --json", 0, "Noted"),
		spelled("run_loop say -h", 0, "Noted"),
		spelled("run_loop say -- --help me", 0, "Noted"),
		spelled("run_loop say --help", 0, "usage: run_loop say"),
		spelled("run_loop say", 2, "nothing to say"),
		spelled(`run_loop --resume "$(cut -d'"' -f4 ~/run)" --max-loop=2 -json`, 1, `"rounds":2`),
		spelled("cat ~/prompt", 0, "-anything --json", "--help me", "!-- --help"),
		spelled(`run_loop -max-loop 9 -max-rounds 3 -resume="$(cut -d'"' -f4 ~/run)" -json`, 1, `"rounds":3`),
		spelled("run_loop -resume --max-rounds 9 --max-loop 4 -json", 1, `"rounds":4`),
		spelled("run_loop --resume=absent", 2, "run_loop list"),
		spelled("run_loop --resume list", 2, "shows the ids"),
		spelled(`run_loop diff "$(cut -d'"' -f4 ~/run)" -round 2 -json`, 0, `"lines_added":1`),
		spelled("run_loop diff --round 0", 2, "count from 1"),
		spelled("run_loop undo --json", 2, "unknown flag --json"),
		spelled("run_loop wait -timeout 1s", 1, "failed"),

		spelled("run_loop -task t -plan-talk 2", 2, "there is no --plan-talk", "use --plan"),
		spelled("run_loop --target-agent=x", 2, "use --worker"),
		spelled("run_loop --task t --max-loop 0", 2, "at least 1"),
		spelled("run_loop --task t --max-loop few", 2, "it needs a number"),
		spelled("run_loop --task t --max-cost 0", 2, "more than 0"),
		spelled("run_loop --task t --max-cost NaN", 2, "more than 0"),
		spelled("run_loop --worker work --task", 2, "needs an argument"),

		spelled("run_loop -- sh -c 'echo \"[$0]\"; exit 7' --help", 7, "[--help]"),
		spelled("run_loop --", 2, "no command to run"),
		spelled("run_loop help", 0, "--max-cost USD", "opencode", "-- COMMAND...", "!max-loop", "!plan-talk"),
		spelled("run_loop --task t -h", 0, "usage: run_loop --task"),
		spelled("run_loop help wait", 0, "usage: run_loop wait", "--timeout DURATION"),
		spelled("run_loop --version", 0, "loopguard "),
	})
}

func TestATaskThatIsNotUTF8IsReadWithAWarning(t *testing.T) {
	for name, test := range map[string]struct {
		file  string
		warns bool
	}{
		"Windows-1252": {"caf\xe9 \x80", true},
		"UTF-8":        {"café €", false},
		"UTF-16":       {"\xff\xfec\x00a\x00f\x00\xe9\x00 \x00\xac\x20", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			r := w.Run("run_loop", "--task-file", w.Write("~/task", test.file), "--worker", "cat >prompt").Want(0)
			kit.Contains(t, w.Read("prompt"), "café €")
			warned := strings.Contains(r.Stderr, "Windows-1252") && strings.Contains(r.Stderr, "save it as UTF-8")
			if warned != test.warns {
				t.Errorf("stderr: %q", r.Stderr)
			}
		})
	}
}
