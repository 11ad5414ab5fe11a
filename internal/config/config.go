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
	Delegation Delegation `toml:"delegation"`
	Lifecycle  Lifecycle  `toml:"lifecycle"`
	Loop       Loop       `toml:"loop"`
}

// Delegation tunes the delegation guard.
type Delegation struct {
	Allow []string `toml:"allow"` // globs, from the workspace root, that anyone may write
}

// Lifecycle tunes the lifecycle guard.
type Lifecycle struct {
	Services []string `toml:"services"` // more that an agent may not stop
}

// Loop holds the defaults for run_loop's flags.
type Loop struct {
	Worker    string `toml:"worker"`
	Verify    string `toml:"verify"`
	MaxRounds int    `toml:"max_rounds"`
}

func defaults() Config {
	return Config{Loop: Loop{MaxRounds: 5}}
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
	c := defaults()
	return c.addFile(path, filepath.Base(path) != "config.toml")
}
