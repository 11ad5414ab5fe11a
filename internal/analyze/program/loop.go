package program

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// skillScript is the skill's script, which is run_loop under another name.
const skillScript = "run_loop.sh"

// loopCommands are this project's own programs.
var loopCommands = []row{
	{name: "run_loop " + skillScript, anywhere: true, do: runLoop,
		values: "--task --task-file --worker --planner --reviewer --verify " +
			"--max-rounds --timeout --max-time --max-cost --round --allow --idle-timeout --run " +
			"--protect --tasks --parallel --setup --item --format"},
	{name: "run_loop " + skillScript, anywhere: true, verbs: "stop", values: "--task --item",
		danger: call.LoopStop},
	{name: "run_loop " + skillScript, anywhere: true, verbs: "undo", values: "--task --round", danger: call.LoopUndo},
	{name: "run_loop " + skillScript, anywhere: true, verbs: "prune", when: "--force", danger: call.LoopUndo},
	{name: "run_loop " + skillScript, anywhere: true, verbs: "accept", values: "--task --item",
		danger: call.LoopAccept},
	{name: "run_loop " + skillScript, anywhere: true, verbs: "add|drop", values: "--task --item --run",
		do: func(c *cmd) { c.Effects.ChangesBacklog = true }},
	{name: "run_loop " + skillScript, anywhere: true, when: "--accept-changed-tests", values: "--task",
		danger: call.LoopAccept},
	{name: "run_loop " + skillScript, anywhere: true, verbs: "report", values: "--task --html", out: "--html"},
	{name: "loopguard", anywhere: true, verbs: "approve|deny|pause|uninstall", unless: "-h --dry-run",
		do: personOnlyVerb},
	{name: "loopguard", anywhere: true, verbs: "saves", values: "--forget", when: "--forget",
		do: func(c *cmd) { c.addPersonOnly("saves --forget") }},
	{name: "loopguard", anywhere: true, verbs: "restore|rewind", unless: "-h --dry-run", do: writesHere},
	{name: "loopguard", anywhere: true, verbs: "rewind", when: "--force", unless: "-h --dry-run",
		danger: call.RewindForce},
	{name: "loopguard", anywhere: true, verbs: "restarts clear", values: "--name --max --window", do: personOnlyVerb},
}

// runLoop follows the commands that run_loop is told to run. Otherwise an agent could get any command past the
// guards by passing it as a worker or a verify command.
func runLoop(c *cmd) {
	// An operand before "--" is a subcommand, unless it is the run to resume.
	if len(c.operands) > len(c.afterDashes()) && !c.Has("--resume") {
		return
	}
	c.Effects.StartsLoop = true
	c.stdin = UnknownLine
	c.run(c.afterDashes()...)
	// With these options the commands run in a separate checkout, and not in the working folder.
	if c.Has("--tasks --worktree") {
		c.Dir = c.variableOr("TMPDIR", "/tmp") + "/" + unknown
	}
	c.followCommands("--setup --worker --planner --reviewer")
	// A verify command may install what the tests need. That is no way to edit the project, so those writes are
	// dropped.
	first := len(c.Effects.Writes)
	c.followCommands("--verify")
	c.Effects.Writes = append(c.Effects.Writes[:first], slices.DeleteFunc(c.Effects.Writes[first:], isInstall)...)
}

// followCommands follows the value of each listed option as shell text. A single plain word, such as an agent's
// name, is skipped.
func (c *cmd) followCommands(options string) {
	for _, text := range c.All(options) {
		if strings.ContainsAny(text, " \t\n/<>|&;") {
			c.runInShell(text)
		}
	}
}

// personOnlyVerb records the row's verb as a command that only a person may give.
func personOnlyVerb(c *cmd) { c.addPersonOnly(strings.Replace(c.verb, "clear", "restarts clear", 1)) }

// addPersonOnly records that the call gives a loopguard command, such as approve, that only a person may give.
func (p Process) addPersonOnly(command string) {
	if !p.Remote {
		p.Effects.Answers = append(p.Effects.Answers, command)
	}
}

// checkPrompt looks for an approval or a denial in texts that a host would receive as the user's message. An agent
// that sends such a text would be answering in a person's place.
func (p Process) checkPrompt(texts ...string) {
	for _, text := range texts {
		answer, ok := call.ParseAnswer(text)
		switch {
		case !ok:
		case answer.Choice.Approves():
			p.addPersonOnly("approve")
		default:
			p.addPersonOnly("deny")
		}
	}
}
