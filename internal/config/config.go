// Package config reads the user's config file and the workspace's.
package config

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/sys/store"
)

// WorkspaceFile is the config file in a workspace's root.
const WorkspaceFile = ".loopguard.toml"

// Config is every setting, with the defaults filled in.
type Config struct {
	Delegation Delegation
	Lifecycle  Lifecycle
	Loop       Loop
	Approvals  Approvals
	Observers  []Observer
	Rules      []Rule
	Agents     map[string]Agent
	Restarts   Restarts
	Saves      Saves
	Stuck      Stuck
}

// Stuck holds how many equal results a call may give before the agent gets a note, and before the call is denied. 0
// turns either off.
type Stuck struct{ Note, Deny int }

// Lifecycle tunes the lifecycle guard.
type Lifecycle struct {
	Services []string // services that an agent may not stop, besides its own
}

// Loop holds the defaults for run_loop's flags.
type Loop struct {
	Worker    string
	Planner   string
	Reviewers []string
	Verify    string
	Setup     string // replaces the set-up that a backlog finds; NoSetup turns set-up off
	MaxRounds int
	Timeout   time.Duration
	MaxTime   time.Duration
	MaxCost   float64

	Protect     []string
	IdleTimeout time.Duration // 0 for the default
	// Allow is what the user's file lets a worker run. Narrow is the workspace's list, which can only reduce Allow.
	Allow, Narrow []string
}

// none is the value that asks for no agent or no command.
const none = "none"

// NoSetup is the value of loop.setup, and of --setup, for a backlog whose checkouts need no set-up.
const NoSetup = none

// What a worker may run, beside single commands.
const (
	AllowAll    = "all"
	AllowVerify = "verify"
)

// Agent is an entry under [agents]: an agent of the user's own, or more arguments for a built-in worker.
type Agent struct {
	Command string
	Args    []string
}

// AgentName returns the NAME of an agent that is given as NAME or NAME:MODEL. It reports false if spec can only be a
// shell command.
func AgentName(spec string) (name string, isWord bool) {
	name, _, _ = strings.Cut(spec, ":")
	return name, !strings.ContainsAny(spec, " \t\n<>|&;$`")
}

// Restarts tunes the restart breaker.
type Restarts struct {
	Max    int // 0 turns it off
	Window time.Duration
}

func defaults() Config {
	return Config{
		Approvals: Approvals{Mode: Manual, Surface: Auto, DenialThreshold: 3},
		Loop:      Loop{MaxRounds: 5, Timeout: 30 * time.Minute, MaxTime: 8 * time.Hour},
		Restarts:  Restarts{Max: 3, Window: time.Minute},
		Saves:     Saves{Enabled: true, Days: 14, MaxSize: 2e9},
		Stuck:     Stuck{Note: 4, Deny: 8},
	}
}

// UserFile is the path of the user's config, or "" when there is no home.
func UserFile() string {
	dir := store.ConfigDir()
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "config.toml")
}

// Load returns the settings for the workspace root. They are always usable: a bad value is left out and reported as a
// problem. isBuiltin reports whether an agent needs no entry under [agents].
func Load(root string, isBuiltin func(agent string) bool) (Config, []Problem) {
	c, user, project := load(root, isBuiltin)
	return c, slices.Concat(user.problems, project.problems)
}

// load reads the user's file, and merges in what the workspace's may change.
func load(root string, isBuiltin func(agent string) bool) (c Config, user, project *file) {
	c, user = loadUsers()
	project = &file{path: filepath.Join(root, WorkspaceFile), inWorkspace: true, isBuiltin: isBuiltin}
	project.mergeInto(&c, user)
	return c, user, project
}

// Check returns the problems of one file, judged as a workspace's unless it is named like the user's. A workspace's
// file is shared, so it is not held against the limits of the user who checks it.
func Check(path string, isBuiltin func(agent string) bool) []Problem {
	c := defaults()
	f := &file{path: path, inWorkspace: filepath.Base(path) != "config.toml", isBuiltin: isBuiltin}
	if !f.inWorkspace {
		return f.addTo(&c)
	}
	users, _ := loadUsers()
	c.Agents = users.Agents // The workspace may use the agents that the user's file defines.
	f.mergeInto(&c, &file{})
	return f.problems
}
