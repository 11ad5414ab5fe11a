// Package config reads the user's config file and the workspace's.
package config

import (
	"path/filepath"

	"loopguard/internal/store"
)

// WorkspaceFile is the config file in a workspace's root.
const WorkspaceFile = ".loopguard.toml"

// Config is every setting, with the defaults filled in.
type Config struct {
	Delegation Delegation       `toml:"delegation"`
	Lifecycle  Lifecycle        `toml:"lifecycle"`
	Loop       Loop             `toml:"loop"`
	Approvals  Approvals        `toml:"approvals"`
	Observers  []Observer       `toml:"observers"`
	Rules      []Rule           `toml:"rules"`
	Agents     map[string]Agent `toml:"agents"`
	Restarts   Restarts         `toml:"restarts"`
}

// Lifecycle tunes the lifecycle guard.
type Lifecycle struct {
	Services []string `toml:"services"` // more that an agent may not stop
}

// Loop holds the defaults for run_loop's flags.
type Loop struct {
	Worker    string   `toml:"worker"`
	Planner   string   `toml:"planner"`
	Reviewer  string   `toml:"reviewer"` // Load moves it to Reviewers
	Reviewers []string `toml:"reviewers"`
	Verify    string   `toml:"verify"`
	MaxRounds int      `toml:"max_rounds"`
	Timeout   Duration `toml:"timeout"`
	MaxTime   Duration `toml:"max_time"`
	MaxCost   float64  `toml:"max_cost"`
}

// Restarts tunes the restart breaker.
type Restarts struct {
	Max    int      `toml:"max"` // 0 turns it off
	Window Duration `toml:"window"`
}

func defaults() Config {
	return Config{
		Approvals: Approvals{Mode: Manual, Surface: Auto, Wait: "0s", DenialThreshold: 3},
		Loop:      Loop{MaxRounds: 5, Timeout: "30m", MaxTime: "8h"},
		Restarts:  Restarts{Max: 3, Window: "60s"},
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

// Load returns the settings for the workspace root. It always returns usable
// settings: whatever a Problem names was left out.
func Load(root string) (Config, []Problem) {
	c := defaults()
	problems := c.addFile(UserFile(), false)
	return c, append(problems, c.addFile(filepath.Join(root, WorkspaceFile), true)...)
}

// Check returns the problems of one file, judged as a workspace's unless it is named like the user's.
func Check(path string) []Problem {
	c, inWorkspace := defaults(), filepath.Base(path) != "config.toml"
	if inWorkspace {
		c.addFile(UserFile(), false) // for the agents that it names
	}
	return c.addFile(path, inWorkspace)
}
