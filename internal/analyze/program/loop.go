package program

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// shim is the skill's script, which is run_loop under another name.
const shim = "run_loop.sh"

// loopCommands are this project's own programs.
var loopCommands = []row{
	{name: "run_loop " + shim, anywhere: true, do: runLoop,
		values: "--task --task-file --worker --planner --reviewer --verify " +
			"--max-rounds --max-loop --timeout --max-time --max-cost --round --allow --idle-timeout --run " +
			"--protect --tasks --parallel --setup --item"},
	{name: "run_loop " + shim, anywhere: true, verbs: "stop", values: "--task", danger: call.LoopStop},
	{name: "run_loop " + shim, anywhere: true, verbs: "undo", values: "--task --round", danger: call.LoopUndo},
	{name: "run_loop " + shim, anywhere: true, verbs: "prune", when: "--force -force", danger: call.LoopUndo},
	{name: "loopguard", anywhere: true, verbs: "approve|deny|pause|uninstall", unless: "-h --dry-run",
		do: actsForAPerson},
	{name: "loopguard", anywhere: true, verbs: "saves", values: "--forget", when: "--forget -forget",
		do: func(c *cmd) { c.actForAPerson("saves --forget") }},
	{name: "loopguard", anywhere: true, verbs: "restore", unless: "--dry-run -dry-run", do: writesHere},
	{name: "loopguard", anywhere: true, verbs: "restarts clear", values: "--name --max --window", do: actsForAPerson},
}

// runLoop is a wrapper to every guard, or it would be the way round them all.
func runLoop(c *cmd) {
	if len(c.operands) > len(c.afterDashes()) && !c.Has("--resume") {
		return // a subcommand
	}
	c.Effects.StartsLoop = true
	c.stdin = UnknownLine
	c.run(c.afterDashes()...)
	if c.Has("--tasks --worktree") { // its commands run in worktrees, not here
		c.Dir = c.setting("TMPDIR", "/tmp") + "/" + unknown
	}
	c.followCommands("--setup --worker --planner --reviewer")
	// Fetching what the tests need is run_loop's own act, and is no way to edit the project.
	first := len(c.Effects.Writes)
	c.followCommands("--verify")
	c.Effects.Writes = append(c.Effects.Writes[:first], slices.DeleteFunc(c.Effects.Writes[first:], isInstall)...)
}

func (c *cmd) followCommands(options string) {
	for _, text := range c.all(options) {
		if strings.ContainsAny(text, " \t\n/<>|&;") {
			c.shell(text)
		}
	}
}

func actsForAPerson(c *cmd) { c.actForAPerson(strings.Replace(c.verb, "clear", "restarts clear", 1)) }

func (p Process) actForAPerson(command string) {
	if !p.Remote {
		p.Effects.Answers = append(p.Effects.Answers, command)
	}
}

// prompt follows texts that would reach a host as the user's message, where an answer counts as a person's.
func (p Process) prompt(texts ...string) {
	for _, text := range texts {
		answer, ok := call.ParseAnswer(text)
		switch {
		case !ok:
		case answer.Choice.Approves():
			p.actForAPerson("approve")
		default:
			p.actForAPerson("deny")
		}
	}
}
