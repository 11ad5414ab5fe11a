package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"loopguard/internal/sys/hint"
)

const maxRecord = 64 << 20

// Errors for records that exist but cannot be used. A record that gives ErrNewer must never be changed or removed.
var (
	ErrDamaged = errors.New("damaged")
	ErrNewer   = errors.New("a later loopguard wrote it, and this one is older than it; it is left alone")
)

// Version is the "v" field of every stored record. It is written as 1, and a
// record with any other value is refused rather than misread.
type Version struct{}

// MarshalJSON writes the current version.
func (Version) MarshalJSON() ([]byte, error) { return []byte("1"), nil }

// UnmarshalJSON refuses a version that this build does not know.
func (*Version) UnmarshalJSON(data []byte) error {
	if string(data) != "1" {
		return fmt.Errorf("there is no format version %s", data)
	}
	return nil
}

// IsNewer reports whether a record has a later version, whatever the shape of the rest.
func IsNewer(record []byte) bool { return gjson.GetBytes(record, "v").Num > 1 }

// Load reads the JSON record at path.
func Load[T any](path string) (T, error) {
	var record, none T
	data, err := ReadFile(path, maxRecord)
	if err != nil {
		return none, err
	}
	if IsNewer(data) {
		return none, hint.Add(fmt.Errorf("%s: %w", path, ErrNewer), "upgrade loopguard")
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return none, fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	}
	return record, nil
}

// Save replaces the JSON record at path.
func Save[T any](path string, record T, perm fs.FileMode) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return WriteFile(path, append(data, '\n'), perm)
}

// NewerRecords lists the files in the state folder that a later version wrote.
func NewerRecords() (files []string) {
	names, _ := doublestar.Glob(os.DirFS(StateDir()), "**/*.json") // the pattern is valid
	for _, name := range names {
		file := filepath.Join(StateDir(), name)
		if _, err := Load[struct{}](file); errors.Is(err, ErrNewer) {
			files = append(files, file)
		}
	}
	return files
}
