package e2e

import (
	"testing"

	"loopguard/test/kit"
)

// No user is there for a loop's agent to ask, so each denial names what its reader can do alone.
func TestADenialInALoopNamesWhatItsAgentCanDo(t *testing.T) {
	w := world(t)
	w.Config("[[rules]]\nmatch = 'touch denied'\naction = 'deny'\n")
	w.Write("README.md", "the user's uncommitted work\n")
	loop := w.StartLoop()
	defer loop.Finish()
	worker, reviewer := w.With(loop.As("worker")...), w.With(loop.As("reviewer")...)
	for _, command := range []string{
		"git reset --hard", "git push --force origin main", "touch denied", "loopguard approve abc",
		"echo x >~/.config/loopguard/config.toml", "shutdown -h now",
	} {
		absent := []string{"!the user to", "!Tell the user", "!tell the user", "!Report to", "!another way", "!git stash"}
		worker.Hook(kit.Bash(command)).Denies(append(absent, "starts with BLOCKED:")...)
		reviewer.Hook(kit.Bash(command)).Denies(append(absent, "in your answer", "!BLOCKED:")...)
	}
	worker.Hook(kit.Bash("touch denied again")).Denies("CIRCUIT BREAKER:", "STOP attempting variations")
	w.Hook(kit.Bash("touch denied")).Denies("tell the user", "!BLOCKED:")
}
