package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/test/kit"
)

func TestMain(m *testing.M) { os.Exit(kit.Main(m)) }

// enter gives this process a world's environment, and no other.
func enter(t *testing.T) *kit.World {
	w := kit.NewBare(t)
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "")
	}
	for _, pair := range w.Env {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return w
}

func builtin(name string, args ...string) Agent {
	return Agent{Spec: name, builtin: driverNamed(name), args: args}
}

// started is the agent's variables and command line, and the text of the policies that it names.
func started(w *kit.World, a Agent, task Task) string {
	task.Dir, task.Scratch = w.Workspace, w.Path("~/scratch")
	job, err := a.Job(task)
	kit.Check(w.T, err)
	all := strings.Join(append(job.Env, job.Argv...), " ")
	for _, arg := range job.Argv {
		if strings.HasSuffix(arg, ".toml") {
			all += "\n" + w.Read(arg)
		}
	}
	return all
}

func TestWhatEachAgentIsStartedWith(t *testing.T) {
	w := enter(t)
	for name, want := range map[string]struct{ shell, narrow, hook, reader string }{
		"claude": {
			"--allowedTools Bash ", "--allowedTools Bash(go test:*)", `"PostToolUseFailure"`, "--tools Read,Grep,Glob",
		},
		"codex":  {"-s workspace-write", "", "post_tool_use:0:0", "-s read-only --ignore-rules"},
		"gemini": {"allowCommandSubstitution", `commandPrefix = ["go test"]`, "GEMINI_CLI_HOME=", `decision = "deny"`},
		"copilot": {
			"--allow-tool shell ", "--allow-tool shell(go:*)", "--plugin-dir", "--available-tools view,grep,glob",
		},
		"qwen": {
			"--allowed-tools run_shell_command ", "run_shell_command(go test)",
			"DEFAULTS_PATH=", "--core-tools read_file",
		},
		"opencode": {"", `{"*":"deny","go test *":"allow"}`, "loopguard-run.js", "--agent loopguard-reader"},
	} {
		a := builtin(name, "--mine")
		writer := func(allow Allow) string {
			return started(w, a, Task{MayWrite: true, Access: a.Access(w.Workspace, w.Workspace, allow)})
		}
		only := func(phrase string, in string, others ...string) {
			t.Helper()
			kit.Contains(t, in, phrase)
			for _, other := range others {
				if phrase != "" {
					kit.Contains(t, other, "!"+phrase)
				}
			}
		}
		shell, narrow := writer(Allow{Verify: "go test"}), writer(Allow{Only: true, Verify: "go test"})
		reader := started(w, a, Task{})
		only(want.shell, shell, reader)
		only(want.narrow, narrow, shell, reader)
		only(want.reader, reader, shell, narrow)
		only(want.hook, narrow, reader)
		only("--mine", shell, reader)
		kit.Contains(t, shell, want.hook, "!dangerously", "!yolo", "!bypass", "!--allow-all", "!--auto ")
		if want.shell != "" && want.narrow != "" {
			kit.Contains(t, narrow, "!"+want.shell)
		}
	}
	kit.Contains(t, started(w, builtin("claude"), Task{Budget: 0.25}), "--max-budget-usd 0.25")
}

func TestNoShellWhereTheHookCannotBeShownToBeOn(t *testing.T) {
	for _, test := range []struct{ agent, file, content, variable, arg, why string }{
		{agent: "claude", variable: "LOOPGUARD_OFF=1", why: "LOOPGUARD_OFF"},
		{agent: "claude", variable: "PATH=/nowhere", why: "nor on PATH"},
		{agent: "claude", file: "~/bin/loopguard", content: "exit 0", why: "did not deny a sample"},
		{
			agent: "claude", file: "~/bin/loopguard", content: "echo Blocked, by an older one",
			why: "did not deny a sample",
		},
		{
			agent: "claude", file: "~/.claude/settings.json", content: `{"disableAllHooks":true}`,
			why: "~/.claude/settings.json",
		},
		{agent: "claude", arg: "--settings=mine.json", why: "[agents.claude]"},
		{
			agent: "gemini", file: ".gemini/settings.json", content: `{"hooksConfig":{"enabled":false,}} // x`,
			why: "hooksConfig",
		},
		{agent: "gemini", variable: "GEMINI_SANDBOX=docker", why: "GEMINI_SANDBOX"},
		{agent: "qwen", file: "~/.qwen/settings.json", content: `{"disableAllHooks":true}`, why: "disableAllHooks"},
		{
			agent: "qwen", file: "~/.qwen/settings.json", content: `{"tools":{"executionSandbox":{}}}`,
			why: "executionSandbox",
		},
		{agent: "opencode", arg: "--pure", why: "--pure"},
	} {
		t.Run(test.why, func(t *testing.T) {
			w := enter(t)
			if name, value, ok := strings.Cut(test.variable, "="); ok {
				t.Setenv(name, value)
			}
			if test.file == "~/bin/loopguard" {
				w.Program("loopguard", test.content)
			} else if test.file != "" {
				w.Write(test.file, test.content)
			}
			a := builtin(test.agent, test.arg)
			got := a.Access(w.Workspace, w.Workspace, Allow{Verify: "make test"})
			if got.Shell || got.Guarded || !slices.Equal(got.Commands, []string{"make test"}) {
				t.Errorf("got %+v", got)
			}
			kit.Contains(t, got.Why, test.why, "--allow all")
			if all := a.Access(w.Workspace, w.Workspace, Allow{All: true}); !all.Shell || all.Guarded || all.Why == "" {
				t.Errorf("with all: %+v", all)
			}
		})
	}
}

func TestCodexCannotBeNarrowed(t *testing.T) {
	w := enter(t)
	w.Write("~/.codex/config.toml", "[features]\nhooks = false")
	got := builtin("codex").Access(w.Workspace, w.Workspace, Allow{Verify: "make"})
	if !got.Shell || got.Guarded {
		t.Errorf("got %+v", got)
	}
	kit.Contains(t, got.Why, "cannot be narrowed", "~/.codex/config.toml", "!--allow")
}

func TestRulesForCommands(t *testing.T) {
	for _, test := range []struct{ agent, verify, chosen, want, caveat string }{
		{"claude", "true && make -v $X", "", "true|make -v", ""},
		{"claude", "CI=1 ./t.sh", "", "./t.sh|CI=1 ./t.sh", ""},
		{"claude", `A= B="x y" ./t.sh`, "", "./t.sh", ""},
		{"claude", "sh check.sh; python3 -m pytest", "", "sh check.sh|python3 -m pytest", ""},
		{"claude", `bash -ec 'go vet && sh -c "go test"'`, "", "go vet|go test", ""},
		{"claude", `sh -c "$X"`, "", "", "not sh -c"},
		{"claude", `/usr/bin/python3.12 -c 'import a'`, "", "", "not /usr/bin/python3.12 -c"},
		{"claude", `env A=1 timeout 5 "$T"`, "", "", "not env A=1 timeout 5"},
		{"claude", "make", "python3", "make|python3", ""},
		{"copilot", "CI=1 go test ./... && git diff --quiet", "", "go|git diff", ""},
		{"copilot", "sh check.sh", "node lint.js", "", "not sh or node"},
	} {
		got, caveat := allowedPrefixes(
			Allow{Verify: test.verify, Commands: []string{test.chosen}},
			driverNamed(test.agent).nameablePrefix,
		)
		if strings.Join(got, "|") != test.want || !strings.HasPrefix(caveat, test.caveat) ||
			(caveat == "") != (test.caveat == "") {
			t.Errorf("%s %s: %q, %q", test.agent, test.verify, got, caveat)
		}
	}
}

func guardedJob(w *kit.World, name string) (variable string, l *Listener) {
	a := builtin(name)
	task := Task{
		Dir:      w.Workspace,
		Scratch:  w.Path("~/scratch"),
		MayWrite: true,
		Access:   Access{Shell: true, Guarded: true},
	}
	job, err := a.Job(task)
	kit.Check(w.T, err)
	_, variable, _ = strings.Cut(strings.Join(job.Env, ""), "=")
	return variable, a.Listen(task, nil, nil)
}

func TestTheUsersVariablesAreMerged(t *testing.T) {
	w := enter(t)
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"plugin":["mine"], /* why */ "experimental":{"z":1,"a":2},"model":"m"}`)
	config, _ := guardedJob(w, "opencode")
	kit.Contains(t, config, `{"plugin":["mine","file:///`, `{"z":1,"a":2,"continue_loop_on_deny":true},"model":"m"`)

	const theirs = `{"hooks":{"PreToolUse":[{"matcher":"mine"}]},"permissions":{"deny":["x"]}}`
	t.Setenv("QWEN_CODE_SYSTEM_DEFAULTS_PATH", w.Write("~/defaults.json", theirs))
	file, _ := guardedJob(w, "qwen")
	merged := gjson.Parse(w.Read(file))
	if merged.Get("hooks.PreToolUse.#").Int() != 2 || merged.Get("permissions.deny.0").Str != "x" {
		t.Error(merged.Raw)
	}
	if w.Read("~/defaults.json") != theirs {
		t.Error("the user's file was changed")
	}

	t.Setenv("OPENCODE_CONFIG_CONTENT", "{")
	if _, err := builtin("opencode").Job(Task{}); err == nil {
		t.Error("a variable that cannot be merged was dropped")
	}
}

func TestGeminisHomeOnlyLinksToTheUsers(t *testing.T) {
	w := enter(t)
	files := []string{
		".gemini/gemini-credentials.json",
		".gemini/tmp/chat",
		".gemini/extensions/mine/x",
		".agents/skills/x",
	}
	for _, name := range files {
		w.Write("~/"+name, "theirs")
	}
	home, l := guardedJob(w, "gemini")
	for _, name := range files {
		if target, _ := filepath.EvalSymlinks(filepath.Join(home, name)); target != w.Path("~/"+name) {
			t.Errorf("%s leads to %q", name, target)
		}
	}
	l.Answer(0)
	if w.Exists(home) || w.Exists("~/.gemini/extensions/loopguard-run") {
		t.Error("something is left of the run")
	}
	for _, name := range files {
		kit.Contains(t, w.Read("~/"+name), "theirs")
	}
}

func TestAGoogleLoginNeedsAnInstalledHook(t *testing.T) {
	w := enter(t)
	w.Write("~/.gemini/oauth_creds.json", "{}")
	isGuarded := func(dir string) bool { return builtin("gemini").Access(w.Workspace, w.In(dir).Dir, Allow{}).Guarded }
	kit.Contains(t, builtin("gemini").Access(w.Workspace, w.Workspace, Allow{}).Why, "install --user --host gemini")
	w.Run("loopguard", "install", "--project", "--host", "gemini").Want(0)
	if !isGuarded(".") || isGuarded("src") {
		t.Error("a project's hook is on in its root, and only there")
	}
	w.Run("loopguard", "install", "--user", "--host", "gemini").Want(0)
	if !isGuarded("src") {
		t.Error("the user's hook is on everywhere")
	}
	if variable, _ := guardedJob(w, "gemini"); filepath.Base(variable) != "trace" {
		t.Errorf("it is given %s", variable)
	}
}

func TestAHookThatNeverRanIsNoticed(t *testing.T) {
	w := enter(t)
	for _, ran := range []bool{true, false} {
		_, l := guardedJob(w, "claude")
		if ran {
			kit.Check(t, host.TraceIn(l.stream.privateDir).Leave())
		}
		if l.MissedHook() {
			t.Error("it is missed before any call")
		}
		feed(l, w.Fixture("headless/claude/stream.jsonl"))
		l.Answer(0)
		if l.MissedHook() == ran {
			t.Errorf("it ran: %t, and is missed: %t", ran, l.MissedHook())
		}
	}
}

func TestEachAgentHasItsOwnFixes(t *testing.T) {
	for _, h := range slices.Clone(drivers) {
		kit.Contains(t, builtin(h.Name).Fix(Login), h.CLI, "!log in to")
		kit.Contains(t, builtin(h.Name).Fix(Account), "credit")
	}
	kit.Contains(t, builtin("gemini").Fix(Trust), "start gemini in this folder")
}

func TestAgentsInOrderOfPreference(t *testing.T) {
	if got := strings.Join(Names(), " "); got != "claude codex gemini copilot qwen opencode antigravity pi kilo droid cline hermes" {
		t.Error(got)
	}
}

func TestEachHostWithACommandLineIsAnAgent(t *testing.T) {
	for _, h := range host.All {
		if hasDriver := driverNamed(h.Name) != nil; hasDriver != host.IsAgent(h.Name) {
			t.Errorf("%s: has a driver: %v, but its CLI is %q", h.Name, hasDriver, h.CLI)
		}
	}
}
