package host

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// Setup says where a host reads its hooks and skills. A path starts at the
// workspace root, or with "~/" at the home folder.
type Setup struct {
	// The host is there if one of Programs is on PATH, or one of the globs in Signs matches.
	Programs, Signs []string

	Project, User string   // the file to install into; Project is empty where there is none
	Preferred     string   // the name of a file beside those that the host reads instead, if it exists
	Also          []string // more files that it reads hooks from
	// HomeVariable, where it is set, replaces HomeDir at the start of a path.
	HomeVariable, HomeDir string

	Skills, UserSkills string

	Format Format
	Source *string // of a Plugin, with a line that starts: const program = "loopguard"
	Root   string  // the key that holds the events
	// NamesHooks means that each key beside Root is one hook too, under a name of its author's choosing.
	NamesHooks  bool
	Events      []Event
	HasMatchers bool
	// Entry is one hook in JSON, with %s for its command. The timeout is 300 s,
	// which outlasts any wait for a person.
	Entry     string
	Versioned bool // the file needs "version": 1
	Strict    bool // a comment or a trailing comma makes the host drop the whole file
	// Missing is printed when the binary is not there, for a host that may read silence as a denial.
	Missing string

	// Distrust says why the host would skip the hooks that are installed, or is "" if it would run them.
	Distrust    func(Installed) string
	Step        string // what is left to the user after an install
	ProjectStep bool   // only after one in a project
	// Sample is an edit that names no file, for a host that would not be recognised in a Claude-shaped one.
	Sample string
}

// Installed is the hook as it stands in one file.
type Installed struct {
	Root  string // the workspace
	User  bool   // the file is the user's, not the project's
	File  string
	Hooks []Hook
	// Text and JSON read one of the host's files. One that cannot be read is empty, and so trusts nothing.
	Text func(path string) string
	JSON func(path string) gjson.Result
	// Setting is the value of a key at the top of File, where that is YAML.
	Setting func(key string) string
}

// Hook is one entry in a host's config.
type Hook struct {
	Event, Matcher, Command string
	Position                string // its group's index and its own, such as "0:1"
	Standard                bool   // its command is the one that install writes
}

const folderUntrusted = "this folder is not trusted, so the project's hooks do not run"

func (i Installed) isWithin(dir string) bool {
	return filepath.IsAbs(dir) && workspace.Contains(workspace.Resolve(dir), i.Root)
}

// Format is how a host stores its hooks.
type Format int

// The formats.
const (
	Grouped Format = iota // JSON: each event lists {"matcher", "hooks": [entries]}
	Flat                  // JSON: each event lists entries
	YAML                  // as Flat, and the command is not run by a shell
	Plugin                // a JavaScript module
	Scripts               // a folder with one executable for each event
)

// Event is one of a host's hook events.
type Event struct {
	Name      string
	Kind      call.Event
	Matchers  []string // one entry for each, in place of the one that follows from the tools
	Unmatched bool     // it has one entry for all tools
	Flat      bool     // its entries are not grouped, though the file's others are
}

const (
	typedEntry   = `{"type":"command","command":%s,"timeout":300}`
	sharedSkills = ".agents/skills"
)

// Many hosts copy Claude Code's events, and some also the one for a call that has failed.
var (
	claudeEventsWithFailure = []Event{
		{Name: "PreToolUse", Kind: call.BeforeTool}, {Name: "UserPromptSubmit", Kind: call.Prompt},
		{Name: "PostToolUse", Kind: call.AfterTool}, {Name: "PostToolUseFailure", Kind: call.AfterTool},
	}
	claudeEvents = claudeEventsWithFailure[:3]
)

// KindOf is the kind of one of the events that install sets, or call.Ignored.
func (s *Setup) KindOf(name string) call.Event {
	for _, event := range s.Events {
		if event.Name == name {
			return event.Kind
		}
	}
	return call.Ignored
}

// HookFiles yields each file that may hold the hook.
func (s *Setup) HookFiles(yield func(string) bool) {
	for _, file := range [...]string{s.Project, s.User} {
		switch {
		case file == "":
		case s.Format == Scripts:
			if !yield(file+"/"+s.Events[0].Name) || !yield(file+"/"+s.Events[1].Name) {
				return
			}
		case !yield(file) || s.Preferred != "" && !yield(path.Dir(file)+"/"+s.Preferred):
			return
		}
	}
	slices.Values(s.Also)(yield)
}
