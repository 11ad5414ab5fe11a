// Package marker is the file by which a loop tells the hook that it is running:
// how to hold it, and how to tell a live one from one that a crash left.
package marker

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

const (
	// Dir is the marker's folder, in the workspace root.
	Dir = runs.InTreeDir
	// Env names a file to use in place of the workspace's own marker.
	Env = "MAM_LOOP_GUARD_MARKER"

	name         = "loop-guard-active"
	lstartLayout = "Mon Jan 2 15:04:05 2006"
	maxSize      = 64 << 10
	// drift is how far two readings of one start time may differ, since the system derives them from its uptime.
	drift = 2 * time.Second
)

// Marker is the content of a marker file, and where it was found.
type Marker struct {
	Root    string // the workspace that it governs
	Path    string
	PID     int
	Lstart  string // when that process started, as ps -o lstart prints it
	Started time.Time
	Run     string
	// Protect is the globs that the worker may not write, and Mend the files among them that it may put back.
	// Each is a text of lines, and not a slice, so that markers can be compared with ==.
	Protect, Mend string
}

// Path is where the marker of the workspace root is, for a process that works in root.
func Path(root string) string {
	if path := os.Getenv(Env); path != "" {
		return workspace.Join(root, path)
	}
	return filepath.Join(root, Dir, name)
}

// Read returns the marker of root, live or not.
func Read(root string) (Marker, bool) { return read(root, Path(root)) }

func read(root, path string) (Marker, bool) {
	data, err := store.ReadFile(path, maxSize)
	if err != nil {
		return Marker{}, false
	}
	m := Parse(data)
	m.Root, m.Path = root, path
	return m, true
}

// Parse reads a marker's lines. What is missing or garbled stays zero.
func Parse(data []byte) Marker {
	var m Marker
	for line := range strings.Lines(store.Text(data)) {
		key, value, _ := strings.Cut(line, "=")
		exact := strings.TrimSuffix(value, "\n") + "\n"
		value = strings.Join(strings.Fields(value), " ")
		switch strings.TrimSpace(key) {
		case "pid":
			m.PID, _ = strconv.Atoi(value)
		case "lstart":
			m.Lstart = value
		case "started":
			m.Started, _ = time.Parse(time.RFC3339, value)
		case "run":
			m.Run = value
		case "protect":
			m.Protect += exact
		case "mend":
			m.Mend += exact
		}
	}
	return m
}

func (m Marker) format() []byte {
	text := fmt.Appendf(nil, "pid=%d\nlstart=%s\nstarted=%s\nrun=%s\n",
		m.PID, m.Lstart, m.Started.UTC().Format(time.RFC3339), m.Run)
	for glob := range strings.Lines(m.Protect) {
		text = append(text, "protect="+glob...)
	}
	for name := range strings.Lines(m.Mend) {
		text = append(text, "mend="+name...)
	}
	return text
}

// Governing finds the nearest live marker at or above a resolved path. own reports whether a folder is one of the
// caller's workspaces: only for those does the variable Env move the marker.
func Governing(path string, own func(dir string) bool) (Marker, bool) {
	moved := os.Getenv(Env) != ""
	for dir := range workspace.Upward(path) {
		file := filepath.Join(dir, Dir, name)
		if moved && own(dir) {
			file = Path(dir)
		}
		if m, ok := read(dir, file); ok && m.Live() {
			m.Root = workspace.Spelling(m.Root)
			return m, !worktreeBetween(path, dir)
		}
	}
	return Marker{}, false
}

// Over is Governing for a command that is run in the workspace at root.
func Over(root string) (Marker, bool) {
	return Governing(root, func(dir string) bool { return dir == root })
}

// worktreeBetween reports whether path is in a linked git worktree below root, which is a workspace of its own.
func worktreeBetween(path, root string) bool {
	for dir := range workspace.Upward(path) {
		if dir == root || workspace.IsLinkedWorktree(dir) {
			return dir != root
		}
	}
	return false
}

// Live reports whether the loop that wrote m is still running. The lock comes
// first: it is freed on SIGKILL, and it is visible across PID namespaces.
func (m Marker) Live() bool { return store.Held(lockPath(m.Path)) || m.WriterIsAlive() }

// WriterIsAlive reports whether m's pid is still the process that wrote it.
// It compares start times because pids are reused.
func (m Marker) WriterIsAlive() bool {
	p, ok := proc.Find(m.PID)
	if !ok || p.Zombie || p.UID != os.Getuid() {
		return false
	}
	if m.Lstart == "" {
		info, err := os.Stat(m.Path)
		// With no start time to compare, the process must at least be older than the file. The extra second is for file
		// systems that round their times down.
		return m.PID > 1 && err == nil && p.Started.Before(info.ModTime().Add(time.Second))
	}
	// Comparing wall-clock readings avoids the hour that occurs twice when daylight saving ends.
	claimed, err := time.Parse(lstartLayout, m.Lstart)
	_, offset := p.Started.Zone()
	actual := p.Started.Truncate(time.Second).Add(time.Duration(offset) * time.Second)
	return err == nil && actual.Sub(claimed).Abs() <= drift
}

func lockPath(marker string) string { return marker + ".lock" }
