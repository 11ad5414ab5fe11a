package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// wantDenials checks that a write during a loop, and a danger, are both denied.
func wantDenials(w *kit.World) {
	w.T.Helper()
	w.Hook(kit.Edit(w.Path("a"))).Denies("run_loop.sh")
	w.Hook(bypassed(kit.Bash(forcePush))).Denies()
}

// onSmallDisk runs a script in which dir is a disk of 1 MiB, and "flood" fills that disk.
func onSmallDisk(w *kit.World, dir, script string) kit.Result {
	w.T.Helper()
	kit.Need(w.T, "mount")
	inside := unshared(w, "--mount").With("DISK=" + w.In(dir).Dir)
	const mount = `mount -t tmpfs -o size=1m tmpfs "$DISK"`
	if r := inside.Feed("").Run("sh", "-c", mount); r.Exit != 0 {
		w.T.Skip("this machine allows no tmpfs: " + r.Stderr)
	}
	return inside.With(`FLOOD=cat /dev/zero >"$DISK/flood" 2>/dev/null`).Run("sh", "-c", mount+` && cd "$PWD" || exit 9
		flood() { eval "$FLOOD"; }
		`+script)
}

func TestFullDiskCancelsNoDenial(t *testing.T) {
	w := world(t)
	w.Config("[approvals]\n" + gateway)
	w.StartLoop()
	for _, payload := range []string{kit.Edit("a"), kit.Bash(forcePush)} {
		onSmallDisk(w.Feed(w.Fill(payload)), stateDir, "flood; loopguard hook").Want(0, "no space").Reply().Denies()
	}
	onSmallDisk(w.Feed("not json"), stateDir, "flood; loopguard hook").Want(0).Reply().Passes()
}

func TestFullDiskBeforeARun(t *testing.T) {
	w := world(t)
	onSmallDisk(w, ".mam", `flood; run_loop --verify none --task t --worker "touch work"; echo "exit $?"; ls -A .mam >~/left`).Want(0, "exit 2", "no space", "fix: free")
	kit.Contains(t, w.Read("~/left"), "!loop-guard-active\n", "!.tmp-")
	if w.Exists("work") {
		t.Error("the worker ran")
	}
}

func TestFullDiskDuringARunLosesNothing(t *testing.T) {
	w := world(t)
	onSmallDisk(w, stateDir, `run_loop --verify none --task t --worker 'echo once >>work; [ -e ~/freed ] || eval "$FLOOD"'; echo "full $?"
		ls -A .mam >~/left; rm "$DISK/flood"; touch ~/freed
		run_loop --resume; echo "resumed $?"
		cp work ~/work; run_loop undo; echo "undone $?"`).Want(0, "full 1", "space left", "resumed 0", "undone 0")
	kit.Contains(t, w.Read("~/left"), "!loop-guard-active\n")
	if !strings.HasPrefix(w.Read("~/work"), "once\n") || w.Exists("work") {
		t.Errorf("the work was %q, and undo left %q", w.Read("~/work"), w.Read("work"))
	}
}

func TestACheckpointThatDoesNotFitLeavesTheDiskFree(t *testing.T) {
	w := world(t)
	onSmallDisk(w, stateDir, `for i in $(seq 150); do head -c 10000 /dev/urandom >f$i; done
		run_loop --verify none --task t --worker 'touch work'; echo "exit $?"
		head -c 800000 /dev/zero >"$DISK/room" && echo there is room`).Want(0, "exit 1", "does not fit", "ignore", "there is room")
}

func TestFullDiskKeepsSettingsWhole(t *testing.T) {
	w := world(t)
	onSmallDisk(w, ".claude", `echo '{"model":"a"}' >.claude/settings.json; flood
		loopguard install --project --host claude; echo "exit $?"; cat .claude/settings.json; ls -A .claude >~/left`).Want(0, "exit 1", "no space", "free", `{"model":"a"}`)
	kit.Contains(t, w.Read("~/left"), "!.tmp-")
}

func TestWithoutAUsableHome(t *testing.T) {
	t.Parallel()
	for name, home := range map[string]string{"unset": "", "missing": "{home}/locked/gone", "read-only": "{home}/locked", "a file": "{ws}/README.md"} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			kit.Check(t, os.Mkdir(w.Path("~/locked"), 0o555))
			if os.Getuid() == 0 {
				kit.Check(t, filepath.WalkDir(w.Workspace, func(path string, _ os.DirEntry, _ error) error { return os.Lchown(path, 65534, 65534) }))
			}
			user := asUser(w).With("HOME=" + w.Fill(home))
			w.Write("~/edit.json", w.Fill(kit.Edit("a")))
			task(user, "LOOPGUARD_ROLE=reviewer loopguard hook <"+w.Path("~/edit.json")+" >reply").Want(0)
			kit.Contains(t, w.Read("reply"), "Blocked", "run_loop.sh")
			user.Hook(kit.Edit("a")).Passes()
			user.Hook(bypassed(kit.Bash(forcePush))).Denies()
			user.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
			user.Run("loopguard", "uninstall", "--host", "claude").Want(0)
			before := tree(w)
			if r := user.Run("loopguard", "install", "--host", "claude", "--user"); r.Exit == 0 || !strings.Contains(r.Stderr, "fix:") {
				t.Errorf("install --user: exit %d: %s", r.Exit, r.Stderr)
			}
			wantTree(w, before)
		})
	}
}

func TestClosedOutputs(t *testing.T) {
	w := world(t)
	closed := func(redirect string) *kit.World { return w.Under("sh", "-c", `exec "$@" `+redirect, "sh") }
	for _, redirect := range []string{">&-", "2>&-", "<&- >&- 2>&-"} {
		task(closed(redirect), changes+"; echo out; echo err >&2").Want(0)
		w.Run("run_loop", "status", "--json").Want(0, `"done"`)
		wantReleased(w)
		closed(redirect).Run("loopguard", "install", "--project", "--host", "claude").Want(0)
		w.Run("loopguard", "validate", ".claude/settings.json").Want(0)
		closed(redirect).Run("loopguard", "uninstall", "--host", "claude").Want(0)
	}
	w.Config("unknown = 1") // so that the hook has something to say on stderr
	w.StartLoop()
	wantDenials(closed("2>&-"))
	closed("<&-").Hook("").Passes()
	closed(">&-").Hook(kit.Edit("unheard"))
	w.Run("loopguard", "log").Want(0, "unheard")
}

func TestARunOutlivesItsReader(t *testing.T) {
	w := world(t)
	reader, writer, err := os.Pipe()
	kit.Check(t, err)
	kit.Check(t, reader.Close())
	defer writer.Close()
	cmd := w.Command("run_loop", "--verify", "none", "--task", "t", "--worker", changes)
	cmd.Stdout = writer
	w.Launch(cmd).Wait().Want(0)
	w.Run("run_loop", "status", "--json").Want(0, `"done"`)
	wantReleased(w)
}

func TestDeletedWorkingFolder(t *testing.T) {
	w := world(t)
	gone := w.Under("sh", "-c", `mkdir gone && cd gone && rmdir ../gone && exec "$@"`, "sh")
	task(gone, changes).Want(2, "fix:")
	wantClearEnd(t, gone.Run("loopguard", "install", "--project", "--host", "claude"), "install")
	wantClearEnd(t, task(w.In("sub"), "rmdir ../sub; echo x >"+w.Path("kept"), "--verify", "true"), "a worker that deletes its folder")
	wantReleased(w)
	w.Run("run_loop", "diff").Want(0, "kept")
	w.StartLoop()
	wantDenials(gone)
	gone.Hook(strings.Replace(kit.Edit("a"), "{ws}", "{ws}/gone", 1)).Denies("run_loop.sh")
}

func TestOddPaths(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"two words", "new\nline", "café 日本", `-a'b"c$d:f\g`} {
		t.Run("", func(t *testing.T) {
			w := world(t)
			w.Workspace = w.Path("~/" + name + "/" + name)
			w = w.In(".").With("HOME=" + filepath.Dir(w.Workspace))
			w.Git("init", "-q")
			w.Write(name, "before\n")
			w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
			w.Run("loopguard", "install", "--host", "hermes", "--user").Want(0)
			w.Run("loopguard", "validate", ".claude/settings.json").Want(0)
			w.Run("loopguard", "uninstall", "--host", "claude").Want(0)

			task(w.With("FILE="+name), `echo after >"./$FILE"; mkdir "./$FILE.d"; touch "./$FILE.d/$FILE"`).Want(0)
			w.Run("run_loop", "diff").Want(0, "+after")
			w.Run("run_loop", "undo").Want(0)
			if w.Read(name) != "before\n" || w.Exists(name+".d/"+name) || w.Exists(".claude") {
				t.Errorf("left %q", w.Files("."))
			}

			w.StartLoop()
			for _, payload := range []string{kit.Edit(name), kit.Bash("touch './" + strings.ReplaceAll(name, "'", `'\''`) + "'")} {
				w.Hook(strings.Replace(payload, `"{ws}"`, kit.Quote(w.Workspace), 1)).Denies("run_loop.sh")
			}
		})
	}
}

// bypassed is the payload from a host that shows no prompts, so that a danger is denied rather than asked about.
func bypassed(payload string) string {
	return strings.Replace(payload, `"default"`, `"bypassPermissions"`, 1)
}
