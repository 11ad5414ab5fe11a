package kit

import (
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing/fstest"
)

// firstRepository is the .git folder that every new world copies, which is far quicker than committing.
var firstRepository struct {
	once  sync.Once
	files fstest.MapFS
}

// makeRepository makes the workspace a repository in which its files are committed.
func (w *World) makeRepository() {
	w.T.Helper()
	w.Git("init", "-q")
	w.Git("add", ".")
	w.Git("commit", "-qm", "start")
}

// copyRepository has the effect of makeRepository, in a workspace that holds the files that every world starts with.
func (w *World) copyRepository() {
	w.T.Helper()
	firstRepository.once.Do(func() {
		first := NewIn(w.T, w.T.TempDir())
		firstRepository.files = first.readRepository()
	})
	Check(w.T, os.CopyFS(w.Path(".git"), firstRepository.files))
	w.Git("add", ".") // The index must hold the times of this world's own files.
}

// readRepository leaves out the index and the sample hooks.
func (w *World) readRepository() fstest.MapFS {
	files := fstest.MapFS{}
	Check(w.T, fs.WalkDir(os.DirFS(w.Path(".git")), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "index" || strings.HasSuffix(name, ".sample"):
		case entry.IsDir():
			files[name] = &fstest.MapFile{Mode: fs.ModeDir}
		default:
			files[name] = &fstest.MapFile{Data: []byte(w.Read(".git/" + name))}
		}
		return err
	}))
	return files
}
