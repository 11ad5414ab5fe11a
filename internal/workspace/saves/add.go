package saves

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"loopguard/internal/sys/store"
)

// diskFloor is the free space that the hook never takes.
const diskFloor = 500e6

// ErrDiskFull means that a save would have taken the disk's last 500 MB.
var ErrDiskFull = errors.New("the disk that holds loopguard's state has too little space left")

// Add copies a save's files and records it. With an error, as much as could be saved has been.
// The same call, as its host names it, makes one save however many hooks see it.
func (s Store) Add(ctx context.Context, save Save, call string) (Save, error) {
	w := writer{Store: s, ctx: ctx, floor: diskFloor}
	err := s.shared(func() error { return w.write(&save, call) })
	return save, errors.Join(err, s.tidy(w.added))
}

// Keep saves files that a person's command is about to destroy, whatever their size. Paths with nothing at them are
// passed over. The save has no ID if there was nothing to keep. With an error, the command must not go on.
func (s Store) Keep(root, command string, paths []string) (Save, error) {
	w := writer{Store: s, ctx: context.Background()}
	save := describeAll(root, command, paths)
	if save.IsEmpty() {
		return save, nil
	}
	if err := s.shared(func() error { return w.write(&save, s.now().String()) }); err != nil {
		return save, err
	}
	return save, s.count(w.added)
}

func describeAll(root, command string, paths []string) Save {
	save := Save{Workspace: store.Name(root), Command: command}
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if f, ok := Describe(path, info); ok {
			save.Files = append(save.Files, f)
		}
	}
	return save
}

// writer writes one save.
type writer struct {
	Store
	ctx   context.Context
	floor int64

	temp  string // the record, until it is whole
	room  int64
	added int64
}

func (w *writer) write(save *Save, call string) error {
	free, err := w.free(w.dir)
	if err != nil {
		return err
	}
	w.room = free - w.floor
	if w.room < block {
		return ErrDiskFull
	}
	w.temp = w.path("tmp", strconv.FormatUint(rand.Uint64(), 36))
	record, err := store.Create(w.temp)
	if err != nil {
		return err
	}
	defer record.Close()
	failure := w.copyAll(save)
	if save.IsEmpty() {
		return errors.Join(failure, os.Remove(w.temp))
	}
	save.ID, save.Time = idOf(*save, call), w.now()
	data, err := json.Marshal(save)
	if err != nil {
		return err
	}
	_, err = record.Write(data)
	if err := errors.Join(err, record.Close()); err != nil {
		return err
	}
	w.added += onDisk(int64(len(data)))
	return errors.Join(failure, store.Rename(w.temp, w.recordPath(save.ID)))
}

// copyAll drops the files that it cannot copy, and returns the first reason. The save's order says which come first.
func (w *writer) copyAll(save *Save) (failure error) {
	var kept []File
	for _, f := range save.Files {
		var err error
		if f.NeedsCopy() {
			err = w.copy(&f)
		}
		switch {
		case err == nil:
			kept = append(kept, f)
		case !store.Missing(err) && !errors.Is(err, store.ErrNotRegular): // else it has gone since
			save.Partial, failure = true, cmp.Or(failure, err)
		}
	}
	slices.SortFunc(kept, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	save.Files = kept
	return failure
}

// copy stores the content as it reads it, so a file that changes meanwhile still gets a digest that is true.
func (w *writer) copy(f *File) error {
	const inMemory = 1 << 20
	if err := w.ctx.Err(); err != nil {
		return fmt.Errorf("time ran out: %w", err)
	}
	source, info, err := store.Open(string(f.Path))
	if err != nil {
		return err
	}
	defer source.Close()
	size := min(info.Size(), f.Size+inMemory) // the limits were worked out from the size that it had
	var content io.ReadSeeker = io.NewSectionReader(source, 0, size)
	if size <= inMemory {
		data := make([]byte, size)
		n, err := io.ReadFull(content, data)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		content = bytes.NewReader(data[:n])
	}
	f.Digest, f.Size, err = digest(io.Discard, content)
	if err != nil {
		return err
	}
	if stored, err := os.Lstat(w.path("content", f.Digest)); err == nil && stored.Size() == f.Size {
		return nil
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return w.store(f, content)
}

func (w *writer) store(f *File, content io.Reader) error {
	if w.added+onDisk(f.Size) > w.room {
		return ErrDiskFull
	}
	part, err := store.Create(w.temp + ".part")
	if err != nil {
		return err
	}
	f.Digest, f.Size, err = digest(part, content)
	if err := errors.Join(err, part.Close()); err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	w.added += onDisk(f.Size)
	return store.Rename(part.Name(), w.path("content", f.Digest))
}

// digest names a content while it copies it.
func digest(to io.Writer, content io.Reader) (name string, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(hash, to), content)
	return hex.EncodeToString(hash.Sum(nil)), size, err
}

// idOf is short enough to type, and the same for the same save.
func idOf(save Save, call string) string {
	hash := sha256.New()
	parts := []string{call, save.Command, string(save.Workspace)}
	for _, f := range save.Files {
		parts = append(parts, string(f.Path), f.Mode.String(), f.Digest, f.Blob, string(f.Link))
	}
	for _, c := range save.Commits {
		parts = append(parts, c.ID)
	}
	for _, part := range parts {
		hash.Write([]byte(part + "\x00"))
	}
	return base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").EncodeToString(hash.Sum(nil)[:5])
}
