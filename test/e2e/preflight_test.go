package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestARunThatNothingWouldCheckIsRefused(t *testing.T) {
	w := world(t)
	const approve = "echo VERDICT: APPROVE"
	for _, flags := range [][]string{nil, {"--reviewer", "none"}, {"--worktree"}, {"--detach"}} {
		taskAsTyped(w, changes, flags...).Want(2, "nothing would check", "fix:", "--verify none")
	}
	if w.Exists("work") || w.Exists(".mam") {
		t.Fatal("the run began")
	}
	taskAsTyped(w, changes, "--verify", "none").Want(0, "verify    none")
	taskAsTyped(w, changes, "--reviewer", approve).Want(0, "approved")

	taskAsTyped(w, changes, "--reviewer", "echo VERDICT: REVISE", "--max-rounds", "1").Want(1)
	w.Run("run_loop", "--resume", "--reviewer", "none").Want(2, "nothing would check")
	w.Run("run_loop", "--resume", "--reviewer", "none", "--verify", "none").Want(0)
}

func TestACostLimitThatCannotHoldIsRefused(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", approves)
	standInAgent(w, "codex", "true")
	task(w, "codex", "--max-cost", "1").Want(2, "cannot count codex", "fix:", "--max-time")
	task(w, "claude", "--max-cost", "1", "--reviewer", "codex").Want(2, "cannot count codex")
	if w.Exists("~/codex-worker") || w.Exists("~/claude-worker") {
		t.Fatal("a worker ran")
	}
	task(w, changes, "--max-cost", "1").Want(0, "cannot count echo")
}

func TestABadConfigStopsARunOnlyWhereTheRunReadsIt(t *testing.T) {
	w := world(t)
	for toml, says := range map[string]string{
		"[loop\nverify = 'true'":      "config.toml:1:",
		"[loop]\nmax_rounds = 'few'":  "config.toml:2: loop.max_rounds must be",
		"[Loop]\nVerify = ['a']":      "must be a quoted string",
		"loop = 3":                    "loop must be",
		"[loop]\nprotect = ['a', 3]":  "loop.protect",
		"[agents.mine]\ncommand = 3":  "agents.mine.command",
		"[restarts]\nwindow = 'soon'": "restarts.window",
		"[saves]\ndays = 'all'":       "saves.days",
		"[[observers]]\ncommand = ''": "needs a command",
	} {
		w.Config(toml)
		task(w, changes).Want(2, says, "fix:", "!skipped", "!not used")
	}
	if w.Exists("work") {
		t.Fatal("a worker ran")
	}
	w.Config("[approvals]\nmode = 'never'\n[loop]\nfrom_a_later_version = 1")
	task(w, changes, "--verify", "false", "--max-rounds", "1").Want(1, "approvals.mode", "unknown key")
	w.Write(".loopguard.toml", "[loop]\ntimeout = 5")
	w.Run("run_loop", "--resume", "--max-rounds", "2").Want(2, ".loopguard.toml:2:")
}

func TestVerifyIsDetected(t *testing.T) {
	w := world(t)
	w.Program("npm", "")
	w.Write("package.json", `{"scripts":{"test":"jest"}}`)
	w.Write("Makefile", "tests := a\nbuild:\n\techo test: no\n")
	taskAsTyped(w, changes).Want(0, "verify    npm test")
	w.Write("Makefile", "lint test: \n\ttrue\n")
	taskAsTyped(w.In("src"), changes).Want(0, "cd .. && make test", "!npm", "src/work")
	taskAsTyped(w, changes, "--verify", "none").Want(0, "!baseline")
}

func TestEverySuiteIsDetected(t *testing.T) {
	w := world(t)
	w.Program("go", "")
	w.Program("npm", "test ! -e work")
	w.Write("go.mod", "module shop\n")
	w.Write("package.json", `{"scripts":{"test":"jest"}}`)
	taskAsTyped(w.In("src"), "touch ../work", "--max-rounds", "1").Want(1, "cd .. && go test ./... && npm test")
}

func TestALockfileWhoseManagerIsMissing(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", ".venv\nnode_modules\n")
	commitFiles(w, "pyproject.toml", "[tool.pytest.ini_options]\n", "uv.lock", "")
	w.Write(".venv/bin/python", "")
	list := w.Write("~/todo.md", "- [ ] A\n")
	w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "verify   .venv/bin/python -m pytest", "!uv ", "none so far")
	w.Run("run_loop", "--tasks", list, "--dry-run", "--setup", "none").Want(0, "setup    none\n")
	w.Program("uv", "")
	w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "verify   uv run pytest", "uv sync")

	commitFiles(w, "package.json", "{}", "pnpm-lock.yaml", "{}", "node_modules/a/index.js", "{}")
	runList(w, []string{"A | do: touch a"}, "--detach").Want(2, "with pnpm, which is not on PATH", "--setup")
}

func TestPytestIsFoundWhereverAProjectNamesIt(t *testing.T) {
	t.Parallel()
	for _, file := range strings.Fields("tox.ini setup.cfg dev-requirements.txt requirements/test.txt test_app.py") {
		w := kit.New(t)
		dryRun := []string{"--tasks", w.Write("~/todo.md", "- [ ] A\n"), "--dry-run"}
		w.Write(file, "flake8\n")
		w.Run("run_loop", dryRun...).Want(0, "nothing tests the change; --verify")
		w.Write(file, "pytest\n")
		w.Run("run_loop", dryRun...).Want(0, "verify   python3 -m pytest")
	}
}

func TestTheDoctestsThatToxRunsAreVerified(t *testing.T) {
	w := world(t)
	commitFiles(w, "src/shop/__init__.py", "", "tests/test_shop.py", "", "a;b", "")
	list := w.Write("~/todo.md", "- [ ] A\n")
	const doctests = "pytest --doctest-modules"
	for settings, want := range map[string]string{
		"commands = " + doctests + " {env_site_packages_dir}/shop {tox_root}/tests {posargs}":      doctests + " src/shop tests",
		"deps =\r\n pytest\r\ncommands =\r\n python -m " + doctests + " \\\r\n -v {posargs:src}\r": doctests + " src",
		"commands = " + doctests + " --cov=shop\n[testenv:slow]\ncommands = pytest -m slow":        doctests,
		// Each of these could leave out tests that a bare pytest runs, or is no plain path.
		"commands = " + doctests + " --cov shop":                             "pytest",
		"commands = " + doctests + " src {env:SUITE}":                        "pytest",
		"commands = " + doctests + " a;b":                                    "pytest",
		"commands =\n pytest\n " + doctests + " src":                         "pytest",
		"commands = pytest\n[testenv:docs]\ncommands = " + doctests + " src": "pytest",
	} {
		w.Write("tox.ini", "[testenv]\n"+settings+"\n")
		w.Run("run_loop", "--tasks", list, "--dry-run").Want(0, "verify   python3 -m "+want+"\n")
	}
}

func TestAProjectsOwnVenvIsUsed(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", ".venv\n")
	w.Write("api/pytest.ini", "")
	w.Run("chmod", "+x", w.Write(".venv/bin/python", "#!/bin/sh\necho \"$@\" >~/ran\n")).Want(0)
	taskAsTyped(w.In("api"), changes).Want(0, "verify    ../.venv/bin/python -m pytest")
	kit.Contains(t, w.Read("~/ran"), "-m pytest")
	w.Write("pytest.ini", "")
	taskAsTyped(w, changes).Want(0, "verify    .venv/bin/python -m pytest")
}

func TestTheCommandThatIsFoundRunsTheTests(t *testing.T) {
	t.Parallel()
	for want, files := range map[string][]string{
		"go test ./...":          {"Makefile", "test:\n\ttrue\n", "test/a", "", "go.mod", ""},
		"make test":              {"Makefile", ".PHONY: a \\\n test\ntest:\n\ttrue\n", "test/a", ""},
		"cargo test --workspace": {"Cargo.toml", "[package]\n[workspace]\nmembers = ['a']\n"},
		"cargo test":             {"Cargo.toml", "[workspace]\nmembers = ['a']\n"},
		"python3 -m pytest":      {"tests/conftest.py", ""},
	} {
		w := kit.New(t)
		commitFiles(w, files...)
		w.Run("run_loop", "--tasks", w.Write("~/todo.md", "- [ ] A\n"), "--dry-run").Want(0, "verify   "+want+"\n")
	}
}
