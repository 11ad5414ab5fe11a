package upgrade

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/output"
)

// present is a checkpoint of the runs' folder as it is today. It settles what a snapshot does not say, and what a
// scan now decides otherwise, so that a tree which has not changed keeps one Name.
type present struct {
	tree.Checkpoint
	dir   string
	nodes map[string]tree.Node
}

// outputAt returns the path at or above name that a scan leaves out as output, or "".
func (p present) outputAt(name string) string {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if p.nodes[name].Kind == tree.Output {
			return name
		}
	}
	return ""
}

func (p present) place(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func (p present) identityAt(name string) string { return store.StampOf(p.place(name)).ID() }

// converter turns snapshots into checkpoints. It amends the last checkpoint to make the next, so each costs only as
// much as the two differ.
type converter struct {
	old oldSnapshots
	w   *blob.Writer
	now present

	last   tree.Checkpoint
	tree   string
	layout layout
	files  map[string]version
	sizes  map[blob.ID]int64
	// wasLeftOut has the identity of everything that a snapshot so far has left out.
	wasLeftOut map[string]bool
}

func newConverter(old oldSnapshots, w *blob.Writer, now present) *converter {
	return &converter{
		old: old, w: w, now: now, tree: emptyTree,
		files: map[string]version{}, sizes: map[blob.ID]int64{}, wasLeftOut: map[string]bool{},
	}
}

// convert returns the checkpoint for a tree and a layout. After any error but errGone, the converter is spoilt.
func (c *converter) convert(treeName string, l layout) (tree.Checkpoint, error) {
	if treeName == c.tree && maps.Equal(l, c.layout) && !c.last.IsZero() {
		return c.last, nil
	}
	changed, err := c.old.differences(c.tree, treeName)
	if err == nil {
		err = c.takeInFiles(changed)
	}
	if err != nil {
		return tree.Checkpoint{}, err
	}
	isRemoval := func(v version) bool { return v.mode == modeNone }
	stale := c.takeInLayout(l, slices.ContainsFunc(slices.Collect(maps.Values(changed)), isRemoval))
	for name := range changed {
		stale[name] = true
	}
	var nodes []tree.Located
	for name := range stale {
		if top := c.now.outputAt(name); top != "" && top != name {
			nodes = append(nodes, tree.Located{Path: top, Node: c.now.nodes[top]})
		} else {
			nodes = append(nodes, tree.Located{Path: name, Node: c.nodeAt(name)})
		}
	}
	c.tree = treeName
	c.last, err = tree.Amend(c.w, c.last, nodes)
	return c.last, err
}

// takeInFiles notes the files that have changed, and stores their contents.
func (c *converter) takeInFiles(changed map[string]version) error {
	var ids []blob.ID
	for name, v := range changed {
		if v.mode == modeNone {
			delete(c.files, name)
			continue
		}
		c.files[name] = v
		if v.mode != modeLarge && c.now.outputAt(name) == "" {
			ids = append(ids, v.id)
		}
	}
	sizes, err := c.old.sizes(ids)
	if err != nil {
		return err
	}
	maps.Copy(c.sizes, sizes)
	return c.old.copyContents(c.w, sizes)
}

// takeInLayout moves on to another layout, and returns the paths whose nodes must be made again.
func (c *converter) takeInLayout(l layout, hasRemoved bool) (stale map[string]bool) {
	stale = map[string]bool{}
	// Under another umask every file's mode may differ, and in version 1 only the files say which folders there are.
	// In both cases the checkpoint is made from nothing.
	if usual := (spot{kind: usualMode}); l[usual] != c.layout[usual] || !l.isWhole() && hasRemoved {
		c.last, c.layout = tree.Checkpoint{}, nil
		for name := range c.files {
			stale[name] = true
		}
	}
	for at := range c.layout {
		if !l.has(at.kind, at.path) {
			stale[at.path] = true
		}
	}
	for at, f := range l {
		if was, ok := c.layout[at]; !ok || was != f {
			stale[at.path] = true
		}
		if at.kind == leftOut && f.identity != "" {
			c.wasLeftOut[f.identity] = true
		}
	}
	delete(stale, "")
	c.layout = l
	return stale
}

// nodeAt returns what the current tree and layout have at a path.
func (c *converter) nodeAt(name string) tree.Node {
	v, isFile := c.files[name]
	dir, isFolder := c.layout[spot{folder, name}]
	omitted, isLeftOut := c.layout[spot{leftOut, name}]
	base := path.Base(name)
	isOutput := c.now.nodes[name].Kind == tree.Output
	switch {
	case isLeftOut && !isFile && (isOutput || output.IsToolsName(base) || output.IsLeftover(base)):
		return tree.Node{Kind: tree.Output, Ignored: true, Identity: omitted.identity}
	case isOutput:
		return c.now.nodes[name]
	case isFile && v.mode == modeLarge:
		return c.largeFile(name, v)
	case isFile:
		return c.file(name, v)
	case isLeftOut:
		stamp := blob.Of([]byte(c.layout[spot{written, name}].identity))
		return tree.Node{Kind: tree.Uncopied, Ignored: true, Content: stamp, Identity: omitted.identity}
	case isFolder && c.wasLeftOut[dir.identity]:
		return tree.Node{Kind: tree.Folder, Mode: dir.mode, MovedIn: true, Identity: dir.identity}
	case isFolder:
		return tree.Node{Kind: tree.Folder, Mode: dir.mode}
	case base == ".git" && c.layout.has(unrecorded, name):
		return tree.Node{Kind: tree.Repository, Identity: c.layout[spot{unrecorded, name}].identity}
	}
	return tree.Node{}
}

func (c *converter) file(name string, v version) tree.Node {
	node := tree.Node{Kind: tree.Link, Size: c.sizes[v.id], Content: v.id}
	if v.mode != modeLink {
		node.Kind, node.Mode = tree.File, c.modeOf(name, v.mode == modeExec)
	}
	if origin, ok := c.layout[spot{movedIn, name}]; ok {
		node.MovedIn, node.Identity = true, origin.identity
	}
	return node
}

// modeOf returns a file's permissions. Where version 1 does not know them, they are taken to be what they are today,
// so that an undo leaves them alone.
func (c *converter) modeOf(name string, isExecutable bool) fs.FileMode {
	odd, isOdd := c.layout[spot{oddMode, name}]
	mode := fs.FileMode(0o644)
	switch today := c.now.nodes[name]; {
	case isOdd:
		mode = odd.mode
	case c.layout.isWhole():
		mode = c.layout[spot{kind: usualMode}].mode
	case today.Kind == tree.File:
		mode = today.Mode
	}
	switch was := mode&0o100 != 0; {
	case isExecutable && !was:
		return mode | 0o100 | mode&0o044>>2
	case !isExecutable && was:
		return mode &^ 0o111
	}
	return mode
}

// largeFile returns the node of a file that was too large to copy. A snapshot and a checkpoint both name it by its size
// and time, but with different digests. So if it has not been written since, it gets today's node.
func (c *converter) largeFile(name string, v version) tree.Node {
	info, err := os.Lstat(c.now.place(name))
	if err == nil && c.now.nodes[name].Kind == tree.LargeFile {
		digest := store.Digest(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		if strings.HasPrefix(v.id.String(), digest) {
			node := c.now.nodes[name]
			node.Ignored = false
			return node
		}
	}
	identity := c.layout[spot{unrecorded, name}].identity
	return tree.Node{Kind: tree.LargeFile, Mode: c.modeOf(name, false), Content: v.id, Identity: identity}
}

// widenForOpenStep adds to the last checkpoint what it could not have recorded, and a scan does. It is for the start of
// a step that was interrupted: a scan will close that step, and must not find that the step has added such things.
func (c *converter) widenForOpenStep() (tree.Checkpoint, error) {
	if c.now.IsZero() {
		return c.last, nil
	}
	edits, err := tree.Compare(c.w.Store, tree.Span{Before: c.last, After: c.now.Checkpoint})
	if err != nil {
		return tree.Checkpoint{}, err
	}
	var nodes []tree.Located
	settled := "/" // Nothing below this path is to be added. Each folder's edits follow it.
	for _, e := range edits {
		if strings.HasPrefix(e.Path, settled) {
			continue
		}
		node := c.unseen(e)
		if node.Kind != tree.Absent {
			nodes = append(nodes, tree.Located{Path: e.Path, Node: node})
		}
		if node.Kind.IsLeftOut() || e.Before.Kind != tree.Absent && e.Before.Kind != tree.Folder {
			settled = e.Path + "/"
		}
	}
	return tree.Amend(c.w, c.last, nodes)
}

// unseen returns the node for something that is there today, and that the last snapshot was blind to. For anything
// else it returns the zero Node.
func (c *converter) unseen(e tree.Edit) tree.Node {
	isNew, isVersion1 := e.Before.Kind == tree.Absent, !c.layout.isWhole()
	identity := c.now.identityAt(e.Path)
	switch {
	case isNew && e.After.Kind.IsLeftOut() && c.wasLeftOut[identity]:
		return tree.Node{} // Its identity lets an undo move it back.
	case isNew && (e.After.Ignored || c.wasLeftOut[identity]):
		return tree.Node{Kind: tree.Uncopied, Ignored: true}
	case isVersion1 && isNew && e.After.Kind == tree.Repository:
		return e.After
	case isVersion1 && (isNew || e.Before.Kind == tree.Folder) && e.After.Kind == tree.Folder:
		return tree.Node{Kind: tree.Folder, Mode: e.After.Mode}
	}
	return tree.Node{}
}
