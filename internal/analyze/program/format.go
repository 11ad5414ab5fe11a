package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	checkOnly    = "--check --diff --dry-run --check-only -h"
	pythonValues = "-l -t --line-length --target-version --config --exclude --extend-exclude " +
		"--include --select --ignore --extend-select --profile --stdin-filename"
	jsValues = "-c -f --config --ext --parser --plugin --rule --format --ignore-path --ignore-pattern " +
		"--max-warnings --tab-width --print-width --log-level --loglevel --trailing-comma " +
		"--cache-location --end-of-line"
	cargoValues = "-p -F --package --features --manifest-path --target"
)

// formatters are the programs that rewrite source files. Compilers have no row, and test runners have one only for
// updating snapshots, so that building and testing pass.
var formatters = []row{
	{name: "gofmt goimports gofumpt golines", oneDash: true, values: "-r -local -m", when: "-w", do: rewrites},
	{name: "go", verbs: "fmt|fix", oneDash: true, dir: "-C", unless: "-n -diff", do: writesGoPackages},
	{name: "golangci-lint", verbs: "run", when: "--fix", do: writesHere},
	{name: "golangci-lint", verbs: "fmt", unless: "-d --diff --stdin", do: writesHere},
	{name: "prettier", values: jsValues, when: "-w --write", do: rewrites},
	{name: "eslint stylelint standard xo oxlint markdownlint markdownlint-cli2 tslint", values: jsValues, when: "--fix",
		do: rewritesOrHere},
	{name: "biome", verbs: "format|lint|check", when: "--write --apply --apply-unsafe --fix", do: rewritesOrHere},
	{name: "deno dprint taplo zig tombi rumdl gleam templ cue forge mago csharpier uv vp", verbs: "fmt|format",
		unless: checkOnly + " --stdin -fail", do: rewritesOrHere},
	{name: "oxfmt treefmt elm-format", values: jsValues, do: rewritesOrHere,
		unless: checkOnly + " -l --list-different --stdin --stdin-filepath --validate --lsp"},
	{name: "ultracite gci", verbs: "fix|format|write", do: rewritesOrHere},
	{name: "ocamlformat ormolu fourmolu jsonnetfmt cmake-format swift-format djlint",
		when: "-i --inplace --in-place --reformat", do: rewrites},
	{name: "black isort rustfmt stylua mdformat yamlfmt pyupgrade swiftformat", values: pythonValues + " --edition",
		unless: checkOnly + " -c -d --code --stdout --emit --lint -lint -dry --dryrun " +
			"--show-config --print-config --show-files", do: rewrites},
	{name: "ruff", verbs: "format", values: pythonValues, unless: checkOnly + " --stdin-filename", do: rewritesOrHere},
	{name: "ruff", verbs: "check", values: pythonValues, when: "--fix --fix-only",
		unless: "--diff --no-fix --stdin-filename", do: rewritesOrHere},
	{name: "autopep8 yapf autoflake docformatter", values: "--max-line-length --style --select --ignore",
		when: "-i --in-place", do: rewrites},
	{name: "clang-format", oneDash: true, values: "-style --style", when: "-i", unless: "-n --dry-run", do: rewrites},
	{name: "google-java-format", when: "-i -r --replace", do: rewrites},
	{name: "shfmt", values: "-i -ln", oneDash: true, when: "-w --write", do: rewrites},
	{name: "codespell typos 2to3", values: "-L -S -I -f", when: "-w --write --write-changes", do: rewritesOrHere},
	{name: "rubocop standardrb", values: "-c -r -f --config --only --except --format", unless: "-s --stdin",
		when: "-a -A -x --fix --autocorrect --autocorrect-all --auto-correct", do: rewritesOrHere},
	{name: "ktlint swiftlint", when: "-F --format --fix", do: writesHere},
	{name: "php-cs-fixer", verbs: "fix", unless: "--dry-run", do: rewritesOrHere},
	{name: "cargo", verbs: "fmt|fix", values: cargoValues, unless: "--check", do: cargoFormat},
	{name: "cargo", verbs: "clippy", values: cargoValues, when: "--fix", do: writesCrate},
	{name: "terraform tofu", verbs: "fmt", oneDash: true, dir: "-chdir", unless: "-check --check", do: terraformFormat},
	{name: "mix dotnet", verbs: "format", unless: "--check-formatted --dry-run --verify-no-changes", do: writesHere},
	{name: "dart", verbs: "format", values: "-o -l --output --line-length", do: dartFormat},
	// The older spelling of "ruff check".
	{name: "ruff", values: pythonValues, when: "--fix", unless: "--diff --no-fix --stdin-filename", except: "check",
		do: writesOperandsOrHere},
	{name: "buf", verbs: "format", when: "-w --write", do: rewritesOrHere},
	{name: "sqlfluff", verbs: "fix|format", values: "-d -r -e --dialect --rules --exclude-rules --config",
		unless: "--check", do: rewritesOrHere},
	{name: "clang-tidy", oneDash: true, values: "-p", when: "-fix --fix -fix-errors --fix-errors",
		do: writesFirstOrHere},
	{name: "sort-package-json", unless: "-c --check --stdin", do: rewritesOrHere},
	{name: "dart", verbs: "fix", when: "--apply", do: rewritesOrHere},
	{name: "prisma", verbs: "format", unless: "--check", do: writesHere},
	{name: "cargo", verbs: "insta accept", do: writesCrate},
	{name: "pint phpcbf", unless: "--test", do: rewritesOrHere},
	{name: "rector", unless: "-n --dry-run", except: "list list-rules", do: writesHere},
	{name: "nixfmt alejandra ktfmt scalafmt nbstripout doctoc", unless: checkOnly + " -c -n -t --test --stdout",
		do: rewrites},
	{name: "jest vitest", when: "-u --update --updateSnapshot", unless: "--listTests --showConfig", do: writesHere},
}

// rewrites records a write to each source file among the operands. With none, the formatter reads stdin.
func rewrites(c *cmd) { c.writeByRow(c.sources()...) }

// rewritesOrHere is like rewrites, for a formatter that takes the working folder when no file is named.
func rewritesOrHere(c *cmd) { c.writeByRow(orDot(c.sources())...) }

// sources returns the operands that are source files. It leaves out plain words that follow an option and name no
// file, since they are likely the values of options that the row does not list.
func (c *cmd) sources() []string {
	values := map[string]bool{}
	for i, word := range list.From(c.args, 1) {
		followsOption := strings.HasPrefix(c.args[i], "-") && !c.row.mentions(c.args[i])
		if followsOption && call.Known(word) && !strings.ContainsAny(word, "./*") {
			values[word] = true
		}
	}
	return slices.DeleteFunc(c.operands, func(word string) bool { return values[word] && !c.Disk.Exists(c.Path(word)) })
}

// writesGoPackages records a write to each package. A pattern such as ./... counts as the folder that it starts
// from.
func writesGoPackages(c *cmd) {
	for _, name := range orDot(c.operands) {
		c.writeByRow(strings.TrimSuffix(name, "..."))
	}
}

// cargoFormat records a write to the crate, unless the options that cargo hands to rustfmt only check or print.
func cargoFormat(c *cmd) {
	if !anyOf("--check stdout --emit=stdout --print-config --help --version", c.afterDashes()) {
		writesCrate(c)
	}
}

func dartFormat(c *cmd) {
	if cmp.Or(c.Value("-o --output"), "write") == "write" {
		rewrites(c)
	}
}

func terraformFormat(c *cmd) {
	if c.Value("-write") != "false" {
		writesOperandsOrHere(c)
	}
}
