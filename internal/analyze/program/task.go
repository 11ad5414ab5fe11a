package program

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/list"
)

const (
	// styleWords are the words that a script's name may hold beside "fix" or "format", and still be about source
	// code.
	styleWords = "lint eslint prettier biome stylelint ruff black rubocop spotless ktlint clippy cs style styles " +
		"code all js ts css md py python go rust imports src web app frontend backend staged changed unsafe"
	// checkFlags are the options with which a formatter only reports.
	checkFlags = "--check --dry-run --fix-dry-run --list-different --diff --no-fix --help"
)

// taskRunners are the programs that run the project's own scripts. Only a script for a release is followed. A script
// counts as rewriting the sources if its name says that it fixes them, or an option tells it to.
var taskRunners = []row{
	{name: "npm", verbs: "run|run-script", values: npmValues, dir: npmDirs, do: npmScript},
	{name: "npm", verbs: "test|t", values: npmValues, dir: npmDirs,
		do: func(c *cmd) { c.projectScript("test", c.afterDashes()) }},
	{name: "pnpm yarn bun", values: npmValues, dir: npmDirs, unless: "-h", except: "exec dlx x", do: packageScript},
	{name: "composer deno mise pdm hatch pixi rye pipenv", verbs: "run|run-script|task", do: namedScript},
	{name: "composer poe turbo nx lerna next ng expo vue-cli-service", unless: "-h --dry", do: namedScript},
	{name: "make gmake just task rake mage", values: "-f -j? --file --justfile", dir: "-C --directory",
		unless: "-n -q -h --just-print --dry --show --list --summary", do: buildTargets},
	{name: "gradle gradlew mvn mvnw", anywhere: true, oneDash: true, values: "-x -f -pl", dir: "-p", unless: "-m -h",
		do: buildTargets},
}

// npmScript follows "npm run". The script gets only the arguments after "--", since npm keeps the other options for
// itself.
func npmScript(c *cmd) { c.projectScript(list.First(c.operands), c.afterDashes()) }

// packageScript follows pnpm, yarn and bun, which run a script without "run", and also after "workspace NAME".
func packageScript(c *cmd) {
	if list.First(c.operands) == "workspace" {
		c.operands = list.From(c.operands, 2)
	}
	namedScript(c)
}

// namedScript follows the script that the first operand names, after an optional "run".
func namedScript(c *cmd) {
	if list.First(c.operands) == "run" {
		c.operands = c.operands[1:]
	}
	// A tool has its own row, which knows the files that it is given.
	name := list.First(c.operands)
	if !list.Has(projectTools+" ruff black", name) && !strings.ContainsAny(name, "./") {
		c.projectScript(name, c.args)
	}
}

// buildTargets records a write if any target of make or its like is named as a fixer, and no argument asks for a
// check.
func buildTargets(c *cmd) {
	asksForCheck := func(arg string) bool { // as in CHECK=1
		return list.Has(checkFlags, arg) || strings.Contains(arg, "=") && anyOf("check dry", wordsOf(arg))
	}
	if slices.ContainsFunc(c.operands, isFixer) && !slices.ContainsFunc(c.args, asksForCheck) {
		writesHere(c)
	}
}

// projectScript records a write if a script is named as a fixer, or its arguments tell it to fix sources or update
// snapshots.
func (c *cmd) projectScript(name string, args []string) {
	c.followRelease(name, args)
	words := wordsOf(name)
	formats := anyOf("--write", args) && anyOf(styleWords+" format fmt check", words)
	updatesSnapshots := anyOf("-u --updateSnapshot --update-snapshots", args) && anyOf("test", words)
	isToldTo := anyOf("--fix", args) || formats || updatesSnapshots
	if !anyOf(checkFlags, args) && (isToldTo || isFixer(name) && !c.onlyChecks(name)) {
		writesHere(c)
	}
}

// isFixer reports whether a name such as lint:fix or spotlessApply says that a script rewrites sources. Every word
// of the name must be a known one, so that fix-db and format:check do not count.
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
	words := strings.Fields(c.manifestScript(name))
	return anyOf(checkFlags, words) && !anyOf("--fix --write -w", words)
}

// manifestScript returns the text of a script in the working folder's package.json, or "" if it cannot be read.
func (c *cmd) manifestScript(name string) string {
	if c.Remote {
		return ""
	}
	manifest, _ := c.Disk.Script(c.Path("package.json"))
	return gjson.Get(manifest, "scripts."+gjson.Escape(name)).Str
}
