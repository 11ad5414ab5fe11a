// Package fake is a world for the analyser in which nothing is real: no disk, environment or clock.
package fake

import (
	"path"
	"strings"

	"loopguard/internal/analyze/powershell"
	"loopguard/internal/analyze/program"
)

// Disk maps the absolute path of each file to its text. Its folders are those that hold a file.
type Disk map[string]string

// World is a user at /home/u whose project is /ws, and who never runs out of time.
func World(disk Disk, posix program.Shell) program.World {
	return program.World{
		Disk:            disk,
		Posix:           posix,
		PowerShell:      powershell.Script,
		UID:             1000,
		Getenv:          func(name string) (string, bool) { return "/home/u", name == "HOME" },
		IsProjectScript: func(file string) bool { return strings.HasPrefix(file, "/ws/") },
		IsAgent:         func(name string) bool { return name == "claude" },
		OutOfTime:       func() bool { return false },
	}
}

// Resolve implements program.Disk. There are no symlinks.
func (Disk) Resolve(name string) string { return path.Clean(name) }

// Root implements program.Disk.
func (d Disk) Root(dir string) string {
	for root := path.Clean(dir); root != path.Dir(root); root = path.Dir(root) {
		if d.Exists(root + "/.git") {
			return root
		}
	}
	return dir
}

// Exists implements program.Disk.
func (d Disk) Exists(name string) bool {
	_, isFile := d[path.Clean(name)]
	return isFile || d.IsDir(name)
}

// IsDir implements program.Disk.
func (d Disk) IsDir(name string) bool {
	for file := range d {
		if strings.HasPrefix(file, path.Clean(name)+"/") {
			return true
		}
	}
	return false
}

// HoldsFiles implements program.Disk.
func (d Disk) HoldsFiles(dir string) bool { return d.IsDir(dir) }

// Script implements program.Disk.
func (d Disk) Script(file string) (string, error) { return d[path.Clean(file)], nil }

// Readings implements program.Disk.
func (d Disk) Readings(file string) ([]string, error) { return []string{d[path.Clean(file)]}, nil }
