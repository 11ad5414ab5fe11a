package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Errors for files that are there but are not read.
var (
	ErrNotRegular = errors.New("not a regular file")
	ErrTooLarge   = errors.New("file is too large")
)

// Open opens a regular file for reading. It never waits, as opening a FIFO
// would, and never opens a device.
func Open(path string) (*os.File, fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return f, info, err
}

// ReadFile reads a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, info, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The size is only a hint: the file may have been replaced since it was measured.
	buf := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	if int64(buf.Len()) > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrTooLarge}
	}
	return buf.Bytes(), nil
}

// Missing reports whether err says that there is no such file.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// BOM is the byte order mark in UTF-8.
const BOM = "\xef\xbb\xbf"

// Decoder drops a byte order mark, and turns text that it marks as UTF-16 into UTF-8. Other bytes pass unchanged.
// It decodes twice because a Windows tool may put a mark before text that already has one.
func Decoder() transform.Transformer {
	return transform.Chain(unicode.BOMOverride(transform.Nop), unicode.BOMOverride(transform.Nop))
}

// Text turns a file as editors save it (a BOM, UTF-16, CRLF or CR) into plain UTF-8 lines.
func Text(data []byte) string {
	decoded, _, _ := transform.Bytes(Decoder(), data) // there is no error to handle: bad UTF-16 becomes U+FFFD
	text := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}
