package e2e

import (
	"testing"

	"loopguard/test/kit"
)

// caselessWorld has its home folder on a disk that ignores case, as on a Mac.
func caselessWorld(t *testing.T) *kit.World {
	t.Parallel()
	return kit.NewIn(t, kit.CaselessFolder(t))
}

func TestUndoTakesBackARenameInCaseAlone(t *testing.T) {
	w := caselessWorld(t)
	task(w, "git mv src/app.py src/App.py", "--reviewer", "none").Want(0)
	w.Run("run_loop", "undo").Want(0)
	w.Run("ls", "src").Want(0, "app.py", "!App.py")
	kit.Contains(t, w.Read("src/app.py"), "print")
}

func TestABacklogLandsOnlyTheNewNameOfARename(t *testing.T) {
	w := caselessWorld(t)
	runList(w, []string{"file | do: git mv README.md Readme.md", "folder | do: mv src x; mv x Src"}, "--reviewer", "none").Want(0)
	branch := backlogOf(w, "done done").Branch
	if got := w.Git("ls-tree", "-r", "--name-only", branch); got != "Readme.md\nSrc/app.py\n" {
		t.Errorf("the branch has %q", got)
	}
}

func TestAWorkspaceIsTheSameInAnyCase(t *testing.T) {
	w := caselessWorld(t)
	typed := w.Path("~/CODE/Shop")
	other := w.In(typed).With("PWD=" + typed)
	task(w, changes, "--reviewer", "none").Want(0)
	other.Run("run_loop", "diff").Want(0, "+++ b/work")

	w.StartLoop()
	w.Hook(kit.Edit(typed + "/src/app.py")).Denies("change src/app.py")
	other.Run("loopguard", "pause").Want(0)
	w.Hook(kit.Edit("src/app.py")).Passes()
	w.Hook(kit.Edit(typed + "/src/app.py")).Passes()
	w.Hook(kit.Bash("rm -rf "+typed)).Want(0, "the whole workspace")
}
