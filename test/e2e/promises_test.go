package e2e

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/test/kit"
)

var stories = flag.Int("stories", 8, "how many runs TestDoneIsTrueAndUndoLosesNothing makes")

// Each acts inside the scratch workspace. UNIQUE is a text that no other file has.
var (
	workerActs = []string{
		"echo UNIQUE >>one/plain", "echo UNIQUE >two/made", "mkdir -p fresh/a && echo UNIQUE >fresh/a/b", "rm -f bin/plain",
		"rm -rf two", "mv one moved", "mv one/nested two/", "mv .env .env.bak", "mv data kept", "mv .env two/plain",
		"echo two >>.gitignore", "rm -f .gitignore", "chmod 700 bin; chmod 640 bin/plain", "git clean -fdq", "git clean -ffdxq",
		"git stash -q", "git stash -aq && git stash pop -q", "git add -A && git commit -qm UNIQUE", "git checkout -qb UNIQUE",
		"echo bad >state", "echo UNIQUE >generated",
	}
	userActs = []string{
		"true", "echo UNIQUE >mine", "echo UNIQUE >>README.md", "mv ../outside/a two/ || true", "mv ../outside/b .",
		"echo bad >state", "echo UNIQUE >>state", "mkdir empty",
	}
)

const (
	check  = "grep -q good state && ! grep -q bad state"
	verify = check + " && echo generated >generated"
)

// contentsOf lists the contents of the files in the workspace, bar run_loop's own and its repository's.
func contentsOf(w *kit.World) map[[32]byte]string {
	contents := map[[32]byte]string{}
	for path := range treeOf(w, ".") {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && !strings.Contains(path, "/.mam/") {
			contents[sha256.Sum256([]byte(w.Read(path)))] = path
		}
	}
	return contents
}

func TestDoneIsTrueAndUndoLosesNothing(t *testing.T) {
	t.Parallel()
	for seed := range *stories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { tellStory(world(t), rand.New(rand.NewPCG(uint64(seed), 13))) })
	}
}

func tellStory(w *kit.World, r *rand.Rand) {
	acts := func(count int, from []string) (script string) {
		for range count {
			script += strings.ReplaceAll(pick(r, from...), "UNIQUE", fmt.Sprint("u", r.Uint32())) + "; sleep 0.01\n"
		}
		w.T.Log(script)
		return script
	}
	randomProject(w, r)
	w.Write(".gitignore", "*.secret\n.env\n/data/\n")
	for _, name := range []string{".env", "data/a.db", "../outside/a", "../outside/b"} {
		w.Write(name, "swordfish "+name)
	}
	worker := "case $LOOPGUARD_ROUND in 1) " + acts(3, workerActs) + ";; 2) " + acts(2, workerActs) + ";; esac"
	worker += pick(r, "; echo good >state", "; [ $LOOPGUARD_ROUND = 1 ] || echo good >state")
	args := []string{"--task", "t", "--worker", worker, "--verify", verify, "--reviewer", "cat >>~/prompts; sleep 0.05; echo VERDICT: APPROVE"}

	run := w.Start("run_loop", args...)
	if r.IntN(3) > 0 {
		kit.Eventually(w.T, "it has begun", func() bool { return w.Exists(runsHome(w) + "/latest-run.json") })
		time.Sleep(time.Duration(r.IntN(600)) * time.Millisecond)
		run.Signal(syscall.SIGKILL)
	}
	ended := run.Wait()
	if ended.Exit < 0 && resultOf(w, w.Run("run_loop", "status", "--json")).Status != "done" {
		time.Sleep(500 * time.Millisecond) // the step's last moment is known no more closely
		w.Run("sh", "-c", acts(2, userActs))
		if r.IntN(3) > 0 {
			ended = w.Run("run_loop", "--resume")
		}
	}
	if ended.Exit == 0 && w.Run("sh", "-c", check).Exit != 0 {
		w.T.Errorf("it is done, and verify fails:\n%s", ended.Stdout)
	}
	kit.Contains(w.T, ended.Stdout, "!put that right", "!checkpoint is missing")
	wantLosslessUndo(w)
}

func wantLosslessUndo(w *kit.World) {
	before := contentsOf(w)
	undo := w.Run("run_loop", "undo")
	if undo.Exit != 0 && !strings.Contains(undo.Stderr, "conflict") {
		undo.Want(1, "could not be put back")
	}
	reachable := contentsOf(w)
	for _, save := range savesOf(w) {
		w.Run("loopguard", "restore", save.ID)
	}
	for content := range contentsOf(w) {
		reachable[content] = "restored"
	}
	for content, path := range before {
		if reachable[content] == "" {
			w.T.Errorf("%q is lost:\n%s", path, undo.Stdout)
		}
	}
}
