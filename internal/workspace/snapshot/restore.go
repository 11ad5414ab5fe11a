package snapshot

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
)

// undoing carries out an undo. Each file changes in one step, so one that is cut short can be run again.
type undoing struct {
	*Store
	*history
	done Undone
	made map[string]bool // the folders that it has made
}

// look is a fresh view of the disk, since a folder may have become a symlink again.
func (u *undoing) look() disk { return newDisk(u.root) }

func writesIn(plan []edit) []edit {
	return slices.DeleteFunc(slices.Clone(plan), func(e edit) bool { return e.after == absent })
}

func blobIDs(writes []edit) (ids []string) {
	for _, e := range writes {
		ids = append(ids, e.after.id)
	}
	return ids
}

func (u *undoing) carryOut(ctx context.Context, plan []edit) error {
	u.made = map[string]bool{}
	for _, e := range plan {
		if e.after != absent {
			continue
		}
		if err := store.Remove(u.look().place(e.path)); err != nil {
			return err
		}
		u.done.Files = append(u.done.Files, e.path)
	}
	removed := slices.Clone(u.done.Files)
	// What stands where a recorded file belongs makes way first. The rest waits for its own edits to be taken back.
	writes := writesIn(plan)
	isInTheWay := func(m move) bool {
		return m.isEarly || slices.ContainsFunc(writes, func(e edit) bool {
			return e.before == absent && (workspace.Contains(e.path, m.from) || workspace.Contains(m.from, e.path))
		})
	}
	late := slices.DeleteFunc(slices.Clone(u.moves), func(m move) bool { return isInTheWay(m) && u.move(m) })
	err := u.reader(ctx).EachBlob(blobIDs(writes), func(i int, content io.Reader) error {
		if err := u.put(writes[i], content); err != nil {
			return fmt.Errorf("putting back %q: %w", writes[i].path, err)
		}
		u.done.Files = append(u.done.Files, writes[i].path)
		return nil
	})
	if err != nil {
		return err
	}
	for _, m := range late {
		if !u.move(m) {
			u.strangers = append(u.strangers, m.from)
		}
	}
	return errors.Join(u.restoreModes(), u.restoreFolders(removed))
}

// move never replaces anything, and reports whether it has moved.
func (u *undoing) move(m move) bool {
	d := u.look()
	_, fromErr := d.lstat(m.from)
	_, toErr := d.lstat(m.to)
	if fromErr != nil || !store.Missing(toErr) || u.makeParents(m.to) != nil {
		return false
	}
	if os.Rename(d.place(m.from), d.place(m.to)) != nil {
		return false
	}
	u.done.Files = append(u.done.Files, m.from, m.to)
	return true
}

// makeParents makes the folders that lead to path. One that was private is never open to all meanwhile.
func (u *undoing) makeParents(path string) error {
	d := u.look()
	for dir := range parents(path) {
		info, err := d.lstat(dir)
		switch {
		case err == nil && !info.IsDir():
			return errBehindFile
		case err == nil:
			continue
		}
		mode := fs.FileMode(0o777)
		if m := u.dirs[dir]; m != nil && !m.wasNew {
			mode = m.first | 0o700
		}
		if err := os.Mkdir(d.place(dir), mode); err != nil {
			return err
		}
		u.made[dir] = true
	}
	return nil
}

// put never writes through a link.
func (u *undoing) put(e edit, content io.Reader) error {
	if err := u.makeParents(e.path); err != nil {
		return err
	}
	place := u.look().place(e.path)
	old, err := os.Lstat(place)
	if err == nil && old.IsDir() {
		if err := workspace.RemoveEmptyTree(place); err != nil {
			return err
		}
	}
	if e.after.mode == modeLink {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return workspace.PutLink(place, filepath.FromSlash(string(target)))
	}
	m := u.modes[e.path]
	mode, isExact := m.first, m.isExact
	// Permissions that were set since, or that no snapshot knows better, stay.
	if err == nil && old.Mode().IsRegular() && (permissions(old) != m.last || !isExact) {
		mode, isExact = permissions(old), true
	}
	delete(u.modes, e.path)
	return workspace.PutFile(place, content, withExec(mode, e.after.mode == modeExec), isExact)
}

// restoreModes is for the files whose content was not put back.
func (u *undoing) restoreModes() (failure error) {
	d := u.look()
	for path, m := range u.modes {
		info, err := d.lstat(path)
		if err == nil && info.Mode().IsRegular() && m.isExact && permissions(info) == m.last && m.first != m.last {
			failure = errors.Join(failure, os.Chmod(d.place(path), m.first))
			u.done.Files = append(u.done.Files, path)
		}
	}
	return failure
}

// restoreFolders brings back the empty ones and the permissions, and removes new ones that are empty.
func (u *undoing) restoreFolders(removed []string) (failure error) {
	for _, path := range removed {
		for dir := range parents(path) {
			if u.isVersion1 && u.dirs[dir] == nil {
				u.dirs[dir] = &modeChange{wasNew: true}
			}
		}
	}
	dirs := slices.Sorted(maps.Keys(u.dirs))
	for _, dir := range dirs {
		if !u.dirs[dir].wasNew {
			_ = u.makeParents(dir + "/") // if a file stands there now, it is someone else's
		}
	}
	for _, dir := range slices.Backward(dirs) {
		d, m := u.look(), u.dirs[dir]
		info, err := d.lstat(dir)
		switch {
		case err != nil || !info.IsDir():
		case m.wasNew:
			_ = os.Remove(d.place(dir)) // it fails if anything is left in it
		case u.made[dir] || permissions(info) == m.last:
			failure = errors.Join(failure, os.Chmod(d.place(dir), m.first))
		}
	}
	return failure
}
