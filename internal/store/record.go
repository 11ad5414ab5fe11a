package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

const maxRecord = 64 << 20

// ErrDamaged means that a record cannot be understood.
var ErrDamaged = errors.New("damaged")

// Version is the "v" field of every stored record. It is written as 1, and a
// record with any other value is refused rather than misread.
type Version struct{}

// MarshalJSON writes the current version.
func (Version) MarshalJSON() ([]byte, error) { return []byte("1"), nil }

// UnmarshalJSON refuses a version that this build does not know.
func (*Version) UnmarshalJSON(data []byte) error {
	if string(data) != "1" {
		return fmt.Errorf("format version %s is not known to this build", data)
	}
	return nil
}

// Load reads the JSON record at path.
func Load[T any](path string) (T, error) {
	var record, none T
	data, err := ReadFile(path, maxRecord)
	if err != nil {
		return none, err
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
