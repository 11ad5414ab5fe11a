package tree

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
)

// Amend returns a checkpoint that is base with other nodes at some paths. An Absent node removes what is there. A
// Folder keeps what is in it, and missing folders are made. base may be the zero Checkpoint.
func Amend(w *blob.Writer, base Checkpoint, nodes []Located) (Checkpoint, error) {
	top := Node{Kind: Folder, Content: base.Root}
	err := amendFolder(w, &top, nodes)
	return checkpointOf(top), err
}

func amendFolder(w *blob.Writer, folder *Node, nodes []Located) error {
	old, err := readManifest(w.Store, folder.Content)
	if err != nil {
		return err
	}
	children := map[string]Node{}
	for _, c := range old {
		children[c.name] = c.Node
	}
	below := map[string][]Located{}
	for _, n := range nodes {
		name, rest, isBelow := strings.Cut(n.Path, "/")
		switch {
		case isBelow:
			below[name] = append(below[name], Located{rest, n.Node})
		case n.Kind == Folder:
			n.Content = children[name].manifestID()
			children[name] = n.Node
			below[name] = slices.Clip(below[name]) // Its manifest is made again, even with nothing new in it.
		default:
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

func amendChild(w *blob.Writer, node Node, inside []Located) (Node, error) {
	needsFolder := slices.ContainsFunc(inside, func(n Located) bool { return n.Kind != Absent })
	if node.Kind != Folder && !needsFolder {
		return node, nil
	}
	if node.Kind != Folder {
		node = Node{Kind: Folder, Mode: 0o755}
	}
	err := amendFolder(w, &node, inside)
	return node, err
}

// AsOf returns the end of a span without the edits that were made after a moment, going by the times of the files in
// dir. It is for a checkpoint that was taken some time after the work that it closes.
//
// A file that is gone has no time, so its removal is left to the work: putting it back harms no one. Only one whose
// bytes have turned up later under another name was moved later.
func AsOf(w *blob.Writer, dir string, span Span, moment time.Time) (Checkpoint, error) {
	edits, err := Compare(w.Store, span)
	if err != nil {
		return Checkpoint{}, err
	}
	var earlier []Located
	arrived := map[blob.ID]bool{}
	for _, e := range edits {
		if e.After.Kind != Absent && e.isLaterThan(dir, moment) {
			earlier = append(earlier, Located{e.Path, e.Before})
			arrived[e.After.Content] = e.After.Size > 0
		}
	}
	for _, e := range edits {
		if e.After.Kind == Absent && arrived[e.Before.Content] {
			earlier = append(earlier, Located{e.Path, e.Before})
		}
	}
	if len(earlier) == 0 {
		return span.After, nil
	}
	return Amend(w, span.After, earlier)
}

func (e Edit) isLaterThan(dir string, moment time.Time) bool {
	times := store.StampOf(filepath.Join(dir, filepath.FromSlash(e.Path)))
	// A folder's time moves with whatever is done in it, so only its birth can tell when it was made.
	if e.After.Kind == Folder && e.Before.Kind != Folder {
		return times.Born.After(moment)
	}
	return times.Changed.After(moment)
}
