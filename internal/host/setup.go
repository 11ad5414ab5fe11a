package host

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// Setup says where a host reads its hooks and skills. A path starts at the
// workspace root, or with "~/" at the home folder.
type Setup struct {
	// The host is there if one of Programs is on PATH, or one of the globs in Signs matches.
	Programs, Signs []string

	Project, User string // the file to install into; Project is empty where there is none
	// Preferred are files that the host reads instead of those, if they exist.
	// With YieldsIfEmpty, they need a hook too.
	Preferred     []string
	YieldsIfEmpty bool
	BareFile      string   // in a file of this name the events stand at the top, unless it wraps them
	Also          []string // more files that it reads hooks from
	// Obsolete are files that releases once installed. Install and uninstall remove those that loopguard wrote.
	Obsolete []string
	// HomeVariable, where it is set, replaces HomeDir at the start of a path.
	HomeVariable, HomeDir string
	// WindowsHome is where HomeDir is on Windows, below %LOCALAPPDATA%, if it is there.
	WindowsHome string
	// Brings names another host that comes in the same program.
	Brings string

	// SandboxSettings is the user's file that says what the host's sandbox may reach, if the hook runs inside that.
	// Transcripts is the folder that the hook then has to read.
	SandboxSettings, Transcripts string

	Skills, UserSkills string // the folders that hold skills

	Format Format
	Source *string // of a Plugin, after the start that all share
	Root   string  // the key that holds the events
	// NamesHooks means that each key beside Root is one hook too, under a name of its author's choosing.
	NamesHooks  bool
	Events      []Event
	HasMatchers bool // an entry can be limited to some tools
	// Entry is one hook in JSON, with %s for its command. The timeout is 300 s,
	// which outlasts any wait for a person.
	Entry     string
	Versioned bool // the file needs "version": 1
	Rejects   Flaw // with any of these the host reads nothing in the file
	// Missing is printed when the binary is not there, for a host that may read silence as a denial.
	Missing string

	// OnWindows runs a hook's line there. WindowsKey, if there is one, holds that line beside the other systems'.
	OnWindows  Shell
	WindowsKey string
	// DeniesByStatus means that the host reads the exit status, which a PowerShell line must then pass on.
	DeniesByStatus bool
	// HashesEntry means that any change to an entry may cost it its trust.
	HashesEntry bool

	// StartFolderOnly means that the host looks for Project in the folder where it starts, and not above it.
	StartFolderOnly bool

	// Distrust says why the host would skip the hooks that are installed.
	Distrust    func(Installed) Obstacle
	Step        string // what is left to the user after an install
	ProjectStep bool   // only after one in a project
	// Sample is an edit that names no file, for a host that would not be recognised in a Claude-shaped one.
	Sample string
}

// Flaw is a set of departures from strict JSON, which some hosts read and others reject.
type Flaw int

// The flaws.
const (
	Comment Flaw = 1 << iota
	TrailingComma
	BOM
)

// Format is how a host stores its hooks.
type Format int

// The formats.
const (
	Grouped Format = iota // JSON: each event lists {"matcher", "hooks": [entries]}
	Flat                  // JSON: each event lists entries
	YAML                  // as Flat, and the command is not run by a shell
	Plugin                // a JavaScript module
)

// Shell is what runs a hook's line on Windows.
type Shell int

// The shells.
const (
	PowerShell Shell = iota
	GitBash          // or PowerShell, where that is missing
	Cmd
	AnyShell // cmd or Git Bash, unless the entry says "shell": "powershell"
	NoShell
)

// Event is one of a host's hook events.
type Event struct {
	Name      string
	Kind      call.Event
	Matchers  []string // one entry for each, in place of the one that follows from the tools
	Unmatched bool     // it has one entry for all tools
	Flat      bool     // its entries are not grouped, though the file's others are
	Entry     string   // in place of the host's usual Entry
}

const (
	typedEntry   = `{"type":"command","command":%s,"timeout":300}`
	sharedSkills = ".agents/skills"
)

// Many hosts copy Claude Code's events, and some also those for a call and a turn that have failed.
var (
	claudeEventsWithFailure = []Event{
		{Name: "PreToolUse", Kind: call.BeforeTool}, {Name: "UserPromptSubmit", Kind: call.Prompt},
		{Name: "PostToolUse", Kind: call.AfterTool}, {Name: "Stop", Kind: call.Stop},
		{Name: "PostToolUseFailure", Kind: call.AfterTool}, {Name: "StopFailure", Kind: call.Stop},
	}
	claudeEvents = claudeEventsWithFailure[:4]
)

// Path makes one of the host's paths absolute.
func (s *Setup) Path(root, name string) string {
	if rest, ok := strings.CutPrefix(name+"/", s.HomeDir+"/"); ok && s.HomeDir != "" {
		name = resolveHome(s.HomeVariable, s.HomeDir, s.WindowsHome) + "/" + rest
	}
	return filepath.Clean(workspace.Join(root, name))
}

// resolveHome returns where a host keeps its files: in the folder that variable names, or in onWindows below
// %LOCALAPPDATA%, or in the usual folder.
func resolveHome(variable, usual, onWindows string) string {
	dir := os.Getenv(variable)
	local := os.Getenv("LOCALAPPDATA")
	isInAppData := runtime.GOOS == "windows" && onWindows != "" && local != ""
	if dir == "" && isInAppData {
		return filepath.Join(local, onWindows)
	}
	here, _ := os.Getwd() // only a relative value needs it
	return workspace.Join(here, cmp.Or(dir, usual+"/"))
}

// KindOf returns the kind of the event with that name, or call.Ignored if install does not set it.
func (s *Setup) KindOf(name string) call.Event {
	for _, event := range s.Events {
		if event.Name == name {
			return event.Kind
		}
	}
	return call.Ignored
}

// SearchUsualFolders starts a project's line. A host that is started from the macOS Dock has only the system's folders
// on its PATH. The new value does not name the old, which some hosts would paste into the line unquoted.
const SearchUsualFolders = "command -v loopguard >/dev/null 2>&1 || " +
	"PATH=~/.local/bin:~/go/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin; "
