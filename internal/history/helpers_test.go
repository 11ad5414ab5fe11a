package history_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/turn"
	"loopguard/test/kit"
)

// project is a workspace with a history, and one conversation. Its hook starts no real worker, so each method here
// does the worker's part itself.
type project struct {
	*kit.World
	history history.History
	hook    turn.Hook
}

// newProject makes a repository that ignores .env and data/, and commits what the script makes.
func newProject(t *testing.T, script string) *project {
	t.Helper()
	return projectIn(kit.InProcess(t), script)
}

func projectIn(w *kit.World, script string) *project {
	w.T.Helper()
	w.Shell("git init -q; printf '.env\\ndata/\\n' >.gitignore\n" + script + "\ngit add -A; git commit -qm start")
	h, err := history.Open(w.Workspace, config.Saves{Enabled: true, Days: 30, MaxSize: 1 << 30})
	kit.Check(w.T, err)
	p := &project{World: w, history: h}
	return p.as("first")
}

// as returns the project as another conversation sees it.
func (p *project) as(conversation string) *project {
	other := *p
	var err error
	other.hook, err = turn.NewHook(conversation, "claude", []string{"true"})
	kit.Check(p.T, err)
	return &other
}

// tick lets the file system's clock move on, as it does between any two things that a person does.
func tick() { time.Sleep(25 * time.Millisecond) }

func (p *project) work() {
	p.T.Helper()
	kit.Check(p.T, turn.Work(p.T.Context(), p.history.Store, p.Workspace))
}

// prompt begins a turn, and returns its ID.
func (p *project) prompt() string {
	p.T.Helper()
	tick()
	kit.Check(p.T, p.hook.Prompted(p.Workspace, "a prompt"))
	p.work()
	entries, err := p.history.All()
	kit.Check(p.T, err)
	return entries[0].ID
}

// look lists the entries, which takes a checkpoint if a turn is open.
func (p *project) look() []timeline.Entry {
	p.T.Helper()
	entries, err := p.history.Current(p.T.Context())
	kit.Check(p.T, err)
	return entries
}

func (p *project) call(script string) {
	p.T.Helper()
	if !p.hook.NoteCall() {
		kit.Check(p.T, p.hook.FirstCall(p.Workspace, "a call", 5*time.Second))
		p.work()
	}
	p.Shell(script)
	p.hook.NoteResult()
}

func (p *project) stop() {
	p.T.Helper()
	kit.Check(p.T, p.hook.Stopped(p.Workspace, 5*time.Second))
	p.work()
}

// turn runs a whole turn of one call, and returns its ID.
func (p *project) turn(script string) string {
	p.T.Helper()
	id := p.prompt()
	p.call(script)
	p.stop()
	return id
}

// user runs a script between the agent's calls.
func (p *project) user(script string) {
	p.T.Helper()
	tick()
	p.Shell(script)
}

func (p *project) tryRewind(asked history.Rewind) history.Rewound {
	p.T.Helper()
	done, err := p.history.Rewind(p.T.Context(), asked)
	kit.Check(p.T, err)
	return done
}

// rewind takes back a turn, which must go through. Without an ID it takes the newest.
func (p *project) rewind(id string) history.Rewound {
	p.T.Helper()
	done := p.tryRewind(history.Rewind{ID: id})
	if done.IsRefused || done.Failures() > 0 {
		p.T.Fatalf("the rewind did not go through: %v %+v", done.Objections, *done.Plan)
	}
	return done
}

func (p *project) restore(id string) history.Outcome {
	p.T.Helper()
	e, err := p.history.Get(id)
	kit.Check(p.T, err)
	done, err := p.history.Restore(p.T.Context(), p.history.VersionOf(e, nil), false)
	kit.Check(p.T, err)
	if done.Failures() > 0 {
		p.T.Fatalf("the restore did not go through: %+v", *done.Plan)
	}
	return done
}

// state is the mode and content of each path in the workspace. Of a .git it has only the name.
type state map[string]string

func (p *project) state() state {
	found := state{}
	kit.Check(p.T, filepath.WalkDir(p.Workspace, func(path string, entry fs.DirEntry, err error) error {
		kit.Check(p.T, err)
		info, err := entry.Info()
		kit.Check(p.T, err)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = p.Read(path)
		}
		found[strings.TrimPrefix(path, p.Workspace)] = fmt.Sprintf("%v %.100q", info.Mode(), content)
		if entry.IsDir() && strings.HasPrefix(entry.Name(), ".git") {
			return fs.SkipDir
		}
		return nil
	}))
	return found
}

func (p *project) wantState(want state) {
	p.T.Helper()
	got := p.state()
	paths := slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if got[path] != want[path] {
			p.T.Errorf("%s is [%s], want [%s]", path, got[path], want[path])
		}
	}
}

func (p *project) wantFile(name, want string) {
	p.T.Helper()
	if got := strings.TrimSpace(p.Read(name)); got != want {
		p.T.Errorf("%s has %q, want %q", name, got, want)
	}
}

// diff returns the patch of an entry.
func (p *project) diff(id string) (patch string) {
	p.T.Helper()
	e, err := p.history.Get(id)
	kit.Check(p.T, err)
	changes, err := p.history.Changes(p.T.Context(), e)
	kit.Check(p.T, err)
	for _, change := range changes {
		patch += p.history.Contents().Patch(p.T.Context(), change)
	}
	return patch
}
