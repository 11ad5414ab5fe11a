package blob

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"loopguard/internal/sys/store"
)

// ID names a content as git names a blob. So a content that a repository holds need not be copied: it can be asked
// for there by the same name.
type ID [sha1.Size]byte

// ParseID reads the hexadecimal form of an ID.
func ParseID(text string) (id ID, ok bool) {
	err := id.UnmarshalText([]byte(text))
	return id, err == nil
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// IsZero reports whether the ID names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// MarshalText writes the hexadecimal form.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads the hexadecimal form.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return fmt.Errorf("%q is not the name of a content", text)
	}
	_, err := hex.Decode(id[:], text)
	return err
}

func newHash(size int64) hash.Hash {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// Of returns the ID of some bytes.
func Of(data []byte) ID {
	h := newHash(int64(len(data)))
	h.Write(data)
	return ID(h.Sum(nil))
}

// OfFile returns the ID and the size of a regular file, and stores nothing.
func OfFile(path string) (id ID, size int64, err error) {
	err = withFile(path, func(content *io.SectionReader) (err error) {
		size = content.Size()
		id, err = copyAndName(io.Discard, content, size)
		return err
	})
	return id, size, err
}

// ErrChanging means that a file shrank each time that it was read.
var ErrChanging = errors.New("it keeps changing while it is read")

// copyAndName copies exactly size bytes, and names what it copied. So the ID is true even of a file that is being
// written to meanwhile.
func copyAndName(to io.Writer, content io.Reader, size int64) (ID, error) {
	h := newHash(size)
	_, err := io.CopyN(io.MultiWriter(h, to), content, size)
	if errors.Is(err, io.EOF) {
		err = ErrChanging
	}
	return ID(h.Sum(nil)), err
}

// withFile hands a file's content to use, and again if the file shrinks meanwhile. A small file is read only once.
func withFile(path string, use func(content *io.SectionReader) error) error {
	const attempts = 3
	err := ErrChanging
	for i := 0; i < attempts && errors.Is(err, ErrChanging); i++ {
		err = withFileOnce(path, use)
	}
	return err
}

func withFileOnce(path string, use func(content *io.SectionReader) error) error {
	f, info, err := store.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if info.Size() > Small {
		return use(io.NewSectionReader(f, 0, info.Size()))
	}
	data := make([]byte, info.Size())
	n, err := f.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return use(io.NewSectionReader(bytes.NewReader(data), 0, int64(n)))
}
