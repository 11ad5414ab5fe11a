// Package saves keeps copies of files that were about to be destroyed, and puts them back.
//
// The store is a private folder:
//
//	content/DIGEST   each content, once
//	list/ID.json     one record for each save
//	tmp/             what is being written
//
// A kill at any moment leaves it correct, because of the order of writes:
//
//  1. A save first makes a file in tmp, then stores its contents, and last renames that file into list.
//     So a record names only whole contents, and a content that none names has left a sign in tmp.
//  2. Savers and restorers share the store's lock. Only its sole holder removes anything: records first.
package saves

import (
	"io/fs"
	"os"
	"slices"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Save is what one call was about to destroy.
type Save struct {
	V         store.Version `json:"v"`
	ID        string        `json:"id"`
	Time      time.Time     `json:"time"`
	Workspace store.Name    `json:"workspace"`
	Command   string        `json:"command"`
	Files     []File        `json:"files"` // sorted by path
	Commits   []Commit      `json:"commits,omitempty"`
	// Partial means that a limit or a failure has left some files out.
	Partial bool `json:"partial,omitempty"`
}

// File is a file, a folder or a symlink.
type File struct {
	Path store.Name  `json:"path"` // absolute, through no link
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size,omitempty"`
	Link store.Name  `json:"link,omitempty"`
	// A file's content is in the store under Digest, or else in the repository GitDir under Blob.
	Digest string     `json:"digest,omitempty"`
	GitDir store.Name `json:"git_dir,omitempty"`
	Blob   string     `json:"blob,omitempty"`
	// IfMissing is set for a file that the call may have removed, but cannot have changed.
	IfMissing bool `json:"if_missing,omitempty"`
}

// Commit is one that was about to lose its name.
type Commit struct {
	Repo  store.Name `json:"repo"`
	ID    string     `json:"id"`
	Stash bool       `json:"stash,omitempty"`
	// Branch is the one that was deleted or moved, if it was named.
	Branch string `json:"branch,omitempty"`
}

// Describe is the File for what Lstat found at path. It reports false for a FIFO, a socket or a device.
func Describe(path string, info fs.FileInfo) (File, bool) {
	f := File{Path: store.Name(path), Mode: info.Mode()}
	switch info.Mode().Type() {
	case 0:
		f.Size = info.Size()
	case fs.ModeDir:
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		f.Link = store.Name(target)
		return f, err == nil
	default:
		return f, false
	}
	return f, true
}

// NeedsCopy reports whether the file has a content that git does not hold.
func (f File) NeedsCopy() bool { return f.Mode.IsRegular() && f.Blob == "" }

// Paths lists the files and links, those that only the save holds first.
func (s Save) Paths() []string {
	copied, held := []string{}, []string{}
	for _, f := range s.Files {
		switch {
		case f.Mode.IsDir():
		case f.Blob == "":
			copied = append(copied, string(f.Path))
		default:
			held = append(held, string(f.Path))
		}
	}
	return append(copied, held...)
}

// Holds reports whether the save has anything at or below path.
func (s Save) Holds(path string) bool {
	return slices.ContainsFunc(s.Files, func(f File) bool { return workspace.Contains(path, string(f.Path)) })
}

// Concerns reports whether the save was made in the workspace root, or has something of it.
func (s Save) Concerns(root string) bool {
	ofIt := func(c Commit) bool { return string(c.Repo) == root }
	return string(s.Workspace) == root || s.Holds(root) || slices.ContainsFunc(s.Commits, ofIt)
}

// IsEmpty reports whether there is nothing worth keeping, as there is not in bare folders.
func (s Save) IsEmpty() bool {
	return len(s.Commits) == 0 && !slices.ContainsFunc(s.Files, func(f File) bool { return !f.Mode.IsDir() })
}
