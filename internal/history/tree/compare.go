package tree

import (
	"path"

	"loopguard/internal/history/blob"
)

// Edit is how one path differs between two checkpoints.
type Edit struct {
	Path          string // from the top, with slashes
	Before, After Node
}

// IsLeftOut reports whether either checkpoint only names what is at the path.
func (e Edit) IsLeftOut() bool { return e.Before.Kind.IsLeftOut() || e.After.Kind.IsLeftOut() }

// MovesIn reports whether what is at the path afterwards has come from a place of which there is no record.
func (e Edit) MovesIn() bool { return e.After.MovedIn && e.After.Identity != e.Before.Identity }

// Compare lists the edits from one checkpoint to another, each folder before what is in it. Where either one leaves
// a folder out, nothing below it is listed. Starting or ceasing to ignore a file is no edit.
func Compare(blobs blob.Store, span Span) ([]Edit, error) {
	c := comparison{blobs: blobs}
	err := c.compareFolders("", span.Before.Root, span.After.Root)
	unmarkRenames(c.edits)
	return c.edits, err
}

// unmarkRenames clears the mark of what had been moved in before the span, and has only been renamed in it.
func unmarkRenames(edits []Edit) {
	wasRecorded := map[string]bool{}
	for _, e := range edits {
		if e.Before.MovedIn {
			wasRecorded[e.Before.Identity] = true
		}
	}
	for i, e := range edits {
		edits[i].After.MovedIn = e.After.MovedIn && !wasRecorded[e.After.Identity]
	}
}

type comparison struct {
	blobs blob.Store
	edits []Edit
}

func (c *comparison) compareFolders(dir string, beforeID, afterID blob.ID) error {
	if beforeID == afterID {
		return nil
	}
	before, err := readManifest(c.blobs, beforeID)
	if err != nil {
		return err
	}
	after, err := readManifest(c.blobs, afterID)
	for err == nil && len(before)+len(after) > 0 {
		name := firstName(before, after)
		var e Edit
		e.Before, before = takeFirst(before, name)
		e.After, after = takeFirst(after, name)
		if e.Before != e.After {
			e.Path = path.Join(dir, name)
			err = c.add(e)
		}
	}
	return err
}

func firstName(a, b []child) string {
	if len(b) == 0 || len(a) > 0 && a[0].name < b[0].name {
		return a[0].name
	}
	return b[0].name
}

func takeFirst(children []child, name string) (Node, []child) {
	if len(children) > 0 && children[0].name == name {
		return children[0].Node, children[1:]
	}
	return Node{}, children
}

func (c *comparison) add(e Edit) error {
	isReplaced := e.IsLeftOut() && e.Before.Identity != e.After.Identity
	if !e.Before.SameContent(e.After) || e.Before.Mode != e.After.Mode || isReplaced {
		c.edits = append(c.edits, e)
	}
	if e.IsLeftOut() {
		return nil
	}
	return c.compareFolders(e.Path, e.Before.manifestID(), e.After.manifestID())
}

// manifestID is a folder's manifest, and zero for any other node.
func (n Node) manifestID() blob.ID {
	if n.Kind != Folder {
		return blob.ID{}
	}
	return n.Content
}

// Walk visits all that is below a folder's manifest, each folder before what is in it. It enters a folder only if
// visit returns true for it.
func Walk(blobs blob.Store, manifest blob.ID, visit func(Located) bool) error {
	return walk(blobs, "", manifest, visit)
}

func walk(blobs blob.Store, dir string, manifest blob.ID, visit func(Located) bool) error {
	children, err := readManifest(blobs, manifest)
	for _, c := range children {
		found := Located{path.Join(dir, c.name), c.Node}
		if !visit(found) || c.Kind != Folder {
			continue
		}
		// The rest is still visited, since a sweep must find all that a damaged checkpoint has left.
		if failure := walk(blobs, found.Path, c.Content, visit); err == nil {
			err = failure
		}
	}
	return err
}
