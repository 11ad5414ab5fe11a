package e2e

import (
	"cmp"
	"testing"

	"loopguard/test/kit"
)

// standInAgent puts a program on PATH that notes its arguments, works when it is the worker, and then runs script.
func standInAgent(w *kit.World, name, script string) {
	w.Program(name, `printf '%s\n' "$@" >~/`+name+`-$LOOPGUARD_ROLE; cat >/dev/null
[ $LOOPGUARD_ROLE != worker ] || [ -e ~/idle ] || `+changes+"\n"+script)
}

const approves = `echo '{"type":"result","result":"VERDICT: APPROVE","total_cost_usd":0.75,"usage":{"input_tokens":7,"output_tokens":3}}'`

func TestDefaultAgents(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", approves)
	standInAgent(w, "codex", `echo '{"type":"item.completed","item":{"type":"agent_message","text":"VERDICT: APPROVE"}}'`)
	w.Config("[agents.claude]\nargs = ['--mine']\n[agents.local]\ncommand = 'echo local >by-local; echo'")
	w.Run("run_loop", "--task", "t", "--verify", "true && make -v $X", "--allow", "verify").Want(0, "worker    claude", "reviewer  claude", "$1.50, 20 tokens")
	kit.Contains(t, w.Read("~/claude-worker"), "acceptEdits", "Bash(true:*)", "Bash(make -v:*)", "--mine", "!dangerously")
	kit.Contains(t, w.Read("~/claude-reviewer"), "Read,Grep,Glob", "!--mine", "!acceptEdits")

	w.With("CODEX_THREAD_ID=1").Run("run_loop", "--task", "t", "--reviewer", "codex:big").Want(0, "worker    codex")
	kit.Contains(t, w.Read("~/codex-reviewer"), "--model\nbig\n", "read-only")

	w.Write(".loopguard.toml", "[loop]\nworker = 'local'\nreviewer = 'touch ~/ran'")
	w.Run("run_loop", "--task", "t").Want(2, "not a command")
	w.Write(".loopguard.toml", "[loop]\nworker = 'local'")
	w.Run("run_loop", "--task", "t", "--verify", "true").Want(0, "by-local", "reviewer  none")
}

func TestMaxCost(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", approves)
	got := resultOf(w, task(w, "claude", "--verify", "false", "--max-cost", "1", "--json").Want(1, "--max-cost is $1"))
	if got.Rounds != 2 || got.Cost != 1.5 || got.Tokens != 20 {
		t.Errorf("got %+v", got)
	}
}

func TestAUsageLimitCostsNoRound(t *testing.T) {
	w := world(t)
	const limit = `echo '{"type":"result","is_error":true,"result":"Claude AI usage limit reached"}'; exit 1`
	standInAgent(w, "claude", "[ -e ~/waited ] || { touch ~/waited; "+limit+"; }; "+approves)
	task(w, "claude", "--max-rounds", "1").Want(0, "usage limit; trying again")
	standInAgent(w, "claude", limit)
	task(w, "claude", "--max-time", "1s").Want(1, "ran out, waiting out a usage limit")
	standInAgent(w, "claude", `echo '{"type":"result","result":"I added a usage limit reached page."}'`)
	task(w, "claude", "--reviewer", "none").Want(0, "!trying again")
}

func TestTheReportNamesDeniedCalls(t *testing.T) {
	w := world(t)
	w.Write("~/idle", "")
	standInAgent(w, "claude", `echo '{"type":"result","permission_denials":[{"tool_name":"Bash","tool_input":{"command":"npm ci"}}]}'`)
	task(w, "claude").Want(1, "its calls were denied: Bash npm ci", "[agents.NAME]")
}

// With them, a host takes itself for a part of the orchestrator's session, and its hooks look in the wrong project.
func TestAgentsDoNotInheritTheOrchestratorsSession(t *testing.T) {
	w := world(t)
	for agent, variable := range map[string]string{
		"claude": "CLAUDECODE", "codex": "CODEX_THREAD_ID", "gemini": "GEMINI_CLI",
		"copilot": "COPILOT_CLI", "qwen": "QWEN_CODE", "opencode": "OPENCODE",
	} {
		standInAgent(w, agent, "env >~/env")
		task(w.With(variable+"=1", "CLAUDE_PROJECT_DIR=/elsewhere", "KEPT=1"), agent, "--reviewer", "none").Want(0)
		kit.Contains(t, w.Read("~/env"), "KEPT=1", "!"+variable+"=", "!CLAUDE_PROJECT_DIR")
	}
}

func TestWhatAWorkerMayRun(t *testing.T) {
	t.Parallel()
	const shell, limited = "--allowedTools\nBash\n", "!--allowedTools\nBash\n"
	for name, test := range map[string]struct {
		user, project, env string
		flags              []string
		header, given      string
	}{
		"by default":          {header: "any command; guarded by loopguard", given: shell},
		"a flag":              {flags: []string{"--allow", "go vet"}, header: "only true, go vet; guarded", given: "Bash(go vet:*)"},
		"the user's file":     {user: "allow = 'verify'", header: "only true; guarded", given: limited},
		"a project narrows":   {project: "allow = ['go vet']", header: "only true, go vet;", given: limited},
		"and cannot widen":    {user: "allow = ['ls']", project: "allow = ['curl', 'ls']", header: "only true, ls;", given: "!curl"},
		"not even to all":     {user: "allow = 'verify'", project: "allow = 'all'", header: "may only narrow", given: limited},
		"a flag outranks it":  {project: "allow = 'verify'", flags: []string{"--allow", "all"}, header: "any command", given: shell},
		"with the hook off":   {env: "LOOPGUARD_OFF=1", header: "only true; not guarded", given: limited},
		"nor then a project":  {env: "LOOPGUARD_OFF=1", project: "allow = ['curl']", header: "only true; not", given: "!curl"},
		"unguarded by choice": {env: "LOOPGUARD_OFF=1", flags: []string{"--allow", "all"}, header: "any command; not guarded", given: shell},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			standInAgent(w, "claude", approves)
			w.Config("[loop]\n" + test.user)
			w.Write(".loopguard.toml", "[loop]\n"+test.project)
			task(w.With(cmp.Or(test.env, "X=1")), "claude", append(test.flags, "--verify", "true")...).Want(0, test.header)
			kit.Contains(t, w.Read("~/claude-worker"), test.given)
		})
	}
}

func TestAWorkerThatRanUnhookedLosesTheShell(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", calls("1", "ls")+returns("1", false, "ok")+approves)
	task(w, "claude", "--verify", "grep -q 2 work").Want(0, "warning", "the worker was not guarded")
	kit.Contains(t, w.Read("~/claude-worker"), "Bash(grep -q 2 work:*)", "!--allowedTools\nBash\n")
}
