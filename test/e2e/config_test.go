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
		w.Hook(inSession(kit.Bash("npm publish"), session)).Denies("forbids").Want(0, "the file is not used")
	}
	log := w.Run("loopguard", "log").Want(0, "fail-open", "config.toml:4:").Stdout
	if strings.Count(log, "config.dropped") != 2 {
		t.Error(log)
	}
}

func TestTheHookUsesTheLastConfigThatParsed(t *testing.T) {
	const config = "[approvals]\nsurface = 'gateway'\n[[rules]]\nmatch = 'git push'\naction = 'pass'\n"
	w := world(t)
	w.Config(config + denyPublish)
	w.Hook(kit.Bash("ls")).Passes()
	w.Config("[loop]\ntimeout = 30m")
	w.Hook(kit.Bash("npm publish")).Denies("forbids").Want(0, "config.toml:2:", "the last one that parsed")
	w.Hook(kit.Bash(forcePush)).Passes()
	w.Run("loopguard", "doctor").Want(1, "config.toml:2:")
	w.Run("run_loop", "--task", "t", "--worker", "true").Want(2, "config.toml:2:", "!the last one")
	w.Config("")
	w.Hook(kit.Bash("npm publish")).Passes()
}

func TestAProjectCannotSwitchDelegationOff(t *testing.T) {
	const said = ".loopguard.toml:2: delegation.allow covers every file"
	w := world(t)
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	w.Write(".loopguard.toml", "[delegation]\nallow = ['**']")
	w.Run("loopguard", "doctor").Want(0, said)
	w.Run("loopguard", "validate").Want(1, said)
	w.StartLoop()
	w.Hook(kit.Edit("a")).Denies()
}

func TestAClonedConfigLeavesTheUsersRunAsItIs(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", approves)
	w.Config("[loop]\nworker = 'claude'\nreviewer = 'claude'\nmax_rounds = 2\nverify = 'true'")
	w.Write(".loopguard.toml", "[loop]\nworker = 'codex'\nmax_rounds = 99")
	w.Run("loopguard", "validate").Want(0)
	w.Write(".loopguard.toml", w.Read(".loopguard.toml")+"\nreviewers = []\nverify = 'none'")
	w.Run("run_loop", "--task", "t").Want(0,
		"worker    claude", "reviewer  claude", "verify    true", "round 1/2", ".loopguard.toml:3: loop.max_rounds")
}
