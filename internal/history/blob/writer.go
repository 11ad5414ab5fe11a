package blob

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pierrec/lz4/v4"

	"loopguard/internal/sys/store"
)

const (
	// reserve is the free space that is left to the disk's owner.
	reserve = 500e6
	// reserveForSmall is how much of the reserve one writer may take for small files.
	reserveForSmall = 64e6
)

// ErrDiskFull means that a content would have taken the disk's last free space.
var ErrDiskFull = errors.New("the disk that holds loopguard's state has too little space left")

// Writer adds contents to a store, within the free space that there was when it was made. It may be used from several
// goroutines.
type Writer struct {
	Store
	free  int64
	room  int64
	added atomic.Int64
}

// NewWriter returns a writer that may count on free bytes of disk space.
func (s Store) NewWriter(free int64) *Writer {
	return &Writer{Store: s, free: free, room: free - reserve}
}

// UseReserve lets large files take most of the reserve too. It is for work that a person has asked for, and that
// cannot go on without its copies.
func (w *Writer) UseReserve() { w.room = w.free - min(w.free/10, reserve) }

// Added is the disk space that the writer has taken.
func (w *Writer) Added() int64 { return w.added.Load() }

// Put stores some bytes.
func (w *Writer) Put(data []byte) (ID, error) {
	if id := Of(data); w.Has(id) {
		return id, nil
	}
	return w.PutStream(context.Background(), bytes.NewReader(data), int64(len(data)))
}

// PutFile stores the content of a regular file, and returns its ID and size.
func (w *Writer) PutFile(ctx context.Context, path string) (id ID, size int64, err error) {
	err = withFile(path, func(content *io.SectionReader) (err error) {
		size = content.Size()
		id, err = copyAndName(untilDone{ctx, io.Discard}, content, size)
		if err == nil && !w.Has(id) {
			id, err = w.PutStream(ctx, io.NewSectionReader(content, 0, size), size)
		}
		return err
	})
	return id, size, err
}

// HasRoomFor reports whether the writer may take the disk space for a content of that size.
func (w *Writer) HasRoomFor(size int64) bool {
	var need Need
	need.Add(size)
	return w.CanMeet(need)
}

// Need is the disk space that some contents would take, if they could not be compressed.
type Need struct{ Small, Large int64 }

// Add counts a content of that size.
func (n *Need) Add(size int64) {
	if size <= Small {
		n.Small += OnDisk(size)
	} else {
		n.Large += OnDisk(size)
	}
}

// CanMeet reports whether the writer may take all the space that is needed.
func (w *Writer) CanMeet(need Need) bool {
	room := w.room
	if need.Large == 0 {
		room = max(room, min(w.free/2, reserveForSmall))
	}
	return w.Added()+need.Small+need.Large <= room
}

// PutStream stores the next size bytes of content.
func (w *Writer) PutStream(ctx context.Context, content io.Reader, size int64) (ID, error) {
	if !w.HasRoomFor(size) {
		return ID{}, ErrDiskFull
	}
	// Goroutines that share one folder for their temporary files would wait for each other's renames.
	temp := filepath.Join(string(w.Store), "t"+strconv.Itoa(rand.IntN(8)), strconv.FormatUint(rand.Uint64(), 36))
	id, written, err := compress(ctx, temp, content, size)
	if err == nil {
		err = store.Rename(temp, w.Path(id))
	}
	if err != nil {
		_ = os.Remove(temp) // The error that matters is the one being returned.
		return ID{}, err
	}
	w.added.Add(OnDisk(written))
	return id, nil
}

func compress(ctx context.Context, path string, content io.Reader, size int64) (id ID, written int64, err error) {
	f, err := store.Create(path)
	if err != nil {
		return id, 0, err
	}
	packer := takeWriter(f)
	defer writers.Put(packer)
	id, err = copyAndName(untilDone{ctx, packer}, content, size)
	if err == nil {
		err = packer.Close()
	}
	if err == nil {
		written, err = f.Seek(0, io.SeekCurrent)
	}
	return id, written, errors.Join(err, f.Close())
}

// untilDone is a writer that fails once a context has ended, so that a large file cannot outlast a time limit.
type untilDone struct {
	ctx context.Context
	to  io.Writer
}

func (u untilDone) Write(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.to.Write(p)
}

// The buffers of an LZ4 reader or writer are far larger than most files, so they are used again.
var readers, writers sync.Pool

func takeReader(from io.Reader) *lz4.Reader {
	r, ok := readers.Get().(*lz4.Reader)
	if !ok {
		return lz4.NewReader(from)
	}
	r.Reset(from)
	return r
}

func takeWriter(to io.Writer) *lz4.Writer {
	w, ok := writers.Get().(*lz4.Writer)
	if !ok {
		w = lz4.NewWriter(to)
		// The options are valid. A content needs no checksum, since its name is one.
		_ = w.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false))
		return w
	}
	w.Reset(to)
	return w
}
