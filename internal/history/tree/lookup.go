package tree

import (
	"strings"

	"loopguard/internal/history/blob"
)

// Lookup returns what a checkpoint has at a path. Below a folder that is left out, that is the folder's own node.
func Lookup(blobs blob.Store, c Checkpoint, name string) (Node, error) {
	return NewFinder(blobs, c).Lookup(name)
}

// Finder looks up many paths in one checkpoint, and reads each folder on their way only once.
type Finder struct {
	blobs   blob.Store
	root    blob.ID
	folders map[blob.ID]map[string]Node
}

// NewFinder returns a Finder that has read nothing yet.
func NewFinder(blobs blob.Store, c Checkpoint) Finder {
	return Finder{blobs: blobs, root: c.Root, folders: map[blob.ID]map[string]Node{}}
}

// Lookup is the function Lookup for the Finder's checkpoint.
func (f Finder) Lookup(name string) (Node, error) {
	node := Node{Kind: Folder, Content: f.root}
	for part := range strings.SplitSeq(name, "/") {
		if part == "." || node.Kind.IsLeftOut() {
			break
		}
		folder, err := f.folder(node.manifestID())
		if err != nil {
			return Node{}, err
		}
		node = folder[part]
	}
	return node, nil
}

// folder returns the nodes of a manifest by their names.
func (f Finder) folder(manifest blob.ID) (map[string]Node, error) {
	if folder, ok := f.folders[manifest]; ok {
		return folder, nil
	}
	children, err := readManifest(f.blobs, manifest)
	if err != nil {
		return nil, err
	}
	folder := make(map[string]Node, len(children))
	for _, c := range children {
		folder[c.name] = c.Node
	}
	f.folders[manifest] = folder
	return folder, nil
}
