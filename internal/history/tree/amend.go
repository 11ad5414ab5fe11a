package tree

import (
	"maps"
	"slices"
	"strings"

	"loopguard/internal/history/blob"
)

// Amend returns a checkpoint that is base with other nodes at some paths. An Absent node removes what is there. A
// Folder keeps what is in it, and missing folders are made. base may be the zero Checkpoint.
func Amend(w *blob.Writer, base Checkpoint, nodes []Located) (Checkpoint, error) {
	amendments := make([]amendment, len(nodes))
	for i, n := range nodes {
		amendments[i].Located = n
	}
	return amend(w, base, amendments)
}

// amendment is a node that is to be set into a checkpoint.
type amendment struct {
	Located
	// isWhole is set for a folder that brings its own manifest, in place of what the checkpoint has there.
	isWhole bool
}

func amend(w *blob.Writer, base Checkpoint, nodes []amendment) (Checkpoint, error) {
	top := Node{Kind: Folder, Content: base.Root}
	err := amendFolder(w, &top, nodes)
	return checkpointOf(top), err
}

func amendFolder(w *blob.Writer, folder *Node, nodes []amendment) error {
	old, err := readManifest(w.Store, folder.Content)
	if err != nil {
		return err
	}
	children := map[string]Node{}
	for _, c := range old {
		children[c.name] = c.Node
	}
	below := map[string][]amendment{}
	for _, n := range nodes {
		name, rest, isBelow := strings.Cut(n.Path, "/")
		switch {
		case isBelow:
			n.Path = rest
			below[name] = append(below[name], n)
		case n.Kind == Folder && !n.isWhole:
			n.Content = children[name].manifestID()
			children[name] = n.Node
			below[name] = slices.Clip(below[name]) // Its manifest is made again, even with nothing new in it.
		default:
			n.tracked = n.tracked || children[name].tracked // Other bytes do not take a path out of git's index.
			children[name] = n.Node
		}
	}
	for name, inside := range below {
		if children[name], err = amendChild(w, children[name], inside); err != nil {
			return err
		}
	}
	var m manifest
	for _, name := range slices.Sorted(maps.Keys(children)) {
		if children[name].Kind != Absent {
			m.add(child{name, children[name]})
		}
	}
	return m.store(w, folder)
}

func amendChild(w *blob.Writer, node Node, inside []amendment) (Node, error) {
	needsFolder := slices.ContainsFunc(inside, func(n amendment) bool { return n.Kind != Absent })
	if node.Kind != Folder && !needsFolder {
		return node, nil
	}
	if node.Kind != Folder {
		node = Node{Kind: Folder, Mode: 0o755}
	}
	err := amendFolder(w, &node, inside)
	return node, err
}
