// Package guard judges effects. It does no I/O: what it needs to know of the
// world it asks of Facts, and only when an effect makes the question necessary.
package guard

import (
	"loopguard/internal/call"
	"loopguard/internal/config"
)

// Facts is the world around one call.
type Facts interface {
	// Caller is who makes the call.
	Caller() Caller
	// Config is the settings that hold in a workspace.
	Config(root string) *config.Config
	// Resolve is the file that a write really changes.
	Resolve(w call.Write) string
	// LoopOver is the loop that governs a resolved path, unless a person has paused it.
	LoopOver(path string) (Loop, bool)
}

// Caller is the agent behind a call.
type Caller struct {
	Run     string // set for a loop's children
	Role    call.Role
	Home    string   // resolved
	Roots   []string // its workspaces, resolved; never empty
	OwnDirs []string // its host's own folders, as globs
}

// Loop is a loop that is running, or that the user has just asked for.
type Loop struct {
	Root    string
	Running bool
	Run     string // may be empty, for a loop runner other than run_loop
}
