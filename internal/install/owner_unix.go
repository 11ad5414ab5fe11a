//go:build unix

package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// keepOwner is called before path is written. As root, what it returns gives the file, and the folders
// that were made for it, to the owner of what was there: sudo must not take a user's settings from them.
func keepOwner(path string) (restore func() error) {
	var made []string
	for name := range workspace.Upward(path) {
		info, err := os.Stat(name)
		if err != nil || name == path {
			made = append(made, name)
		}
		if err == nil {
			return func() error { return giveTo(info, made...) }
		}
	}
	return func() error { return nil }
}

func giveTo(like fs.FileInfo, paths ...string) error {
	owner, ok := like.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 || owner.Uid == 0 && owner.Gid == 0 {
		return nil
	}
	for _, path := range paths {
		if err := os.Lchown(path, int(owner.Uid), int(owner.Gid)); err != nil {
			return err
		}
	}
	return nil
}

// giveStateBack does so for the state folder in a user's home, without which their hook could store nothing.
func giveStateBack() {
	home, err := os.Stat(store.Home())
	if err != nil || os.Geteuid() != 0 || !workspace.Contains(store.Home(), store.StateDir()) {
		return
	}
	var paths []string
	for folder := range workspace.Upward(store.StateDir()) {
		if workspace.Contains(store.Home(), folder) && workspace.Exists(folder) {
			paths = append(paths, folder)
		}
	}
	for _, records := range []string{"installs*", "installs/*", "folders*", "folders/*", "hosts*", "hosts/*"} {
		found, _ := fs.Glob(os.DirFS(store.StateDir()), records) // the pattern is valid
		for _, name := range found {
			paths = append(paths, filepath.Join(store.StateDir(), name))
		}
	}
	_ = giveTo(home, paths...) // doctor reports a folder that cannot be written
}
