package snapshot

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// errBehindFile means that a file or a symlink stands where a folder of the path should be.
var errBehindFile = fmt.Errorf("a parent is not a folder: %w", fs.ErrNotExist)

// disk looks at the workspace as git does: what lies behind a symlink is not in it.
type disk struct {
	root    string
	folders map[string]bool // the paths known to be real folders
}

func newDisk(root string) disk { return disk{root: root, folders: map[string]bool{}} }

func (d disk) place(path string) string { return filepath.Join(d.root, filepath.FromSlash(path)) }

func (d disk) lstat(path string) (fs.FileInfo, error) {
	for dir := range parents(path) {
		if !d.folders[dir] {
			info, err := os.Lstat(d.place(dir))
			if err != nil {
				return nil, err
			}
			if !info.IsDir() {
				return nil, errBehindFile
			}
			d.folders[dir] = true
		}
	}
	return os.Lstat(d.place(path))
}

// parents yields the folders that lead to path, outermost first.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
	}
}

func isLink(info fs.FileInfo) bool { return info.Mode().Type() == fs.ModeSymlink }
