package snapshot

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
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
	err = s.eachBlob(writes, func(e edit, content io.Reader) error {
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

func blobIDs(writes []edit) io.Reader {
	var ids strings.Builder
	for _, e := range writes {
		ids.WriteString(e.after.id + "\n")
	}
	return strings.NewReader(ids.String())
}

// checkStored finds a damaged store before any file is touched.
func (s *Store) checkStored(writes []edit) error {
	var out strings.Builder
	if err := s.reader().run(blobIDs(writes), &out, "cat-file", "--batch-check", "--buffer"); err != nil {
		return err
	}
	if strings.Contains(out.String(), " missing\n") {
		return ErrMissing
	}
	return nil
}

// eachBlob streams the new content of each write to use.
func (s *Store) eachBlob(writes []edit, use func(edit, io.Reader) error) error {
	r, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(s.reader().run(blobIDs(writes), w, "cat-file", "--batch"))
	}()
	defer func() { r.Close(); <-done }()
	in := bufio.NewReader(r)
	for _, e := range writes {
		content := &blob{r: in}
		if _, err := fmt.Fscanf(in, e.after.id+" blob %d\n", &content.left); err != nil {
			return fmt.Errorf("reading the stored %q: %w", e.path, err)
		}
		if err := use(e, content); err != nil {
			return err
		}
		if _, err := in.Discard(1); err != nil {
			return err
		}
	}
	return nil
}

// blob reads a known number of bytes. Unlike io.LimitReader, it fails if they do not all come.
type blob struct {
	r    io.Reader
	left int64
}

func (b *blob) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	n, err := b.r.Read(p[:min(int64(len(p)), b.left)])
	b.left -= int64(n)
	if errors.Is(err, io.EOF) && b.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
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
		err = removeEmptyTree(place)
	}
	if err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(place), ".undo-"+rand.Text())
	if e.after.mode == modeLink {
		err = writeLink(temp, content)
	} else {
		err = writeFile(temp, content, permissions(e.after, old, private))
	}
	if err == nil {
		err = os.Rename(temp, place)
	}
	if err != nil {
		_ = os.Remove(temp) // the error that matters is the one being returned
	}
	return err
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

func writeFile(path string, content io.Reader, p permission) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, p.bits.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	if err == nil && p.exact {
		err = f.Chmod(p.bits)
	}
	return errors.Join(err, f.Close())
}

func writeLink(path string, content io.Reader) error {
	target, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return os.Symlink(string(target), path)
}

// removeEmptyTree removes a folder that holds only folders. It never removes a file.
func removeEmptyTree(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			if err := removeEmptyTree(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.Remove(dir)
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
