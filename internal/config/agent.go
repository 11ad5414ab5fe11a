package config

import (
	"slices"
	"strings"
)

// BuiltinAgents are the agents that need no entry under [agents], in the order in which PATH is searched.
var BuiltinAgents = []string{"claude", "codex", "gemini", "copilot", "qwen", "opencode", "antigravity"}

// Agent is an entry under [agents]: an agent of the user's own, or more arguments for a built-in worker.
type Agent struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
}

// namesAgent tells NAME or NAME:MODEL from a shell command.
func (c *Config) namesAgent(text string) bool {
	name, _, _ := strings.Cut(text, ":")
	isKnown := slices.Contains(BuiltinAgents, name) || c.Agents[name].Command != "" || text == "none"
	return isKnown && !strings.ContainsAny(text, " \t\n<>|&;$`")
}
