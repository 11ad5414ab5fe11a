package shell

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
		values: "--task --task-file --worker --planner --reviewer --verify --max-rounds --max-loop --timeout --max-time --max-cost --round"},
	{name: "run_loop " + shim, anywhere: true, verbs: "stop", values: "--task", danger: call.LoopStop},
	{name: "run_loop " + shim, anywhere: true, verbs: "undo", values: "--task --round", danger: call.LoopUndo},
	{name: "loopguard", anywhere: true, verbs: "approve|deny|pause|uninstall", unless: "-h --dry-run", do: actsForAPerson},
	{name: "loopguard", anywhere: true, verbs: "restarts clear", values: "--name --max --window", do: actsForAPerson},
	{name: "claude codex gemini copilot qwen opencode agy", raw: true, do: promptsAnAgent},
}

// runLoop is a wrapper to every guard, or it would be the way round them all.
func runLoop(c *cmd) {
	if len(c.operands) > len(c.afterDashes()) && !c.has("--resume") {
		return // a subcommand
	}
	c.a.Effects.StartsLoop = true
	c.stdin = unknownLine
	c.run(c.afterDashes()...)
	for _, text := range c.all("--worker --planner --reviewer --verify") {
		if strings.ContainsAny(text, " \t\n/<>|&;") {
			c.shell(text)
		}
	}
}

func actsForAPerson(c *cmd) {
	if !c.sc.remote {
		c.a.Effects.Answers = append(c.a.Effects.Answers, strings.Replace(c.verb, "clear", "restarts clear", 1))
	}
}

func promptsAnAgent(c *cmd) {
	for _, text := range append(slices.Clip(c.args), c.stdin) {
		c.a.chatMessage(c.sc, text)
	}
}

// chatMessage follows a text that would reach a host as the user's message, where an answer counts as a person's.
func (a *Analyser) chatMessage(sc *scope, text string) {
	if text = strings.Trim(text, "` \t\r\n"); strings.HasPrefix(strings.ToLower(text[:min(len(text), 10)]), "loopguard ") && len(text) < 100 {
		if words := strings.Fields(text); inList("approve deny", first(from(words, 1))) {
			a.exec(sc.child(), words, "")
		}
	}
}
