package restore

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Apply carries the plan out, and sets the Err of each step and move that fails. It never writes through a link.
func (p *Plan) Apply(ctx context.Context, blobs blob.Store) {
	// Removals go first, and from the inside out, since a folder may have to make way for a file.
	var blocked []*Step
	for i := len(p.Steps) - 1; i >= 0; i-- {
		if step := &p.Steps[i]; step.Err == nil && step.makeWay() != nil {
			blocked = append(blocked, step)
		}
	}
	for i := range p.Moves {
		p.Moves[i].Err = p.Moves[i].apply()
	}
	// A move may have emptied a folder that could not be removed before.
	for _, step := range blocked {
		step.Err = step.makeWay()
	}
	p.write(ctx, blobs)
	// A folder's mode comes last, since it may forbid writing in the folder.
	for i := len(p.Steps) - 1; i >= 0; i-- {
		if step := &p.Steps[i]; step.Err == nil && step.Want.Kind == tree.Folder {
			step.Err = os.Chmod(step.Path, step.Want.Mode)
		}
	}
	// A folder that the work made stays if someone else has put a file in it.
	p.Steps = slices.DeleteFunc(p.Steps, func(step Step) bool {
		isRemoval := step.Want.Kind == tree.Absent && step.Now.Kind == tree.Folder
		return isRemoval && step.Err != nil && workspace.HoldsFiles(step.Path)
	})
}

// makeWay removes what is not wanted, and what a rename could not replace.
func (s *Step) makeWay() error {
	wasFolder, wantsFolder := s.Now.Kind == tree.Folder, s.Want.Kind == tree.Folder
	remove := store.Remove
	switch {
	case s.Now.Kind == tree.Absent || s.Want.Kind != tree.Absent && wasFolder == wantsFolder:
		return nil
	case wasFolder && s.Want.Kind != tree.Absent:
		remove = workspace.RemoveEmptyTree
	}
	return inFolderOf(s.Path, func() error { return remove(s.Path) })
}

func (p *Plan) write(ctx context.Context, blobs blob.Store) {
	var files []*Step
	var wanted []blob.Wanted
	for i := range p.Steps {
		switch step := &p.Steps[i]; {
		case step.Err != nil:
		case step.Want.Kind == tree.Folder && step.Now.Kind != tree.Folder:
			step.Err = step.makeFolder()
		case step.IsVacated && isStillThere(step.Path): // It has not left after all, and has not been saved.
			step.Err = errPlaceTaken
		case step.Want.Kind.HasContent():
			files = append(files, step)
			wanted = append(wanted, blob.Wanted{ID: step.Want.Content, Size: step.Want.Size, GitDir: step.GitDir})
		}
	}
	errs := blobs.Each(ctx, wanted, func(i int, content io.Reader) error { return files[i].put(content) })
	for i, err := range errs {
		files[i].Err = err
	}
}

// makeFolder gives the folder its mode at once, so that one which was private is never open to all.
func (s *Step) makeFolder() error {
	if err := makeParents(s.Path); err != nil || workspace.IsDir(s.Path) && (!s.IsVacated || isStillThere(s.Path)) {
		return err
	}
	return inFolderOf(s.Path, func() error { return os.Mkdir(s.Path, s.Want.Mode|0o700) })
}

// put writes the file under a temporary name and then renames it. The name is always the same, so a restore that is
// run again clears away what a kill has left.
func (s *Step) put(content io.Reader) error {
	if err := makeParents(s.Path); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(s.Path), tree.TempName)
	return inFolderOf(s.Path, func() error {
		err := store.Remove(temp)
		if err == nil {
			err = create(temp, s.Want, content)
		}
		if err == nil {
			err = os.Rename(temp, s.Path)
		}
		if err != nil {
			_ = os.Remove(temp) // The error that matters is the one being returned.
		}
		return err
	})
}

func create(path string, node tree.Node, content io.Reader) error {
	if node.Kind == tree.Link {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), path)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	if err == nil {
		err = f.Chmod(node.Mode)
	}
	return errors.Join(err, f.Close())
}

// makeParents makes the folders that lead to a path. The disk is looked at afresh, since a step that was to remove a
// link on the way may have failed.
func makeParents(path string) error {
	if blocker := newDisk().fileAbove(path); blocker != "" {
		return &fs.PathError{Op: "restore into", Path: blocker, Err: syscall.ENOTDIR}
	}
	dir := filepath.Dir(path)
	if workspace.Exists(dir) {
		return nil
	}
	if err := makeParents(dir); err != nil {
		return err
	}
	return inFolderOf(dir, func() error { return os.Mkdir(dir, 0o777) })
}

// inFolderOf makes a change to the folder that holds path. A folder that is read-only is opened for that long.
func inFolderOf(path string, change func() error) error {
	const ownersAccess = 0o300
	dir := filepath.Dir(path)
	folder, err := tree.Describe(dir)
	if err != nil || folder.Mode&ownersAccess == ownersAccess || os.Chmod(dir, folder.Mode|ownersAccess) != nil {
		return change()
	}
	return errors.Join(change(), os.Chmod(dir, folder.Mode))
}
