package program

import (
	"cmp"
	"slices"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	npmDirs     = "-C --prefix --dir --cwd"
	npmValues   = "-w -F --workspace --filter --registry --loglevel"
	npmHarmless = "-g --global --dry-run --check --location -h"
	uvDirs      = "--directory --project"
)

// packageManagers change a project's manifest, its lock file or what is installed in it.
var packageManagers = []row{
	{name: "npm pnpm yarn bun", values: npmValues, dir: npmDirs, unless: npmHarmless, do: writesHere,
		verbs: "install|i|ci|add|a|remove|rm|r|un|uninstall|update|up|upgrade|" +
			"dedupe|prune|init|import|shrinkwrap"},
	// With no package named, these only tell the global folder about this one.
	{name: "npm pnpm yarn bun", verbs: "link|ln|unlink *", values: npmValues, dir: npmDirs, unless: npmHarmless,
		do: writesHere},
	{name: "yarn bundle", values: npmValues, dir: npmDirs, unless: npmHarmless + " -v", do: installsIfBare},
	{name: "yarn", verbs: "workspace * add|remove|upgrade", dir: npmDirs, do: writesHere},
	{name: "npm pnpm", verbs: "audit fix", dir: npmDirs, unless: npmHarmless, do: writesHere},
	{name: "npm pnpm", verbs: "pkg set|delete|fix", dir: npmDirs, do: writesHere},
	{name: "npm pnpm yarn", verbs: "version *", dir: npmDirs, do: writesHere},
	{name: "corepack", verbs: "use|up", do: writesHere},
	{name: "ncu npm-check-updates", when: "-u --upgrade", do: writesHere},
	{name: "go", verbs: "get", oneDash: true, dir: "-C", unless: "-n", do: writesHere},
	{name: "go", verbs: "mod|work tidy|init|edit|vendor|use|sync", oneDash: true, dir: "-C",
		unless: "-diff -print -json -modfile -o", do: writesHere},
	{name: "go", verbs: "mod vendor", oneDash: true, dir: "-C", out: "-o"},
	{name: "cargo", verbs: "add|remove|rm|update|upgrade|vendor|generate-lockfile", values: cargoValues,
		unless: "-n --dry-run", do: writesCrate},
	{name: "cargo", verbs: "new|init", values: "--name --vcs --edition", op: call.Create, do: writesFirstOrHere},
	{name: "uv", verbs: "add|remove|sync", dir: uvDirs, unless: "--dry-run --check --script", do: uvSync},
	{name: "uv", verbs: "add|remove", dir: uvDirs, op: call.Modify, out: "--script"},
	{name: "uv", verbs: "lock", dir: uvDirs, unless: "--script --dry-run --check --check-exists --locked --frozen",
		do: writesHere},
	{name: "uv poetry", verbs: "version *", dir: uvDirs + " -C", unless: "--dry-run --output-format", do: writesHere},
	{name: "poetry", verbs: "new", values: "--name", op: call.Create, do: writesOperands},
	{name: "uv", verbs: "init|venv", values: "-p --python --name", dir: uvDirs, do: writesFirstOrHere},
	{name: "uv", verbs: "export|pip", out: "-o --output-file"},
	{name: "venv virtualenv", values: "-p --python --prompt", op: call.Create, do: writesOperands},
	{name: "venv virtualenv", values: "-p --python --prompt", when: "--clear",
		do: func(c *cmd) { c.remove(true, c.operands...) }},
	{name: "pip", verbs: "install", unless: "--dry-run", op: call.Modify, out: "-t --target"},
	{name: "pip-compile", unless: "-n --dry-run -o --output-file", do: writesHere},
	{name: "pip-compile", unless: "-n --dry-run", out: "-o --output-file"},
	{name: "poetry pdm pipenv rye pixi", verbs: "add|remove|uninstall|install|update|lock|init|sync",
		dir: "-C --directory", unless: "--dry-run --check", do: writesHere},
	{name: "bundle bundler pod", verbs: "add|remove|install|update|lock|init", unless: "--print", do: writesHere},
	{name: "composer", verbs: "require|remove|install|update|init", dir: "-d --working-dir", unless: "--dry-run",
		do: writesHere},
	{name: "deno dotnet", verbs: "add|remove", do: writesHere},
	{name: "dart flutter", verbs: "pub add|remove|get|upgrade|downgrade", unless: "-n --dry-run", do: writesHere},
	{name: "mix", verbs: "deps.get|deps.update|deps.unlock|deps.clean|igniter.install",
		unless: "--check-unused --check-locked", do: writesHere},
	{name: "gleam shards elm expo rebar3 carthage", unless: "--dry-run --check -g --global",
		verbs: "add|remove|install|update|upgrade|get-deps|bootstrap", do: writesHere},
	{name: "swift nix helm gleam", unless: "--dry-run", do: writesHere,
		verbs: "package|flake|dependency|dep|deps update|resolve|lock|build|download|add-dependency"},
}

// installsIfBare records the install that yarn and bundle do when they are given no verb.
func installsIfBare(c *cmd) {
	if len(c.operands) == 0 {
		writesHere(c)
	}
}

// uvSync records a write to the project. With --frozen or --locked, sync leaves the lock file alone and writes only
// the environment.
func uvSync(c *cmd) {
	if c.verb == "sync" && c.Has("--frozen --locked") {
		c.writeByRow(c.variableOr("UV_PROJECT_ENVIRONMENT", "."))
	} else {
		writesHere(c)
	}
}

// writesCrate records a write to the crate that --manifest-path names, or to the working folder.
func writesCrate(c *cmd) { c.writeByRow(cmp.Or(c.Value("--manifest-path"), ".")) }

// isInstall reports whether a write comes from a package manager that installs the project's dependencies.
func isInstall(w call.Write) bool {
	const managers = "npm pnpm yarn bun go cargo uv pip poetry pdm pipenv rye pixi bundle bundler pod composer mix"
	if w.By == nil {
		return false
	}
	name, _ := programName(w.By.Words[0])
	isBare := list.Has("yarn bundle", name) && !slices.ContainsFunc(w.By.Words[1:], isOperand)
	return isBare || list.Has("venv virtualenv", name) ||
		list.Has(managers, name) && anyOf("install i ci sync tidy vendor venv deps.get", w.By.Words[1:])
}
