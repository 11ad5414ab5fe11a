package analyze

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"loopguard/internal/analyze/program"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// disk is the program.Disk of the real file system. It returns paths with forward slashes on every system.
type disk struct{}

func (disk) Resolve(path string) string { return filepath.ToSlash(workspace.Resolve(path)) }
func (disk) Root(dir string) string     { return filepath.ToSlash(workspace.Root(dir)) }
func (disk) Exists(path string) bool    { return workspace.Exists(path) }
func (disk) IsDir(path string) bool     { return workspace.IsDir(path) }
func (disk) HoldsFiles(dir string) bool { return workspace.HoldsFiles(dir) }

// Script implements program.Disk. It looks at the start of the file first, so that a compiled program is never read
// whole.
func (disk) Script(file string) (string, error) {
	f, info, err := store.Open(file)
	if err != nil {
		// A file that the hook cannot read is one that the agent's shell cannot run either.
		return "", nil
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

// isBinary applies the test by which bash refuses to run a file as a script: a NUL in the first line.
func isBinary(head []byte) bool {
	line, _, _ := strings.Cut(string(head), "\n")
	return strings.Contains(line, "\x00")
}

// Readings implements program.Disk.
func (disk) Readings(file string) ([]string, error) {
	data, err := store.ReadFile(file, program.MaxText)
	if errors.Is(err, store.ErrTooLarge) {
		return nil, err
	}
	// Neither sh nor Python reads UTF-16, so a script that starts with the bytes of its BOM must not be decoded so.
	return []string{store.Text(bytes.ToValidUTF8(data, []byte{0}))}, nil
}
