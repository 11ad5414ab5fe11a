package e2e

import (
	"testing"

	"loopguard/test/kit"
)

func TestAPushWithALeaseIsHeldOnlyIfItGoesToTheTrunk(t *testing.T) {
	const push = "git push --force-with-lease"
	w := world(t)
	w.Config("approvals.surface = 'gateway'")
	w.Git("branch", "-M", "main")
	w.Git("remote", "add", "origin", w.Path("~/remote"))
	w.Git("update-ref", "refs/remotes/origin/release", "HEAD")
	w.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release")
	w.Git("branch", "fix")
	for _, command := range []string{push, push + " origin HEAD", push + " origin fix:release"} {
		w.Hook(kit.Bash(command)).Denies("force-push")
	}
	w.Hook(kit.Bash("git switch fix && " + push)).Passes()

	w.Git("switch", "-q", "fix")
	w.Hook(kit.Bash(push)).Passes()
	w.Hook(kit.Bash("git checkout main && " + push)).Denies("force-push")
	w.Git("config", "branch.fix.merge", "refs/heads/main")
	w.Hook(kit.Bash(push)).Denies("force-push")
	w.Hook(kit.Bash(push + " origin HEAD")).Passes()
}

func TestInALoopAPackageScriptIsDeniedIfItWritesSources(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", "lib/\n")
	w.Write("package.json", `{"scripts": {
		"check": "prettier --write .", "ci": "tsc --noEmit && npm run check", "stamp": "echo 1 >src/version.ts",
		"prebuild": "rm -rf lib dist", "build": "tsc && mkdir -p out && cp README.md lib/ && chmod +x bin/cli",
		"test": "prettier --check . && jest >test.log"
	}}`)
	w.Hook(kit.Bash("npm run check; npm run build")).Passes()
	w.StartLoop()
	for _, command := range []string{"npm run check", "cd src && pnpm ci", "yarn stamp"} {
		w.Hook(kit.Bash(command)).Denies("a loop is live")
	}
	w.Hook(kit.Bash("npm run build && npm test")).Passes()
	w.Hook(kit.Bash("run_loop --task t --verify 'npm run check'")).Passes()
}

func TestTheShellOfTheHostDecidesHowAnArrayIsRead(t *testing.T) {
	const command = "files=(/tmp/a src/app.py); rm ${files[1]}"
	w := world(t)
	w.StartLoop()
	w.With("SHELL=/bin/zsh").Hook(kit.Bash(command)).Passes()
	w.With("SHELL=/bin/bash").Hook(kit.Bash(command)).Denies("src/app.py")
}

func TestWhatDittoOverwritesIsSaved(t *testing.T) {
	w := world(t)
	w.Write("tpl/app.py", "template\n")
	w.Write("src/app.py", "the only copy\n")
	w.Hook(kit.Bash("ditto tpl src")).Passes()
	w.Write("src/app.py", "template\n")
	w.Run("loopguard", "restore", "src/app.py").Want(0)
	kit.Contains(t, w.Read("src/app.py"), "the only copy")
}
