// Package tree records a folder as a checkpoint, and compares checkpoints.
//
// A checkpoint is one manifest for each folder, and a manifest is a content like any other. So two checkpoints share
// every folder in which nothing has changed, and comparing them reads only the others.
package tree

import (
	"io/fs"
	"os"

	"loopguard/internal/history/blob"
)

// Checkpoint is a folder as it was at one moment. The zero Checkpoint is none.
type Checkpoint struct {
	// Root is the manifest of the top folder.
	Root blob.ID `json:"root"`
	Name Name    `json:"name"`
}

// Name is the same for two checkpoints if git would see the same files in both. Ignored files, empty folders and
// permissions other than the right to execute do not count.
type Name string

// IsZero reports whether there is no checkpoint.
func (c Checkpoint) IsZero() bool { return c.Root.IsZero() }

// Span is the checkpoints before and after some work.
type Span struct {
	Before Checkpoint `json:"before"`
	After  Checkpoint `json:"after,omitzero"`
}

// Kind is what a Node is. Its values are stored.
type Kind uint8

// The kinds. All from Output on are left out: a checkpoint names them, and does not hold what is in them.
const (
	Absent Kind = iota
	File
	Link
	Folder
	Output     // dependencies, caches, build output, and ignored logs
	LargeFile  // over MaxFile
	Bulk       // an ignored folder with too much in it, or an ignored part of such a folder
	Repository // a .git
	Unreadable // what may not be read, and FIFOs, sockets and devices
	Uncopied   // what git ignored, in a checkpoint that was converted from a snapshot
)

// IsLeftOut reports whether a checkpoint only names such a node.
func (k Kind) IsLeftOut() bool { return k >= Output }

// HasContent reports whether such a node has bytes in the history. A link's bytes are its target.
func (k Kind) HasContent() bool { return k == File || k == Link }

// Node is what is at one path. The zero Node is nothing.
type Node struct {
	Kind Kind `json:"kind"`
	// Ignored is set for what git ignores. Its content is kept, and never shown.
	Ignored bool `json:"ignored,omitempty"`
	// MovedIn is set for what was not made here, but came from a place of which there is no record.
	MovedIn bool `json:"-"`
	// tracked is set for what is in git's index, and for a folder with such a file below it.
	tracked bool
	// holdsIgnored is set for a folder with an ignored file somewhere below it.
	holdsIgnored bool

	Mode fs.FileMode `json:"mode,omitempty"` // the permissions, and no type
	Size int64       `json:"size,omitempty"`
	// Content is the bytes of a file or a link, or the manifest of a folder. For a LargeFile or an Uncopied file
	// it is a digest of the size and the time, and names nothing in the store.
	Content blob.ID `json:"content,omitzero"`
	// visible is a folder's part of a checkpoint's Name, and is zero if git would see no file in the folder.
	visible blob.ID
	// Identity follows what is left out or MovedIn from one path to another. It is "" where that cannot be told.
	Identity string `json:"-"`
}

// Describe returns what is at a path, without its content. It follows no link.
func Describe(path string) (Node, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Node{}, err
	}
	return NodeOf(info), nil
}

// NodeOf returns the node for what Lstat has found, without its content.
func NodeOf(info fs.FileInfo) Node {
	n := Node{Kind: kindOf(info), Mode: permissions(info)}
	if n.Kind.HasContent() {
		n.Size = info.Size()
	}
	return n
}

// permissions is the part of a file's mode that a Node keeps. A link has none.
func permissions(info fs.FileInfo) fs.FileMode {
	if info.Mode().Type() == fs.ModeSymlink {
		return 0
	}
	return info.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
}

func kindOf(info fs.FileInfo) Kind {
	switch info.Mode().Type() {
	case 0:
		return File
	case fs.ModeSymlink:
		return Link
	case fs.ModeDir:
		return Folder
	}
	return Unreadable
}

// SameContent reports whether two nodes are of one kind and have the same bytes. Any two folders do.
func (n Node) SameContent(other Node) bool {
	return n.Kind == other.Kind && (n.Kind == Folder || n.Content == other.Content)
}

// IsExecutable reports whether git would record the node as an executable file.
func (n Node) IsExecutable() bool { return n.Kind != Folder && n.Mode&0o100 != 0 }

// isUnknown reports whether a checkpoint cannot say which files the node stands for, or whether they have changed.
func (n Node) isUnknown() bool { return n.Kind.IsLeftOut() && n.Kind != LargeFile }

// isFileToGit reports whether the node is something that git could commit.
func (n Node) isFileToGit() bool { return n.Kind.HasContent() || n.Kind == LargeFile }
