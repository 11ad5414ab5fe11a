package guard

import (
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/proc"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

// Facts is the world around one call. Each guard is handed the parts that it asks about. No question changes anything.
type Facts struct {
	Role     call.Role
	Place    Place
	Settings Settings
	Disk     Disk
	Stakes   Stakes
	Loops    Loops
	System   System
	Repeats  Repeats
}

// Place is where the call is made.
type Place interface {
	Caller() Caller
	// Resolve is the file that a write really changes.
	Resolve(w call.Write) string
}

// Settings is the config of the caller's workspace, or of another.
type Settings interface {
	Config() *config.Config
	ConfigOf(root string) *config.Config
}

// Disk is what lies at a path.
type Disk interface {
	InRepository(path string) bool
	IsDir(path string) bool
	HoldsFiles(dir string) bool
	// IsOwnFile reports whether a write changes loopguard's state or the user's config.
	IsOwnFile(w call.Write) bool
	// ConfiguresGuard reports whether a write changes a workspace's config, or a file that holds the hook.
	ConfiguresGuard(w call.Write) bool
}

// Stakes is what the call would really destroy.
type Stakes interface {
	// IsScratch reports whether all that is at a resolved path is temporary or build output.
	IsScratch(path string) bool
	// Lost names the work that a discard would lose. It reports false if git cannot tell.
	Lost(d *call.Discard) ([]string, bool)
	Repositories(w call.Write) []stake.Repository
	// TooLarge reports whether it is more than one save takes.
	TooLarge() bool
}

// Loops knows what arms the delegation guard.
type Loops interface {
	// Over is the loop that governs a resolved path, unless a person has paused it.
	Over(path string) (Loop, bool)
}

// Repeats is what the conversation has done before.
type Repeats interface {
	// IsSpent reports whether this call has given the same result too often.
	IsSpent() bool
}

// System is what the caller runs in.
type System interface {
	// Ancestors lists the caller's, nearest first.
	Ancestors() []proc.Described
	AllProcesses() []proc.Described
	UID(user string) (int, bool)
	OwnServices() []call.Service
	Gateway() Gateway
}

// Caller is the agent behind a call.
type Caller struct {
	workspace.Site
	Run     string // set for a loop's children
	Role    call.Role
	OwnDirs []string // its host's own folders, as globs
	// Worktree and Origin are set in a task of a backlog: where it works, and the user's workspace.
	Worktree, Origin string
}

// Loop is a loop that is running, or that the user has just asked for.
type Loop struct {
	Root        string
	Running     bool
	InWorktrees bool   // it was asked for, and is running as a backlog
	Run         string // may be empty, for a loop runner other than run_loop
	// Protect is the globs that not even its worker may write, except to put back the files in Mend.
	Protect, Mend []string
}
