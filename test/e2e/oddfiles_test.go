package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"loopguard/test/kit"
)

const (
	stateDir   = "~/.local/state/loopguard"
	userConfig = "~/.config/loopguard/config.toml"
)

// oddities each make something at a path where a file is expected.
var oddities = map[string]func(w *kit.World, path string){
	"FIFO":         func(w *kit.World, path string) { kit.Check(w.T, syscall.Mkfifo(path, 0o600)) },
	"folder":       func(w *kit.World, path string) { w.Write(path+"/inside", "x") },
	"link to self": func(w *kit.World, path string) { kit.Check(w.T, os.Symlink(path, path)) },
	"garbage":      func(w *kit.World, path string) { w.Write(path, "\x00\xff{[garbage") },
	"device": func(w *kit.World, path string) {
		// Root gets a node of its own: through a link, a fault could replace the machine's.
		if os.Getuid() != 0 {
			kit.Check(w.T, os.Symlink("/dev/zero", path))
		} else if r := w.Run("cp", "-R", "/dev/zero", path); r.Exit != 0 {
			w.T.Skip("this machine allows no new devices: " + r.Stderr)
		}
	},
}

// forEachOddity runs test with a function that puts that oddity in place of a file.
func forEachOddity(t *testing.T, test func(w *kit.World, spoil func(name string))) {
	for kind, create := range oddities {
		t.Run(kind, func(t *testing.T) {
			w := world(t)
			test(w, func(name string) {
				path := w.Path(name)
				kit.Check(t, os.RemoveAll(path))
				kit.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
				create(w, path)
			})
		})
	}
}

func filesUnder(w *kit.World, dir string) (files []string) {
	for _, path := range w.Files(dir) {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			files = append(files, path)
		}
	}
	return files
}

// wantClearEnd checks that a command succeeded, or else said what to do.
func wantClearEnd(t testing.TB, r kit.Result, after string) {
	t.Helper()
	said := r.Stdout + r.Stderr
	advises := strings.Contains(said, "fix:") || strings.Contains(said, "--resume")
	if r.Exit < 0 || r.Exit > 3 || r.Exit != 0 && !advises || strings.Contains(said, "goroutine ") {
		t.Errorf("%s: exit %d: %s", after, r.Exit, said)
	}
}

func TestOddInputFilesNeitherWedgeNorLiftAGuard(t *testing.T) {
	t.Parallel()
	forEachOddity(t, func(w *kit.World, spoil func(string)) {
		for _, name := range []string{markerFile, markerFile + ".lock", ".mam/latest-run.json", userConfig, ".loopguard.toml", kit.TranscriptFile, "~/run.sh"} {
			spoil(name)
		}
		w.Hook(kit.Edit("a")).Passes().Want(0, "!"+outOfTime)
		w.Hook(bypassed(kit.Bash("sh ~/run.sh; "+forcePush))).Denies().Want(0, "!"+outOfTime)
		w.Write(markerFile+".new", markerOf(w, os.Getpid()))
		kit.Check(w.T, os.RemoveAll(w.Path(markerFile)))
		kit.Check(w.T, os.Rename(w.Path(markerFile+".new"), w.Path(markerFile)))
		w.Hook(kit.Edit("a")).Denies("run_loop.sh")
	})
}

func TestOddStateLeavesADenialADenial(t *testing.T) {
	t.Parallel()
	forEachOddity(t, func(w *kit.World, spoil func(string)) {
		w.Config("[approvals]\n" + gateway)
		w.Write(kit.TranscriptFile, `{"content":"/multi-agent-mux-loop go"}`)
		denials := func() {
			w.Hook(kit.Edit("a")).Denies("run_loop.sh")
			w.Hook(kit.Bash(forcePush)).Denies()
		}
		w.Run("loopguard", "pause").Want(0)
		w.Run("loopguard", "restarts", "record").Want(0)
		w.Hook(kit.Prompt(invocation))
		w.Hook(kit.Bash(forcePush)).Denies()
		state := filesUnder(w, stateDir)
		// The locks come second, since one that cannot be taken hides what happens to its record.
		for _, locks := range []bool{false, true} {
			for _, path := range state {
				if locks || !strings.HasSuffix(path, ".lock") {
					spoil(path)
				}
			}
			denials()
			for _, command := range []string{"status", "log", "pending"} {
				wantClearEnd(w.T, w.Run("loopguard", command), command)
			}
		}
		spoil(stateDir)
		denials()
	})
}

func TestOddLoopFilesEndARunClearly(t *testing.T) {
	t.Parallel()
	forEachOddity(t, func(w *kit.World, spoil func(string)) {
		task(w, changes).Want(0)
		w.Run("cp", "-R", ".mam", runsHome(w), w.In("~/sound").Dir).Want(0)
		for _, path := range loopFiles(w) {
			spoil(path)
			wantClearEnd(w.T, w.Run("run_loop", "diff"), "diff with "+path)
			wantClearEnd(w.T, task(w, changes), "a run with "+path)
			w.Hook(kit.Edit("a")).Passes()
			for _, dir := range []string{w.Path(".mam"), runsHome(w)} {
				kit.Check(w.T, os.RemoveAll(dir))
				w.Run("cp", "-R", w.Path("~/sound/"+filepath.Base(dir)), dir).Want(0)
			}
		}
		if w.Read("src/app.py") != "print('hi')\n" {
			w.T.Error("the user's file has changed")
		}
	})
}

// loopFiles lists what run_loop keeps outside the history.
func loopFiles(w *kit.World) []string {
	return slices.Concat([]string{markerFile}, filesUnder(w, ".mam"), filesUnder(w, runsHome(w)))
}

func TestOddJournalFilesAreReported(t *testing.T) {
	t.Parallel()
	forEachOddity(t, func(w *kit.World, spoil func(string)) {
		folder := runsHome(w) + "/runs/" + resultOf(w, task(w, changes, "--json").Want(0)).ID
		spoil(folder + "/log")
		wantClearEnd(w.T, w.Run("run_loop", "log"), "log")
		spoil(folder + "/run.json")
		for _, command := range []string{"status", "wait", "--resume", "undo"} {
			w.Run("run_loop", command).Want(2, "run.json", "fix:")
		}
		wantReleased(w)
	})
}

func TestAnOddTaskFileStartsNoRun(t *testing.T) {
	t.Parallel()
	forEachOddity(t, func(w *kit.World, spoil func(string)) {
		spoil("~/task.md")
		capped(w).Run("run_loop", "--task-file", w.Path("~/task.md"), "--worker", changes).Want(2, "task", "fix:")
		if w.Exists(".mam") {
			w.T.Error("it left .mam behind")
		}
	})
}

func TestInstallLeavesOddSettingsAlone(t *testing.T) {
	t.Parallel()
	forEachOddity(t, func(w *kit.World, spoil func(string)) {
		for host, file := range map[string]string{"claude": ".claude/settings.json", "hermes": "~/.hermes/config.yaml"} {
			spoil(file)
			before, err := os.Lstat(w.Path(file))
			kit.Check(w.T, err)
			w.Run("loopguard", "install", "--project", "--host", host).Want(1, filepath.Base(file), "left alone", "fix:")
			wantClearEnd(w.T, w.Run("loopguard", "uninstall", "--host", host), "uninstall")
			w.Run("loopguard", "validate", w.Path(file)).Want(1, filepath.Base(file))
			if after, err := os.Lstat(w.Path(file)); err != nil || !os.SameFile(before, after) {
				w.T.Errorf("%s was replaced: %v", file, err)
			}
		}
	})
}
