package restore

import (
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/paths"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// disk looks at paths as a checkpoint would: what lies behind a link is not there.
type disk struct {
	above map[string]string   // what fileAbove has found for each folder
	names map[string][]string // the sorted names in each folder that has been listed
}

func newDisk() *disk { return &disk{above: map[string]string{}, names: map[string][]string{}} }

// fileAbove returns the file or link that stands where a folder above path should be, or "".
func (d *disk) fileAbove(path string) string {
	dir := filepath.Dir(path)
	blocker, isKnown := d.above[dir]
	if isKnown || dir == path {
		return blocker
	}
	if blocker = d.fileAbove(dir); blocker == "" {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			blocker = dir
		}
	}
	d.above[dir] = blocker
	return blocker
}

// look returns what is at a path, without its content.
func (d *disk) look(path string) (tree.Node, error) {
	if d.fileAbove(path) != "" {
		return tree.Node{}, nil
	}
	node, err := tree.Describe(path)
	if store.Missing(err) {
		return tree.Node{}, nil
	}
	return node, err
}

func (d *disk) has(path string) bool {
	node, _ := d.look(path) // What cannot be looked at makes its own step fail.
	return node.Kind != tree.Absent
}

// isSpeltSo reports whether a path that exists has that very spelling below root. On a disk that ignores case, a file
// that was renamed to Button.js still answers to button.js.
func (d *disk) isSpeltSo(root, path string) bool {
	for ; len(path) > len(root); path = filepath.Dir(path) {
		dir := filepath.Dir(path)
		if _, isListed := d.names[dir]; !isListed {
			entries, _ := os.ReadDir(dir) // No checkpoint holds what is in a folder that cannot be listed.
			for _, entry := range entries {
				d.names[dir] = append(d.names[dir], entry.Name())
			}
		}
		if _, found := slices.BinarySearch(d.names[dir], filepath.Base(path)); !found {
			return false
		}
	}
	return true
}

// isStillThere reports whether anything answers to a path, in any case. It asks the folder too, since the system may
// remember for a while that a name in another case led to a file which has since been removed.
func isStillThere(path string) bool {
	entries, err := os.ReadDir(filepath.Dir(path))
	isNamed := func(entry os.DirEntry) bool { return paths.SameName(entry.Name(), filepath.Base(path)) }
	return workspace.Exists(path) && (err != nil || slices.ContainsFunc(entries, isNamed))
}

// readContent fills in the content of a node that look has found.
func readContent(path string, node *tree.Node) (err error) {
	switch node.Kind {
	case tree.File:
		node.Content, node.Size, err = blob.OfFile(path)
	case tree.Link:
		var target string
		target, err = os.Readlink(path)
		node.Content = blob.Of([]byte(target))
	}
	return err
}

// Look returns what is at a path now, without its content.
func Look(path string) (tree.Node, error) { return newDisk().look(path) }
