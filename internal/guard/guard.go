// Package guard judges effects. It does no I/O: what it needs to know of the
// world it asks of Facts, and only when an effect makes the question necessary.
package guard

import (
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/proc"
)

// Facts is the world around one call.
type Facts interface {
	// Caller is who makes the call.
	Caller() Caller
	Role() call.Role
	// Root is the first of the caller's workspaces.
	Root() string
	// Config is the settings that hold in a workspace.
	Config(root string) *config.Config
	// Resolve is the file that a write really changes.
	Resolve(w call.Write) string
	// LoopOver is the loop that governs a resolved path, unless a person has paused it.
	LoopOver(path string) (Loop, bool)

	InRepository(path string) bool
	HoldsFiles(dir string) bool
	// IsOwnFile reports whether a write changes loopguard's state or the user's config.
	IsOwnFile(w call.Write) bool
	// ConfiguresGuard reports whether a write changes a workspace's config, or a file that holds the hook.
	ConfiguresGuard(w call.Write) bool

	// Ancestors lists the processes that the caller runs in, nearest first.
	Ancestors() []proc.Described
	AllProcesses() []proc.Described
	UID(user string) (int, bool)
	OwnServices() []call.Service
	Gateway() Gateway
}

// Judge asks each guard in turn. The first to object decides.
func Judge(effects *call.Effects, facts Facts) call.Verdict {
	for _, guard := range []func(*call.Effects, Facts) call.Verdict{Lifecycle, Authority, Rules, Delegation, Danger} {
		if v := guard(effects, facts); v.Decision != call.Pass {
			return v
		}
	}
	return call.Verdict{}
}

func deny(rule, reason string) call.Verdict {
	return call.Verdict{Decision: call.Deny, Rule: rule, Reason: "Blocked: " + call.Show(reason)}
}

// Caller is the agent behind a call.
type Caller struct {
	Run     string // set for a loop's children
	Role    call.Role
	Home    string   // resolved
	Temp    string   // resolved
	Roots   []string // its workspaces, resolved; never empty
	OwnDirs []string // its host's own folders, as globs
}

// Loop is a loop that is running, or that the user has just asked for.
type Loop struct {
	Root    string
	Running bool
	Run     string // may be empty, for a loop runner other than run_loop
}
