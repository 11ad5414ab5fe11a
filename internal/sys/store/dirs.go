// Package store reads and writes files so that neither a kill, a parallel
// writer nor an odd file (a FIFO, a device, UTF-16) does harm.
package store

import (
	"errors"
	"os"
	"path/filepath"
)

// ErrNoHome means that there is nowhere to keep state.
var ErrNoHome = errors.New("neither HOME nor XDG_STATE_HOME is set")

// Home is the user's home folder, or "" when there is none.
func Home() string {
	home, _ := os.UserHomeDir()
	return home
}

// StateDir is where loopguard keeps its records, or "" when there is no home.
func StateDir() string { return xdg("XDG_STATE_HOME", ".local/state") }

// DataDir holds the worktrees of backlogs, or is "" when there is no home.
func DataDir() string { return xdg("XDG_DATA_HOME", ".local/share") }

// ConfigDir holds the user's config, or is "" when there is no home.
func ConfigDir() string { return xdg("XDG_CONFIG_HOME", ".config") }

// StatePath is the path of name in the state folder.
func StatePath(name string) (string, error) {
	dir := StateDir()
	if dir == "" {
		return "", ErrNoHome
	}
	return filepath.Join(dir, name), nil
}

// xdg returns loopguard's folder under an XDG variable, or under its fallback in the home folder. A relative value is
// ignored, as the XDG specification asks.
func xdg(variable, fallback string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "loopguard")
	}
	if home := Home(); home != "" {
		return filepath.Join(home, fallback, "loopguard")
	}
	return ""
}
