package guard

import (
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/proc"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

// Facts is what the guards can ask about the world around one call. Each guard is handed only the parts that it needs.
// Asking changes nothing, except that Repeats may find that its counts are out of date.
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
	// GoesToTrunk reports whether a push would overwrite a remote's main branch.
	GoesToTrunk(lease call.Lease) bool
	// IsSource reports whether a resolved path is neither ignored by git nor something that a build leaves.
	IsSource(path string) bool
}

// Loops knows what arms the delegation guard.
type Loops interface {
	// Governing returns the loop that governs a resolved path, unless a person has paused the guard there.
	Governing(path string) (Loop, bool)
}

// Repeats is what the conversation has done before.
type Repeats interface {
	// DenialReason says why this call is denied as a repeat, or is "" if it is not.
	DenialReason(effects *call.Effects) string
}

// System is what the caller runs in.
type System interface {
	// Ancestors lists the caller's ancestor processes, nearest first.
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
	// List is the file or folder that a task comes from, or "".
	List string
}

// Loop is a loop that is running, or that the user has just asked for.
type Loop struct {
	Root    string
	Running bool
	Backlog bool   // it runs as a backlog, which keeps no marker in Root
	Run     string // may be empty, for a loop runner other than run_loop
	// Protect is the globs that not even its worker may write, except to put back the files in Mend.
	Protect, Mend []string
}
