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

// keepOwner notes who owns path, or the nearest folder above it, before path is written. When run as root, restore
// gives the file and any new folders to that owner: sudo must not take a user's settings from them.
func keepOwner(path string) (restore func() error) {
	var made []string
	for name := range workspace.Upward(path) {
		info, err := os.Stat(name)
		if err != nil || name == path {
			made = append(made, name)
		}
		if err == nil {
			return func() error { return chownLike(info, made...) }
		}
	}
	return func() error { return nil }
}

// chownLike gives the paths the owner of another file. It does nothing unless this process is root's.
func chownLike(like fs.FileInfo, paths ...string) error {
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

// chownStateToUser gives what root has written in a user's state folder to that user, whose hook could otherwise store
// nothing there.
func chownStateToUser() {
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
	for _, records := range []string{
		"installs*", "installs/*", "folders*", "folders/*", "hosts*", "hosts/*", "history", "history/lock",
	} {
		found, _ := fs.Glob(os.DirFS(store.StateDir()), records) // the pattern is valid
		for _, name := range found {
			paths = append(paths, filepath.Join(store.StateDir(), name))
		}
	}
	_ = chownLike(home, paths...) // doctor reports a folder that cannot be written
}
