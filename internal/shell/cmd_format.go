package shell

import (
	"strings"

	"loopguard/internal/call"
)

const (
	checkOnly    = "--check --diff --dry-run --check-only -h"
	pythonValues = "-l -t --line-length --target-version --config --exclude --extend-exclude --include --select --ignore --extend-select --profile --stdin-filename"
	jsValues     = "-c -f --config --ext --parser --plugin --rule --format --ignore-path --ignore-pattern --max-warnings --tab-width --print-width " +
		"--log-level --loglevel --trailing-comma --cache-location --end-of-line"
	cargoValues = "-p -F --package --features --manifest-path --target"
)

// formatters rewrite sources. Compilers and test runners have no row: building and testing pass.
var formatters = []row{
	{name: "gofmt goimports gofumpt golines", oneDash: true, values: "-r -local -m", when: "-w", do: writesOperands},
	{name: "go", verbs: "fmt|fix", oneDash: true, dir: "-C", unless: "-n -diff", do: writesGoPackages},
	{name: "golangci-lint", verbs: "run", when: "--fix", do: writesHere},
	{name: "golangci-lint", verbs: "fmt", unless: "-d --diff --stdin", do: writesHere},
	{name: "prettier", values: jsValues, when: "-w --write", do: writesOperands},
	{name: "eslint stylelint standard xo oxlint markdownlint markdownlint-cli2 tslint", values: jsValues, when: "--fix", do: writesOperandsOrHere},
	{name: "biome", verbs: "format|lint|check", when: "--write --apply --apply-unsafe --fix", do: writesOperandsOrHere},
	{name: "deno dprint taplo zig", verbs: "fmt|format", unless: checkOnly + " --stdin", do: writesOperandsOrHere},
	{name: "black isort rustfmt stylua mdformat yamlfmt pyupgrade swiftformat", values: pythonValues + " --edition",
		unless: checkOnly + " -c -d --code --stdout --emit --lint -lint -dry --show-config", do: writesOperands},
	{name: "ruff", verbs: "format", values: pythonValues, unless: checkOnly + " --stdin-filename", do: writesOperandsOrHere},
	{name: "ruff", verbs: "check", values: pythonValues, when: "--fix --fix-only", unless: "--diff --no-fix --stdin-filename", do: writesOperandsOrHere},
	{name: "autopep8 yapf autoflake docformatter", values: "--max-line-length --style --select --ignore", when: "-i --in-place", do: writesOperands},
	{name: "clang-format", oneDash: true, values: "-style --style", when: "-i", unless: "-n --dry-run", do: writesOperands},
	{name: "google-java-format", when: "-i -r --replace", do: writesOperands},
	{name: "shfmt", values: "-i -ln", oneDash: true, when: "-w --write", do: writesOperands},
	{name: "codespell typos 2to3", values: "-L -S -I -f", when: "-w --write --write-changes", do: writesOperandsOrHere},
	{name: "rubocop standardrb", values: "-c -r -f --config --only --except --format", when: "-a -A -x --fix --autocorrect --autocorrect-all --auto-correct", do: writesOperandsOrHere},
	{name: "ktlint swiftlint", when: "-F --format --fix", do: writesHere},
	{name: "php-cs-fixer", verbs: "fix", unless: "--dry-run", do: writesOperandsOrHere},
	{name: "cargo", verbs: "fmt|fix", values: cargoValues, unless: "--check", do: cargoFormat},
	{name: "cargo", verbs: "clippy", values: cargoValues, when: "--fix", do: writesCrate},
	{name: "terraform tofu", verbs: "fmt", oneDash: true, dir: "-chdir", unless: "-check --check", do: terraformFormat},
	{name: "mix dotnet", verbs: "format", unless: "--check-formatted --dry-run --verify-no-changes", do: writesHere},
	{name: "dart", verbs: "format", unless: "-o --output", do: writesOperands},
	{name: "jest vitest", when: "-u --update --updateSnapshot", do: writesHere},
}

// writesGoPackages takes ./... as the folder that it starts from.
func writesGoPackages(c *cmd) {
	for _, name := range orHere(c.operands) {
		c.write(call.Write{Path: strings.TrimSuffix(name, "...")})
	}
}

func cargoFormat(c *cmd) {
	if !inList(strings.Join(c.afterDashes(), " "), "--check") {
		writesCrate(c)
	}
}

func terraformFormat(c *cmd) {
	if c.value("-write") != "false" {
		writesOperandsOrHere(c)
	}
}
