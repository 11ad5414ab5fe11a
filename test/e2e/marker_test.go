package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/test/kit"
)

const markerFile = ".mam/loop-guard-active"

func agy(tool string) string {
	return `{"toolCall":{"name":"` + tool + `"},"workspacePaths":["{ws}"],"transcriptPath":"{transcript}"}`
}

// wantEdits checks the verdict on each of Antigravity's edit tools.
func wantEdits(w *kit.World, denied bool) {
	w.T.Helper()
	for _, tool := range []string{"file_change", "edit_notebook", "write_blob"} {
		if reply := w.Hook(agy(tool)); denied {
			reply.Denies("run_loop.sh")
		} else if reply.Stdout != `{"decision":"allow"}`+"\n" {
			w.T.Errorf("%s: want allow, got %q", tool, reply.Stdout)
		}
	}
}

func lstart(w *kit.World, pid int) string {
	kit.Need(w.T, "ps")
	return strings.TrimSpace(w.With("LC_ALL=C").Run("ps", "-o", "lstart=", "-p", strconv.Itoa(pid)).Want(0).Stdout)
}

// markerOf is the marker that a shell script would write for pid.
func markerOf(w *kit.World, pid int) string {
	return fmt.Sprintf("pid=%d\nlstart=%s\n", pid, lstart(w, pid))
}

func TestA1NoMarkerPassesAndWritesNothing(t *testing.T) {
	w := world(t)
	wantEdits(w, false)
	w.Hook(kit.Bash("true")).Passes() // The first call of each turn has a checkpoint taken.
	before := len(w.Files("~/"))
	w.Hook(kit.Edit("src/new.py")).Passes()
	w.Hook(kit.Bash("go test ./... | tee out.log")).Passes()
	if after := w.Files("~/"); len(after) != before {
		t.Errorf("a pass left files: %q", after)
	}
	w.Hook(w.Fixture("payloads/antigravity/edit-1.5.json")).Passes() // it replaces a file, which is saved
}

func TestA2LiveMarkerDenies(t *testing.T) {
	w := world(t)
	plain := markerOf(w, os.Getpid())
	for _, text := range []string{
		plain,
		plain + "started=2026-12-25T07:32:10Z\n",
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		strings.ReplaceAll(plain, "=", " = "),
		fmt.Sprintf("pid=%d", os.Getpid()),
	} {
		w.Write(markerFile, text)
		wantEdits(w, true)
	}
	if w.Exists(markerFile + ".lock") {
		t.Error("the probe created the lock file")
	}
}

func TestMarkerPathFromTheEnvironment(t *testing.T) {
	w := world(t)
	moved := w.With("MAM_LOOP_GUARD_MARKER=" + w.Path("~/elsewhere/marker"))
	loop := moved.StartLoop()
	wantEdits(moved, true)
	moved.Hook(kit.Edit("{home}/notes.md")).Passes()
	wantEdits(w, false)
	loop.Finish()
	wantEdits(moved, false)
}

func TestA3OtherToolsPass(t *testing.T) {
	w := world(t)
	w.StartLoop()
	for _, tool := range []string{"run_command", "view_file", "grep_search"} {
		w.Hook(agy(tool)).Want(0, `{"decision":"allow"}`)
	}
}

func TestA9ToA12StaleMarkersPass(t *testing.T) {
	t.Parallel()
	for name, marker := range map[string]func(w *kit.World) string{
		"A9 dead": func(w *kit.World) string {
			p := w.Start("sleep", "600")
			text := markerOf(w, p.PID)
			p.Signal(syscall.SIGKILL)
			p.Wait()
			return text
		},
		"zombie": func(w *kit.World) string {
			p := w.Start("sleep", "600")
			text := markerOf(w, p.PID)
			p.Signal(syscall.SIGKILL)
			kit.Eventually(w.T, "it is a zombie", func() bool { return !kit.Alive(p.PID) })
			return text
		},
		"A10 reused":             func(*kit.World) string { return fmt.Sprintf("pid=%d\nlstart=Fri Jan 1 00:00:00 1999\n", os.Getpid()) },
		"A11 foreign":            func(w *kit.World) string { return markerOf(w, foreignPID(w)) },
		"A11 foreign, no lstart": func(w *kit.World) string { return fmt.Sprintf("pid=%d\n", foreignPID(w)) },
		"A12 init":               func(*kit.World) string { return "pid=1" },
		"garbled lstart":         func(*kit.World) string { return fmt.Sprintf("pid=%d\nlstart=soon\n", os.Getpid()) },
		"negative":               func(*kit.World) string { return "pid=-1" },
		"empty":                  func(*kit.World) string { return "" },
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Write(markerFile, marker(w))
			wantEdits(w, false)
		})
	}
}

func foreignPID(w *kit.World) int {
	kit.Need(w.T, "ps")
	if os.Getuid() == 0 {
		pid := asUser(w).Start("sleep", "600").PID
		kit.Eventually(w.T, "it has changed user", func() bool {
			return strings.Contains(w.Run("ps", "-o", "uid=", "-p", strconv.Itoa(pid)).Stdout, "65534")
		})
		return pid
	}
	for line := range strings.Lines(w.Run("ps", "-A", "-o", "pid=", "-o", "uid=").Stdout) {
		var pid, uid int
		if _, err := fmt.Sscan(line, &pid, &uid); err == nil && pid > 1 && uid != os.Getuid() {
			return pid
		}
	}
	w.T.Skip("no other user has a process here")
	return 0
}

func TestPidYoungerThanItsMarkerIsStale(t *testing.T) {
	w := world(t)
	path := w.Write(markerFile, fmt.Sprintf("pid=%d\n", w.Start("sleep", "600").PID))
	kit.Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
	wantEdits(w, false)
}

func TestAnotherTimeZone(t *testing.T) {
	w := world(t)
	seoul, denver := w.With("TZ=Asia/Seoul"), w.With("TZ=America/Denver")
	w.Write(markerFile, markerOf(seoul, os.Getpid()))
	wantEdits(seoul, true)
	kit.Check(t, os.Remove(w.Path(markerFile)))
	seoul.StartLoop()
	wantEdits(denver, true)
}

func TestAnotherPIDNamespace(t *testing.T) {
	w := world(t)
	inside := unshared(w, "--pid", "--fork", "--mount-proc")
	loop := w.StartLoop()
	wantEdits(inside, true)
	loop.Finish()
	loop = inside.StartLoop()
	wantEdits(w, true)
	loop.Finish()
	wantEdits(w, false)
}
