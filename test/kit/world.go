package kit

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// World is a scratch HOME with one git workspace, and an environment that knows nothing else.
type World struct {
	T         testing.TB
	Home      string
	Workspace string
	Dir       string // where commands start
	Env       []string
	Stdin     string
	Prefix    []string // a wrapper for commands, such as unshare
}

// New makes a world whose workspace holds one commit, with src/app.py and README.md.
func New(t testing.TB) *World {
	t.Helper()
	w := NewBare(t)
	w.writeStart()
	w.copyRepository()
	return w
}

// NewIn is New with the home folder given, which must be empty. Git itself makes the repository, to suit that disk.
func NewIn(t testing.TB, home string) *World {
	t.Helper()
	w := newBareIn(t, home)
	w.writeStart()
	w.makeRepository()
	return w
}

func (w *World) writeStart() {
	w.Write("src/app.py", "print('hi')\n")
	w.Write("README.md", "# Shop\n")
}

// NewBare makes a world whose workspace is an empty folder outside git.
func NewBare(t testing.TB) *World {
	t.Helper()
	return newBareIn(t, t.TempDir())
}

func newBareIn(t testing.TB, home string) *World {
	t.Helper()
	home, err := filepath.EvalSymlinks(home)
	Check(t, err)
	// A detached observer may still be writing here as the test ends.
	t.Cleanup(func() { Eventually(t, "HOME is removed", func() bool { return os.RemoveAll(home) == nil }) })
	w := &World{T: t, Home: home, Workspace: filepath.Join(home, "code", "shop")}
	w.Dir = w.Workspace
	Check(t, os.MkdirAll(w.Workspace, 0o755))
	w.Env = []string{
		"HOME=" + home, "PATH=" + w.Path("~/bin") + ":" + Bin + ":" + systemPath(), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return w
}

// systemPath is a folder of links to the ordinary tools, so that no test can find an agent that this machine has.
func systemPath() string { return filepath.Join(Bin, "system") }

// With returns the world with more variables, each KEY=VALUE.
func (w *World) With(env ...string) *World {
	other := *w
	other.Env = slices.Concat(w.Env, env)
	return &other
}

// In returns the world with commands starting in dir, which it makes.
func (w *World) In(dir string) *World {
	other := *w
	other.Dir = w.Path(dir)
	Check(w.T, os.MkdirAll(other.Dir, 0o755))
	return &other
}

// Feed returns the world with text on its commands' stdin.
func (w *World) Feed(text string) *World {
	other := *w
	other.Stdin = text
	return &other
}

// Under returns the world with its commands run by a wrapper.
func (w *World) Under(prefix ...string) *World {
	other := *w
	other.Prefix = prefix
	return &other
}

// Path makes name absolute, from the workspace or from "~/".
func (w *World) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.Home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Workspace, name)
}

// Write makes a file and its folders, and returns its path.
func (w *World) Write(name, content string) string {
	w.T.Helper()
	path := w.Path(name)
	Check(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(w.T, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Program puts a shell script on the world's PATH.
func (w *World) Program(name, script string) string {
	w.T.Helper()
	// Written by a child: a file that this process had open for writing could be busy in a parallel test's fork.
	path := w.Path("~/bin/" + name)
	Check(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	w.Under().Feed("#!/bin/sh\n"+script+"\n").Run("sh", "-c", `cat >"$1" && chmod 755 "$1"`, "sh", path).Want(0)
	return path
}

// Config writes the user's config file.
func (w *World) Config(toml string) { w.Write("~/.config/loopguard/config.toml", toml) }

// Read returns a file's content, or "" when it is missing.
func (w *World) Read(name string) string {
	data, _ := os.ReadFile(w.Path(name))
	return string(data)
}

// Exists reports whether there is anything at name.
func (w *World) Exists(name string) bool {
	_, err := os.Lstat(w.Path(name))
	return err == nil
}

// Files lists every path under the folder name, apart from what is in .git.
func (w *World) Files(name string) []string {
	var files []string
	Check(w.T, filepath.WalkDir(w.Path(name), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" {
			return fs.SkipDir
		}
		files = append(files, path)
		return err
	}))
	return files
}

// Git runs git, which must succeed, and returns its output.
func (w *World) Git(args ...string) string {
	w.T.Helper()
	return w.Run("git", args...).Want(0).Stdout
}

// Fixture reads a file under testdata and fills in its places.
func (w *World) Fixture(name string) string {
	w.T.Helper()
	data, err := os.ReadFile(Repo("testdata", name))
	Check(w.T, err)
	return w.Fill(string(data))
}

// TranscriptFile is the file that {transcript} stands for.
const TranscriptFile = "~/transcript.jsonl"

// Fill replaces {ws}, {home} and {transcript}.
func (w *World) Fill(text string) string {
	return strings.NewReplacer("{ws}", w.Workspace, "{home}", w.Home, "{transcript}", w.Path(TranscriptFile)).Replace(text)
}

// Await waits for a file to exist.
func (w *World) Await(name string) {
	w.T.Helper()
	Eventually(w.T, name+" exists", func() bool { return w.Exists(name) })
}

// Eventually waits for a condition. Its deadline only catches a hang; it measures no speed.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Decode parses JSON, which must be valid.
func Decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// Quote is text as a JSON string.
func Quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}
