package snapshot

import (
	"fmt"
	"io/fs"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// This file is the part of a scan that fills in the layout.

func (c *scan) note(k kind, name string, mode fs.FileMode) {
	c.layout[spot{k, name}] = facts{mode, store.StampOf(c.disk.place(name)).ID()}
}

func (c *scan) noteMode(name string, info fs.FileInfo) {
	delete(c.layout, spot{oddMode, name})
	usual, _ := c.layout.modeOf(name, info.Mode()&0o100 != 0)
	if info.Mode().IsRegular() && permissions(info) != usual {
		c.layout[spot{oddMode, name}] = facts{mode: permissions(info)}
	}
}

// noteOverlookedModes makes up for git, which overlooks a chmod in the second in which it last saw the file.
func (c *scan) noteOverlookedModes() {
	names := c.last.recent
	if c.hasIndex && c.last.tree == "" { // it is not known when that was
		names, _ = c.git.List(nil, "ls-files", "-z") // the survey has just read the same index
	}
	for _, name := range names {
		if info, err := c.disk.lstat(name); err == nil {
			c.noteMode(name, info)
		}
	}
}

// noteLeftOut notes of a file when it was written, so that undo can say that it has changed.
func (c *scan) noteLeftOut(name string, info fs.FileInfo) {
	c.note(leftOut, name, 0)
	if info != nil && info.Mode().IsRegular() {
		c.layout[spot{written, name}] = facts{id: fmt.Sprintf("%x.%x", info.Size(), info.ModTime().UnixNano())}
	}
}

// noteLastVersion names the content of a file that was changed and then ignored, without copying it.
func (c *scan) noteLastVersion(name string) {
	if v, err := c.disk.version(name, true); err == nil && v != absent {
		c.layout[spot{lastVersion, name}] = facts{id: v.id}
	}
}

func (c *scan) noteFolder(name string, info fs.FileInfo) {
	c.note(folder, name, permissions(info))
	if workspace.Exists(c.disk.place(name + "/.git")) {
		c.note(unrecorded, name+"/.git", 0)
	}
}

// noteKnownFolders looks at the folders that hold recorded files, which no walk has visited.
func (c *scan) noteKnownFolders() {
	for at := range c.before {
		if at.kind != folder || c.layout.has(folder, at.path) || c.layout.hides(at.path) {
			continue
		}
		if info, err := c.disk.lstat(at.path); err == nil && info.IsDir() {
			c.noteFolder(at.path, info)
		}
	}
}
