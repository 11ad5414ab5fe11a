package analyze

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"loopguard/internal/analyze/program"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// disk is the real file system.
type disk struct{}

func (disk) Resolve(path string) string { return filepath.ToSlash(workspace.Resolve(path)) }
func (disk) Root(dir string) string     { return filepath.ToSlash(workspace.Root(dir)) }
func (disk) Exists(path string) bool    { return workspace.Exists(path) }
func (disk) IsDir(path string) bool     { return workspace.IsDir(path) }
func (disk) HoldsFiles(dir string) bool { return workspace.HoldsFiles(dir) }

func (disk) Script(file string) (string, error) {
	f, info, err := store.Open(file)
	if err != nil {
		return "", nil // what cannot be read runs nothing
	}
	defer f.Close()
	head := make([]byte, min(info.Size(), 80))
	if _, err := io.ReadFull(f, head); err != nil || isBinary(head) {
		return "", nil
	}
	if info.Size() > program.MaxText {
		return "", fmt.Errorf("the script %s is longer than %d MiB", file, program.MaxText>>20)
	}
	rest, _ := io.ReadAll(io.LimitReader(f, program.MaxText))
	return store.Text(append(head, rest...)), nil
}

// isBinary is the shell's own test: a NUL in the first line.
func isBinary(head []byte) bool {
	line, _, _ := strings.Cut(string(head), "\n")
	return strings.Contains(line, "\x00")
}

func (disk) Readings(file string) ([]string, error) {
	data, err := store.ReadFile(file, program.MaxText)
	if errors.Is(err, store.ErrTooLarge) {
		return nil, err
	}
	decoded := store.Text(data)
	if utf8.ValidString(decoded) && !utf8.Valid(data) { // it may only start like UTF-16
		return []string{decoded, string(data)}, nil
	}
	return []string{decoded}, nil
}
