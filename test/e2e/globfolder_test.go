package e2e

import (
	"testing"

	"loopguard/test/kit"
)

func TestAFoldersNameIsNoGlob(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"[work] shop", "a*b", "why?"} {
		t.Run("", func(t *testing.T) {
			w := world(t)
			w.Workspace = w.Path("~/" + name)
			w = w.In(".")
			w.Git("init", "-q")
			w.StartLoop()
			for _, command := range []string{"touch x", "echo a >x", "touch '{ws}/x'"} {
				w.Hook(kit.Bash(command)).Denies("run_loop.sh")
			}
		})
	}
}
