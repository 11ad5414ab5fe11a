package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// restore carries out a plan and returns the paths that it has done. Each file
// changes in one step, so an undo that is cut short can be run again.
func (s *Store) restore(plan []edit) ([]string, error) {
	writes := slices.DeleteFunc(slices.Clone(plan), func(e edit) bool { return e.after == absent })
	if err := s.checkStored(writes); err != nil {
		return nil, err
	}
	private, err := readNote(s.privateNote())
	if err != nil {
		return nil, err
	}
	d := newDisk(s.root)
	var done []string
	for _, e := range plan {
		if e.after == absent {
			if err := store.Remove(d.place(e.path)); err != nil {
				return done, err
			}
			done = append(done, e.path)
		}
	}
	removed := len(done)
	err = s.reader().EachBlob(blobIDs(writes), func(i int, content io.Reader) error {
		e := writes[i]
		if err := d.put(e, content, private[e.path]); err != nil {
			return fmt.Errorf("putting back %q: %w", e.path, err)
		}
		done = append(done, e.path)
		return nil
	})
	// Last, so that a folder that gets a file back keeps its permissions.
	for _, path := range done[:removed] {
		d.removeEmptyParents(path)
	}
	slices.Sort(done)
	return done, err
}

func blobIDs(writes []edit) (ids []string) {
	for _, e := range writes {
		ids = append(ids, e.after.id)
	}
	return ids
}

// checkStored finds a damaged store before any file is touched.
func (s *Store) checkStored(writes []edit) error {
	var out strings.Builder
	ids := strings.NewReader(strings.Join(blobIDs(writes), "\n"))
	if err := s.reader().Run(ids, &out, "cat-file", "--batch-check", "--buffer"); err != nil {
		return err
	}
	if strings.Contains(out.String(), " missing\n") {
		return ErrMissing
	}
	return nil
}

// put writes beside the file and renames, so that it never writes through a link.
func (d disk) put(e edit, content io.Reader, private bool) error {
	place := d.place(e.path)
	old, err := d.lstat(e.path)
	switch {
	case errors.Is(err, errBehindFile):
	case store.Missing(err):
		err = os.MkdirAll(filepath.Dir(place), 0o777)
	case err == nil && old.IsDir():
		err = workspace.RemoveEmptyTree(place)
	}
	if err != nil {
		return err
	}
	if e.after.mode == modeLink {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return workspace.PutLink(place, string(target))
	}
	p := permissions(e.after, old, private)
	return workspace.PutFile(place, content, p.bits, p.exact)
}

// permission is the mode of a file to be written.
type permission struct {
	bits  fs.FileMode
	exact bool // the umask does not apply
}

// permissions keeps the bits of the file that is replaced, but for the executable ones.
func permissions(v version, old fs.FileInfo, private bool) permission {
	p := permission{bits: 0o666}
	switch {
	case old != nil && old.Mode().IsRegular():
		p = permission{bits: old.Mode(), exact: true}
	case private:
		p.bits = 0o600
	}
	switch isExec := p.bits&0o100 != 0; {
	case v.mode == modeExec && !isExec:
		p.bits |= 0o100 | p.bits&0o044>>2
	case v.mode == modePlain && isExec:
		p.bits &^= 0o111
	}
	return p
}

func (d disk) removeEmptyParents(path string) {
	for _, dir := range slices.Backward(slices.Collect(parents(path))) {
		// A fresh look, because a folder may have become a symlink again.
		info, err := newDisk(d.root).lstat(dir)
		if err != nil || !info.IsDir() || os.Remove(d.place(dir)) != nil {
			return
		}
	}
}
