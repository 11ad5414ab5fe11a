package program

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const (
	// styleWords are the words that a script's name may hold beside "fix" or "format", and still be about source
	// code.
	styleWords = "lint eslint prettier biome stylelint ruff black rubocop spotless ktlint clippy cs style styles " +
		"code all js ts css md py python go rust imports src web app frontend backend staged changed unsafe"
	// checkFlags are the options with which a formatter only reports.
	checkFlags = "--check --dry-run --fix-dry-run --list-different --diff --no-fix --help"
)

// taskRunners are the programs that run the project's own scripts. Only those of package.json are followed. Any script
// counts as rewriting the sources if its name says that it fixes them, or an option tells it to.
var taskRunners = []row{
	{name: "npm", verbs: "run|run-script", values: npmValues, dir: npmDirs, do: npmScript},
	{name: "npm", verbs: "test|t", values: npmValues, dir: npmDirs,
		do: func(c *cmd) { c.projectScript("test", c.afterDashes()) }},
	{name: "run-s run-p npm-run-all", do: runsScripts},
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
		c.OptionList = append(c.OptionList, option{name: "--workspace"})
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

// runsScripts follows the scripts that npm-run-all is given by name, or by a glob such as lint:*.
func runsScripts(c *cmd) {
	scripts, _ := c.manifestScripts()
	scripts.ForEach(func(name, _ gjson.Result) bool {
		if matchesAny(strings.Join(c.operands, " "), name.Str) {
			c.projectScript(name.Str, nil)
		}
		return true
	})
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
	c.followScript(name, args)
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
	scripts, _ := c.manifestScripts()
	words := strings.Fields(scripts.Get(gjson.Escape(name)).Str)
	return anyOf(checkFlags, words) && !anyOf("--fix --write -w", words)
}

// followScript follows a script of package.json, and those that run before and after it.
func (c *cmd) followScript(name string, args []string) {
	const runners = "npm pnpm yarn bun run-s run-p npm-run-all"
	// In a script file of the project, nothing that a package script does would count.
	isOfInterest := !c.InProject || c.InPackageScript || isReleaseName(name)
	if !list.Has(runners, c.name) || !isOfInterest || anyOf("--dry-run --help", args) {
		return
	}
	scripts, dir := c.manifestScripts()
	p := c.Process
	p.Dialect = Bash
	// The script of another package in the workspace is not the one that was read.
	p.InPackageScript = (!c.InProject || c.InPackageScript) && !c.Has("--workspace --workspaces -F --filter -r -w")
	p.Dir, p.InProject, p.InRelease = dir, true, p.InRelease || isReleaseName(name)
	// pnpm, yarn and bun hand on all that follows the name.
	args = slices.Clone(args[slices.Index(args, name)+1:])
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--" })
	for _, step := range []string{"pre" + name, name, "post" + name} {
		text := strings.TrimSpace(scripts.Get(gjson.Escape(step)).Str)
		if text == "" || !p.InPackageScript && !p.InRelease {
			continue
		}
		if step == name && len(args) > 0 {
			text += ` "$@"`
		}
		p.Once("script "+p.Path(step), func() Result { return p.newShell(text, append([]string{"sh"}, args...), "") })
	}
}

// manifestScripts returns the scripts of the nearest package.json in the repository, and the folder that it is in.
func (c *cmd) manifestScripts() (scripts gjson.Result, dir string) {
	for dir = c.Dir; !c.Remote && call.Known(dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if manifest, _ := c.Disk.Script(dir + "/package.json"); manifest != "" {
			return gjson.Get(manifest, "scripts"), dir
		}
		if c.Disk.Exists(dir + "/.git") {
			break
		}
	}
	return gjson.Result{}, c.Dir
}
