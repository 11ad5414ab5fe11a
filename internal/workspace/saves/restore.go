package saves

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// Step is what a restore does about one file that is not as it was.
type Step struct {
	File
	Replaces bool  // something else is at its path
	Err      error // why it is not put back
}

// Steps compares the disk with a save, or with its part at or below the given paths. It changes nothing.
func Steps(save Save, only []string) []Step {
	var steps []Step
	fresh := map[string]bool{}
	for _, f := range save.Files {
		path := string(f.Path)
		isWanted := func(p string) bool {
			leadsThere := f.Mode.IsDir() && workspace.Contains(path, p) && !workspace.Exists(path)
			return leadsThere || workspace.Contains(p, path)
		}
		if len(only) > 0 && !slices.ContainsFunc(only, isWanted) {
			continue
		}
		if step, needed := stepFor(f, fresh); needed {
			steps = append(steps, step)
		}
	}
	return steps
}

// stepFor notes in fresh which folders are yet to be made, since nothing can be in those.
func stepFor(f File, fresh map[string]bool) (step Step, needed bool) {
	path := string(f.Path)
	step.File = f
	isFresh, err := checkFolder(filepath.Dir(path), fresh)
	if err != nil {
		step.Err = err
		return step, true
	}
	now, err := os.Lstat(path)
	if f.Mode.IsDir() {
		fresh[path] = isFresh || err != nil || !now.IsDir()
	}
	switch {
	case isFresh || store.Missing(err):
	case err != nil:
		step.Err = err
	case f.IfMissing || f.matches(now):
		return step, false
	case now.IsDir() && !f.Mode.IsDir() && workspace.HoldsFiles(path):
		step.Err = errors.New("a folder is there now; move it away")
	default:
		step.Replaces = true
	}
	return step, true
}

// checkFolder reports whether dir is yet to be made. It fails if the way to it leads through a link or a file.
func checkFolder(dir string, fresh map[string]bool) (bool, error) {
	if isFresh, known := fresh[dir]; known || dir == filepath.Dir(dir) {
		return isFresh, nil
	}
	isFresh, err := checkFolder(filepath.Dir(dir), fresh)
	if err != nil || isFresh {
		return isFresh, err
	}
	info, err := os.Lstat(dir)
	switch {
	case err == nil && !info.IsDir():
		return false, fmt.Errorf("%s is a link or a file now, and no longer a folder; move it away", dir)
	case err != nil && !store.Missing(err):
		return false, err
	}
	fresh[dir] = err != nil
	return err != nil, nil
}

func (f File) matches(now fs.FileInfo) bool {
	other, _ := Describe(string(f.Path), now)
	if other.Mode != f.Mode || other.Size != f.Size || other.Link != f.Link {
		return false
	}
	if !f.Mode.IsRegular() {
		return true
	}
	content, _, err := store.Open(string(f.Path))
	if err != nil {
		return false
	}
	defer content.Close()
	if f.Blob != "" {
		id, err := git.BlobID(content, f.Size, f.Blob)
		return err == nil && id == f.Blob
	}
	name, _, err := digest(io.Discard, content)
	return err == nil && name == f.Digest
}

// Restore carries out the steps, and sets the Err of each that fails. It first saves what they replace, and
// returns that save. With an error, it has changed nothing.
func (s Store) Restore(save Save, steps []Step) (replaced Save, err error) {
	var paths []string
	for _, step := range steps {
		if step.Replaces {
			paths = append(paths, string(step.Path))
		}
	}
	err = s.shared(func() error {
		replaced, err = s.Keep(string(save.Workspace), "loopguard restore "+save.ID, paths)
		if err == nil {
			s.putAll(steps)
		}
		return err
	})
	return replaced, err
}

func (s Store) putAll(steps []Step) {
	held := map[store.Name][]*Step{}
	for i := range steps {
		switch step := &steps[i]; {
		case step.Err != nil:
		case step.Blob != "":
			held[step.GitDir] = append(held[step.GitDir], step)
		default:
			step.Err = s.put(step.File)
		}
	}
	for _, gitDir := range slices.Sorted(maps.Keys(held)) {
		putHeld(string(gitDir), held[gitDir])
	}
	// Last, and from the inside out, since a folder's mode may forbid writing in it.
	for i, step := range slices.Backward(steps) {
		if step.Err == nil && step.Mode.IsDir() {
			steps[i].Err = os.Chmod(string(step.Path), step.Mode)
		}
	}
}

func (s Store) put(f File) error {
	path := string(f.Path)
	if err := makeWay(f); err != nil {
		return err
	}
	switch {
	case f.Mode.IsDir():
		return os.MkdirAll(path, 0o700)
	case !f.Mode.IsRegular():
		return workspace.PutLink(path, string(f.Link))
	}
	content, _, err := store.Open(s.path("content", f.Digest))
	if err != nil {
		return errors.New("its copy is gone")
	}
	defer content.Close()
	if name, _, err := digest(io.Discard, io.NewSectionReader(content, 0, f.Size)); err != nil || name != f.Digest {
		return errors.New("its copy is damaged")
	}
	return workspace.PutFile(path, io.LimitReader(content, f.Size), f.Mode, true)
}

// makeWay makes the folders above a file, and removes what a rename could not replace.
func makeWay(f File) error {
	path := string(f.Path)
	if _, err := checkFolder(filepath.Dir(path), map[string]bool{}); err != nil {
		return err
	}
	now, err := os.Lstat(path)
	if err == nil && now.IsDir() != f.Mode.IsDir() {
		return os.Remove(path) // a file has been saved, and a folder goes only if it is empty
	}
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

func putHeld(gitDir string, steps []*Step) {
	var ids []string
	for _, step := range steps {
		ids = append(ids, step.Blob)
		step.Err = fmt.Errorf("it was left to the repository %s, and %w", gitDir, git.ErrNoBlob)
	}
	g := git.In(context.Background(), gitDir).WithEnv("GIT_DIR=" + gitDir)
	// A step that is never reached keeps its error.
	_ = g.EachBlob(ids, func(i int, content io.Reader) error {
		step := steps[i]
		err := makeWay(step.File)
		if err == nil {
			err = workspace.PutFile(string(step.Path), content, step.Mode, true)
		}
		if !errors.Is(err, git.ErrNoBlob) {
			step.Err = err
		}
		return nil
	})
}
