package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

const denyPublish = "[[rules]]\nmatch = 'npm publish'\naction = 'deny'\n"

func TestAWrongTypeLeavesTheDenyRules(t *testing.T) {
	w := world(t)
	w.Config(denyPublish + "[approvals]\nwait = 30\n[loop]\nmax_rounds = '5'")
	w.Hook(kit.Bash("npm publish")).Denies("forbids").Want(0, "config.toml:5: approvals.wait", "config.toml:7: loop.max_rounds")
	w.Run("loopguard", "log").Want(0, "!config.dropped")
}

func TestADroppedConfigIsLoggedOnceInAConversation(t *testing.T) {
	w := world(t)
	w.Config(denyPublish + "[approvals")
	for _, session := range []string{"one", "one", "two"} {
		w.Hook(inSession(kit.Bash("npm publish"), session)).Passes().Want(0, "the file is not used")
	}
	log := w.Run("loopguard", "log").Want(0, "fail-open", "config.toml:4:").Stdout
	if strings.Count(log, "config.dropped") != 2 {
		t.Error(log)
	}
}

func TestAProjectThatSwitchesDelegationOffIsNamed(t *testing.T) {
	const said = ".loopguard.toml:2: delegation.allow covers every file, which switches the delegation guard off"
	w := world(t)
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	w.Run("loopguard", "doctor").Want(0)
	w.Write(".loopguard.toml", "[delegation]\nallow = ['**']")
	w.Run("loopguard", "doctor").Want(1, said)
	w.Run("loopguard", "validate").Want(1, said)
	w.StartLoop()
	w.Hook(kit.Edit("a")).Passes().Want(0, "!delegation.allow")
}
