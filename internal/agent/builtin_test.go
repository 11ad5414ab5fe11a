package agent

import (
	"slices"
	"testing"

	"loopguard/internal/config"
)

// The config package cannot import this one, so it has a list of its own.
func TestConfigKnowsEveryBuiltin(t *testing.T) {
	if !slices.EqualFunc(builtins, config.BuiltinAgents, func(b builtin, name string) bool { return b.name == name }) {
		t.Errorf("config lists %v", config.BuiltinAgents)
	}
}
