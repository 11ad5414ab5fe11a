package program

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/list"
)

const (
	// styleWords are what a script's name may hold beside fix or format, and still be about the sources.
	styleWords = "lint eslint prettier biome stylelint ruff black rubocop spotless ktlint clippy cs style styles " +
		"code all js ts css md py python go rust imports src web app frontend backend staged changed unsafe"
	checkFlags = "--check --dry-run --fix-dry-run --list-different --diff --no-fix --help"
)

// taskRunners run the project's own scripts. Those are not followed, but one that is named as a fixer,
// or is told to fix, rewrites the sources.
var taskRunners = []row{
	{name: "npm", verbs: "run|run-script", values: npmValues, dir: npmDirs, do: npmScript},
	{name: "npm", verbs: "test|t", values: npmValues, dir: npmDirs,
		do: func(c *cmd) { c.script("test", c.afterDashes()) }},
	{name: "pnpm yarn bun", values: npmValues, dir: npmDirs, unless: "-h", except: "exec dlx x", do: packageScript},
	{name: "composer deno mise pdm hatch pixi rye pipenv", verbs: "run|run-script|task", do: namedScript},
	{name: "composer poe turbo nx lerna next ng expo vue-cli-service", unless: "-h --dry", do: namedScript},
	{name: "make gmake just task rake mage", values: "-f -j? --file --justfile", dir: "-C --directory",
		unless: "-n -q -h --just-print --dry --show --list --summary", do: targets},
	{name: "gradle gradlew mvn mvnw", anywhere: true, oneDash: true, values: "-x -f -pl", dir: "-p", unless: "-m -h",
		do: targets},
}

// npmScript gets only what follows "--": npm keeps the other options for itself.
func npmScript(c *cmd) { c.script(list.First(c.operands), c.afterDashes()) }

func packageScript(c *cmd) {
	if list.First(c.operands) == "workspace" {
		c.operands = list.From(c.operands, 2)
	}
	namedScript(c)
}

func namedScript(c *cmd) {
	if list.First(c.operands) == "run" {
		c.operands = c.operands[1:]
	}
	// A tool has its own row, which knows the files that it is given.
	name := list.First(c.operands)
	if !list.Has(projectTools+" ruff black", name) && !strings.ContainsAny(name, "./") {
		c.script(name, c.args)
	}
}

func targets(c *cmd) {
	asksForCheck := func(arg string) bool { // as in CHECK=1
		return list.Has(checkFlags, arg) || strings.Contains(arg, "=") && anyOf("check dry", wordsOf(arg))
	}
	if slices.ContainsFunc(c.operands, isFixer) && !slices.ContainsFunc(c.args, asksForCheck) {
		writesHere(c)
	}
}

func (c *cmd) script(name string, args []string) {
	words := wordsOf(name)
	isToldTo := anyOf("--fix", args) ||
		anyOf("--write", args) && anyOf(styleWords+" format fmt check", words) ||
		anyOf("-u --updateSnapshot --update-snapshots", args) && anyOf("test", words)
	if !anyOf(checkFlags, args) && (isToldTo || isFixer(name) && !c.onlyChecks(name)) {
		writesHere(c)
	}
}

// isFixer knows every word of a name such as lint:fix or spotlessApply, so that fix-db and format:check are none.
func isFixer(name string) bool {
	words := wordsOf(name)
	allAre := func(known string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !list.Has(known, word) })
	}
	const fixes = "fix autofix autocorrect lintfix spotlessapply ktlintformat"
	switch {
	case anyOf(fixes, words), anyOf("write apply", words) && anyOf("format fmt prettier biome spotless", words):
		return allAre(styleWords + " " + fixes + " write apply format fmt check")
	case anyOf("format fmt", words):
		return allAre(styleWords+" format fmt") && !slices.Contains(words, "lint") // lint:format is a check
	}
	return false
}

// onlyChecks reports whether package.json gives a fixer's name to a check, as some projects do with format.
func (c *cmd) onlyChecks(name string) bool {
	if c.Remote {
		return false
	}
	manifest, _ := c.Disk.Script(c.Path("package.json")) // without it, the name decides
	words := strings.Fields(gjson.Get(manifest, "scripts."+gjson.Escape(name)).Str)
	return anyOf(checkFlags, words) && !anyOf("--fix --write -w", words)
}
