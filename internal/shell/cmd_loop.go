package shell

import "strings"

// shim is the skill's script, which is run_loop under another name.
const shim = "run_loop.sh"

// loopCommands are this project's own programs.
var loopCommands = []row{
	{name: "run_loop " + shim, anywhere: true, do: runLoop,
		values: "--task --task-file --worker --planner --reviewer --verify --max-rounds --max-loop --timeout --max-time --max-cost --round"},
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
