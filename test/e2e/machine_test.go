package e2e

import (
	"os/exec"
	"syscall"
	"testing"

	"loopguard/test/kit"
)

// standInGit puts a git on PATH that runs a script, and then hands over to the real one.
func standInGit(w *kit.World, script string) {
	git, err := exec.LookPath("git")
	kit.Check(w.T, err)
	w.Program("git", script+"\nexec '"+git+"' \"$@\"")
}

func TestARunRefusesAGitThatIsTooOld(t *testing.T) {
	w := world(t)
	standInGit(w, `if [ "$1" = version ]; then cat ~/version; exit; fi`)
	w.Write("~/version", "git version 2.25.1\n")
	task(w, changes).Want(2, "git 2.25 is too old", "2.30")
	runList(w, []string{"a"}).Want(2, "git 2.25 is too old")
	for _, version := range []string{"2.30.2", "2.39.5 (Apple Git-154)", "3.0.0.windows.1", "unknown"} {
		w.Write("~/version", "git version "+version+"\n")
		task(w, changes).Want(0)
	}
}

func TestADiscardIsSavedByAGitWithoutConfigEnv(t *testing.T) {
	w := world(t)
	standInGit(w, `case "$*" in *--config-env*) echo "unknown option" >&2; exit 129; esac`)
	w.Git("config", "filter.lfs.clean", "false")
	w.Git("config", "filter.lfs.required", "true")
	w.Write(".git/info/attributes", "* filter=lfs")
	w.Write("README.md", "# Work\n")
	w.Hook(kit.Bash("git restore README.md")).Passes()
	w.Write("README.md", "lost")
	w.Run("loopguard", "restore").Want(0)
	kit.Contains(t, w.Read("README.md"), "# Work")
}

func TestARepositoryOfAnotherUserGetsItsCauseAndFix(t *testing.T) {
	w := world(t)
	// Git keeps this variable for its own tests, and loopguard hands it no GIT_ variable.
	standInGit(w, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	if w.Run("sh", "-c", "git status").Exit == 0 {
		t.Skip("this git does not check who owns a repository")
	}
	runList(w, []string{"a"}).Want(2, "another user owns it", "safe.directory "+w.Workspace, "!no commit")
	task(w, changes).Want(0, "another user owns it")
	w.Run("git", "config", "--global", "--add", "safe.directory", w.Workspace).Want(0)
	task(w, changes).Want(0, "!another user")
}

func TestTheMachineIsKeptAwakeUntilARunEnds(t *testing.T) {
	t.Parallel()
	const inhibitor = `echo "$@" >~/asked; while [ "${1#-}" != "$1" ]; do shift; done; echo $$ >~/inhibitor; exec "$@"`
	const waits = "touch ~/working; until [ -e ~/go ]; do sleep 0.05; done; " + changes
	for program, asked := range map[string]string{"caffeinate": "-i", "systemd-inhibit": "--what=idle:sleep"} {
		for name, end := range map[string]func(*kit.World, *kit.Process){
			"finished": func(w *kit.World, _ *kit.Process) { w.Write("~/go", "") },
			"killed":   func(_ *kit.World, run *kit.Process) { run.Signal(syscall.SIGKILL) },
		} {
			t.Run(program+" "+name, func(t *testing.T) {
				w := world(t)
				w.Program(program, inhibitor)
				run := w.Start("run_loop", "--task", "t", "--verify", "none", "--worker", waits)
				w.Await("~/working")
				pid := w.PID("~/inhibitor")
				if kit.Contains(t, w.Read("~/asked"), asked); !kit.Alive(pid) {
					t.Fatal("the inhibitor has ended before the run")
				}
				end(w, run)
				kit.Eventually(t, "the inhibitor ends", func() bool { return !kit.Alive(pid) })
			})
		}
	}
}

func TestAnInhibitorThatFailsFailsNoRun(t *testing.T) {
	w := world(t)
	w.Program("systemd-inhibit", "touch ~/asked; echo Access denied >&2; exit 1")
	task(w, changes).Want(0, "!Access denied")
	w.Await("~/asked")
}
