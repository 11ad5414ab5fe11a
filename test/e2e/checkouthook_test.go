package e2e

import (
	"fmt"
	"os"
	"testing"

	"loopguard/test/kit"
)

// inCheckout clones the workspace to where a task's checkout lies, and returns the world of that task's worker.
func inCheckout(w *kit.World) *kit.World {
	const checkout = "~/.local/share/loopguard/worktrees/run-1"
	w.Git("clone", "-q", ".", w.Path(checkout))
	task := w.In(checkout).With("LOOPGUARD_RUN=run-1", "LOOPGUARD_ROLE=worker",
		"LOOPGUARD_WORKTREE="+w.Path(checkout), "LOOPGUARD_ORIGIN="+w.Workspace)
	task.Workspace = task.Dir
	return task
}

func TestAGitDiscardInACheckoutPassesAndIsSaved(t *testing.T) {
	w := world(t)
	task := inCheckout(w)
	task.Write("README.md", "stashed")
	task.Git("stash", "-q")
	task.Write("src/app.py", "the worker's edit")
	for _, command := range []string{"git stash clear", "cd src && git checkout .", "git reset --hard && git clean -fd"} {
		task.Hook(kit.Bash(command)).Passes()
	}
	task.Git("reset", "--hard")
	w.Run("loopguard", "restore").Want(0, "app.py")
	kit.Contains(t, task.Read("src/app.py"), "the worker's edit")

	w.Git("clone", "-q", ".", w.Path("~/code/library"))
	w.Write("~/code/library/README.md", "the user's edit")
	task.Hook(kit.Bash("git -C ~/code/library reset --hard")).Denies("not committed")
}

func TestATaskCannotChangeTheUsersTreeOrAnotherCheckout(t *testing.T) {
	w := world(t)
	task := inCheckout(w)
	for _, command := range []string{
		"touch ~/code/shop/a", "git -C ~/code/shop stash clear", "cd ~/code/shop && git branch -D topic",
		"echo x >>~/code/shop/.git/config", "rm -rf ~/code", "touch ../run-2/a", "rm ../run-1.private/index",
	} {
		task.Hook(kit.Bash(command)).Denies("user's tree or another task's")
	}
	task.Hook(kit.Bash("cp ~/code/shop/README.md a; git -C ~/code/shop log; touch ~/code/notes")).Passes()
}

func TestTheUsersConfigAndGrantsHoldInACheckoutAndItsSubmodules(t *testing.T) {
	w := world(t)
	w.Write(".loopguard.toml", "[[rules]]\nmatch = 'make deploy'\naction = 'deny'")
	task := inCheckout(w)
	task.Git("init", "-q", "vendor/library")
	nested := task.In("vendor/library")
	nested.Workspace = nested.Dir
	w.Hook(kit.Bash("dropdb shop"))
	w.Run("loopguard", "approve", "--always").Want(0)
	for _, place := range []*kit.World{task, nested} {
		place.Hook(kit.Bash("make deploy")).Denies()
		place.Hook(kit.Bash("dropdb shop")).Passes()
	}
}

// A save of many files leaves to git those that git holds, and a checkout's own repository does not last.
func TestASaveInACheckoutOutlastsItsRepository(t *testing.T) {
	w := world(t)
	for i := range 250 {
		w.Write(fmt.Sprint("docs/page", i), fmt.Sprint("page ", i))
	}
	w.Git("add", ".")
	w.Git("commit", "-qm", "pages")
	task := inCheckout(w)
	task.Write("docs/page0", "committed by the worker")
	task.Git("commit", "-qam", "work")
	task.Hook(kit.Bash("rm -rf docs")).Passes()
	kit.Check(t, os.RemoveAll(task.Path("docs")))
	kit.Check(t, os.RemoveAll(task.Path(".git")))
	w.Run("loopguard", "restore").Want(0)
	kit.Contains(t, task.Read("docs/page0")+task.Read("docs/page249"), "committed by the worker", "page 249")
}
