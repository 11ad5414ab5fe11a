package agent

import (
	"os"
	"path/filepath"
	"time"

	"loopguard/internal/sys/store"
)

const (
	privateFolder = "agents"
	// abandonedAfter is when a folder is taken to be that of a step which was killed.
	abandonedAfter = 7 * 24 * time.Hour
)

// privateDir returns the folder for one step's hook and settings. It lies outside the workspace where it can, since a
// worker that cleans its tree must not take its own guard away.
func (a Agent) privateDir(t Task) string {
	parent, err := store.StatePath(privateFolder)
	if err != nil || os.MkdirAll(parent, 0o700) != nil {
		parent = filepath.Join(t.Scratch, privateFolder)
	}
	return filepath.Join(parent, store.Digest(a.Spec, t.Scratch, t.Dir))
}

// clearPrivate removes what an earlier step left in dir, and the folders beside it that were abandoned.
func clearPrivate(dir string) error {
	siblings, _ := os.ReadDir(filepath.Dir(dir)) // there may be none
	for _, entry := range siblings {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), entry.Name())) // the next step tries again
		}
	}
	return os.RemoveAll(dir)
}
