package call

import "strings"

// Unknown stands, inside any text, for a part that cannot be known without
// running something. It is a Unicode noncharacter, so real text lacks it and
// parsers carry it through as part of a word.
const Unknown = "\ufdd0"

// Known reports whether all of text is known.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

// Show prepares text for a person: each unknown part becomes an ellipsis, and the analysers' tags are dropped.
func Show(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case string(r) == Unknown:
			return '…'
		case r >= FirstTag:
			return -1
		}
		return r
	}, text)
}

// FirstTag starts the private-use runes with which an analyser may follow Unknown, to note where the text came from.
const FirstTag rune = 0xf0000

// Effects is all that a call is known to do. Guards judge this, never text.
type Effects struct {
	Writes   []Write
	Signals  []Signal
	Services []Service
	Dangers  []Danger
	Discards []Discard
	Leases   []Lease
	// ScriptWrites are what the scripts of package.json write. They are the project's own routine, so they matter only
	// while a loop is live.
	ScriptWrites []Write
	// DotGlob means that the shell is told to let a star match a leading dot.
	DotGlob bool
	// Unplaced lists the destructive operations whose paths are wholly unknown, each once.
	Unplaced []Unplaced
	// Answers are loopguard's own commands that only a person may run.
	Answers  []string
	Commands []*Command
	// EndDir is the folder in which the last shell text leaves its shell.
	EndDir string
	// StartsLoop is set when the call runs run_loop with a task.
	StartsLoop bool
	// ChangesBacklog is set when the call adds a task to a backlog, or drops one.
	ChangesBacklog bool
}

// Unplaced is an operation that destroys files which are known only at run time.
type Unplaced struct {
	Op Op
	// Dir is the folder in which its command works, or "" if that is not known either.
	Dir string
	// ListedIn is the file that the paths are read from, or "". Entry and Tree are then as in a Write.
	ListedIn    string
	Entry, Tree bool
}

// Op is what a write does to whatever is at its path. It follows from the command alone,
// so a Replace may find nothing there.
type Op string

// The operations. Their texts are printed by explain --json.
const (
	Create   Op = "create" // makes something new, and leaves alone what is there
	Append   Op = "append"
	Modify   Op = "edit" // changes a part of a file, or some of the files in a folder
	Replace  Op = "replace"
	Remove   Op = "remove"
	Mirror   Op = "mirror"   // replaces files in a folder, and removes those that its source lacks
	Move     Op = "move"     // takes it to another path, which has a write of its own if it is known
	Metadata Op = "metadata" // changes only an owner, a mode or a time
	Shred    Op = "shred"    // destroys the content so that no copy is left
)

// Destroys reports whether what was there is gone afterwards, though its owner may want it back.
func (op Op) Destroys() bool { return op == Replace || op == Remove || op == Mirror }

// Write is a change to a file or to what a folder holds.
type Write struct {
	Op Op
	// Path is absolute, with symlinks, ".." and glob characters still in it.
	Path string
	// Entry means that the name itself changes: a symlink there is not followed.
	Entry bool
	// Tree means that all below Path changes too.
	Tree bool
	// Some means that only some of what is below Path changes.
	Some bool
	// From is the source of a copy or a move, in the form of Path.
	From string
	// AfterFailedCd means that the write lands at Path only because a cd before it fails.
	AfterFailedCd bool
	// OpensPermissions means that the write sets permissions that let everyone in, or no one.
	OpensPermissions bool
	// Later means that the write is made by a scheduled job, and not now.
	Later bool
	// Remote means that the write is on another machine or in a container, whose home folder is RemoteHome.
	Remote bool
	By     *Command
}

// RemoteHome stands for the home folder on another machine.
const RemoteHome = "/home/remote"

// Signal is a signal that ends or stops processes.
type Signal struct {
	Targets Processes
	Later   bool
}

// Processes selects processes as pgrep does: every condition that is set must
// hold, so the zero value selects them all.
type Processes struct {
	Host     bool // the parent of the agent's shell
	PIDs     []int
	Parents  []int
	Groups   []int
	Sessions []int
	Users    []string // names or numbers
	Filters  []Filter
	Newest   bool
	Oldest   bool
	// SparesAncestors means that the program which selects them leaves out those that it descends from.
	SparesAncestors bool
}

// Filter matches one field of a process against a regular expression.
type Filter struct {
	On      Field
	Pattern string // in Go's syntax
	Invert  bool
}

// Field is a text by which a process can be looked up.
type Field string

// A row is a line of ps: the user and the pid, then the name or the command line.
const (
	ByName        Field = "name"
	ByProgram     Field = "program" // the last part of the command line's first word
	ByCommandLine Field = "command line"
	ByShortRow    Field = "short ps row"
	ByRow         Field = "ps row"
)

// Manager is what keeps a service running.
type Manager string

// The managers. Machine, Login and Hermes manage no services: they are themselves what a command stops.
const (
	Systemd        Manager = "systemd"
	SystemdUser    Manager = "systemd --user"
	Launchd        Manager = "launchd"
	PM2            Manager = "pm2"
	Supervisor     Manager = "supervisor"
	Container      Manager = "container"
	WindowsService Manager = "windows service"
	Tmux           Manager = "tmux"
	Screen         Manager = "screen"
	Login          Manager = "login"
	Hermes         Manager = "hermes"
	Machine        Manager = "machine"
)

// Service is the stopping or restarting of a service, or its start.
type Service struct {
	Manager Manager
	// Name may be a glob. Empty means the caller's own, or the manager's default.
	Name   string
	Starts bool
	Later  bool
}
