package e2e

import (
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
		spelled("loopguard status --json", 0, `"workspace":`),
		spelled("loopguard status -json", 2, "unknown shorthand flag"),
		spelled("loopguard status stray", 2, "accepts at most 0"),
		spelled("loopguard status --jsno", 2, "unknown flag: --jsno", "usage: loopguard status", "loopguard help status"),

		spelled("loopguard log", 0, "origin main", "origin master"),
		spelled("loopguard log -n 1", 0, "!origin main", "origin master"),
		spelled("loopguard log --count 1 --json", 0, "!origin main", `[{"`),
		spelled("loopguard log -n", 2, "needs an argument"),
		spelled("loopguard log -n few", 2, "invalid argument"),

		spelled("loopguard restarts record --name bot --max=2 --window 1h", 0, "bot: closed"),
		spelled("loopguard restarts --name bot --json record --max 2", 4, `"open":true`),
		spelled("loopguard restarts status --name bot --max 0", 0, "bot: closed, 2"),
		spelled("loopguard restarts status --name bot --window 1ns", 0, "bot: closed, 0"),
		spelled("loopguard restarts status --name -json", 0, "-json: closed"),
		spelled("loopguard restarts status --name=a=b", 0, "a=b: closed"),
		spelled("loopguard restarts status --max -1", 2, "0 or more"),
		spelled("loopguard restarts status --window 0s", 2, "a duration such as"),
		spelled("loopguard restarts", 2, "say record, status or clear"),
		spelled("loopguard restarts status clear", 2, "accepts at most 1"),

		spelled("loopguard explain ls -la", 0, "verdict    pass"),
		spelled("loopguard explain ls --json --help", 0, "verdict    pass"),
		spelled("loopguard explain --json ls -la", 0, `"verdict":"pass"`),
		spelled("loopguard explain 'touch a' --in-loop --json", 0, `"verdict":"deny"`),
		spelled("loopguard explain --in-loop -- touch -a b", 0, "verdict    deny"),
		spelled("loopguard explain --json", 2, "no command to explain"),
		spelled("loopguard check-job --prompt 'hermes gateway restart'", 1, "Blocked"),

		spelled("loopguard install --host claude,codex --host=gemini --dry-run", 0, "Claude", "Codex", "Gemini", "would"),
		spelled("loopguard approve x --session --always", 2, "not both"),
		spelled("loopguard revoke", 2, "usage: loopguard revoke KEY..."),
		spelled("loopguard pause -5m", 2),

		spelled("loopguard -h", 0, "Available Commands", "check-job"),
		spelled("loopguard help install", 0, "loopguard install", "--dry-run"),
		spelled("loopguard help frobnicate", 2, "unknown command"),
		spelled("loopguard help hook", 0, "--host"),
		spelled("loopguard deny --help", 0, "loopguard deny [ID]"),
		spelled("loopguard --version", 0, "loopguard ", "(go"),
		spelled("loopguard version --json", 0, `"commit":`),
		spelled("loopguard completion", 2, "name a shell"),
		spelled("loopguard completion ksh", 2, `unknown command "ksh"`),
		spelled("loopguard stat", 2, "unknown command"),

		spelled("loopguard <~/danger.json", 0, "permissionDecision"),
		spelled("loopguard --host=claude <~/danger.json", 0, "permissionDecision"),
		spelled("loopguard hook --from-a-later-version 1 -x --help --host <~/danger.json", 0, "permissionDecision"),
		spelled("echo garbage | loopguard hook --bad", 0, "not fully checked"),
	})
}

func TestSpellingsOfRunLoop(t *testing.T) {
	w := world(t)
	w.Program("work", "cat >~/prompt; echo more >>file")
	const failing = " --worker work --verify=false "
	checkSpellings(t, w, []spelling{
		spelled("run_loop", 2, "there is no task"),
		spelled("run_loop --verify none --task=a=b --worker=work --json", 0, `"task":"a=b"`),
		spelled("run_loop --verify none --task -json --worker work", 0, "done: run", "!{"),
		spelled("run_loop list --json", 0, `"task":"-json"`),
		spelled("run_loop --verify none --json --task -- --worker work", 0, `"task":"--"`),
		spelled("run_loop --verify none --json --task status --worker work", 0, `"task":"status"`),
		spelled("echo piped | run_loop --verify none --task-file - --worker work --json", 0, `"task":"piped"`),
		spelled("run_loop fix the bug", 2, "unknown command", "after --task"),

		spelled("run_loop --task t"+failing+"--max-rounds 1 --json >~/run", 1),
		spelled("run_loop say -anything --json", 0, "Noted"),
		spelled("run_loop say -h", 0, "Noted"),
		spelled("run_loop say -- --help me", 0, "Noted"),
		spelled("run_loop say --help", 0, "run_loop say [ID] TEXT..."),
		spelled("run_loop say", 2, "nothing to say"),
		spelled(`run_loop --resume "$(cut -d'"' -f4 ~/run)" --max-rounds=2 --json`, 1, `"rounds":2`),
		spelled("cat ~/prompt", 0, "-anything --json", "--help me", "!-- --help"),
		spelled(`run_loop --max-rounds 3 --resume "$(cut -d'"' -f4 ~/run)" --json`, 1, `"rounds":3`),
		spelled("run_loop --resume --max-rounds 4 --json", 1, `"rounds":4`),
		spelled("run_loop --resume absent", 2, "run_loop list"),
		spelled(`run_loop diff "$(cut -d'"' -f4 ~/run)" --round 2 --json`, 0, `"lines_added":1`),
		spelled("run_loop diff --round 0", 2, "count from 1"),
		spelled("run_loop undo --json", 2, "unknown flag: --json"),
		spelled("run_loop wait --timeout 1s", 1, "failed"),

		spelled("run_loop --task t --max-rounds 0", 2, "at least 1"),
		spelled("run_loop --task t --max-rounds few", 2, "invalid argument"),
		spelled("run_loop --task t --max-cost 0", 2, "more than 0"),
		spelled("run_loop --task t --max-cost NaN", 2, "more than 0"),
		spelled("run_loop --worker work --task", 2, "needs an argument"),

		spelled("run_loop -- sh -c 'echo \"[$0]\"; exit 7' --help", 7, "[--help]"),
		spelled("run_loop --", 2, "no command to run"),
		spelled("run_loop help", 0, "--max-cost USD", "opencode", "-- COMMAND..."),
		spelled("run_loop --task t -h", 0, "run_loop --task TEXT"),
		spelled("run_loop help frobnicate", 2, "unknown command"),
		spelled("run_loop help wait", 0, "run_loop wait [ID]", "--timeout DURATION"),
		spelled("run_loop --version", 0, "(go"),
	})
}

func TestATaskIsUTF8OrUTF16WithABOM(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ file, refusal string }{
		"UTF-8":                {"- café €", ""},
		"UTF-8 with a BOM":     {"\xef\xbb\xbf- café €", ""},
		"UTF-16":               {"\xff\xfe-\x00 \x00c\x00a\x00f\x00\xe9\x00 \x00\xac\x20", ""},
		"Windows-1252":         {"- caf\xe9 \x80", "neither UTF-8 nor UTF-16"},
		"UTF-16 without a BOM": {"-\x00 \x00a\x00", "NUL byte"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			file := w.Write("~/task", test.file)
			if test.refusal == "" {
				w.Run("run_loop", "--verify", "none", "--task-file", file, "--worker", "cat >prompt").Want(0)
				kit.Contains(t, w.Read("prompt"), "\n- café €")
				return
			}
			for _, flag := range []string{"--task-file", "--tasks"} {
				w.Run("run_loop", flag, file, "--worker", "cat >prompt").Want(2, test.refusal, "fix: save it as")
			}
		})
	}
}
