package config

import (
	"slices"
	"strings"
)

// BuiltinAgents are the agents that need no entry under [agents], in the order in which PATH is searched.
var BuiltinAgents = []string{"claude"}

// namesAgent tells NAME or NAME:MODEL from a shell command.
func (c *Config) namesAgent(text string) bool {
	name, _, _ := strings.Cut(text, ":")
	return slices.Contains(BuiltinAgents, name)
}
