package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gofrs/flock"
)

// Hooks probe the marker's lock all the time. One that took another's probe for a loop would block wrongly.
func TestProbesDoNotSeeEachOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	other := flock.New(path)
	defer other.Close()
	for _, test := range []struct {
		take func() (bool, error)
		held bool
	}{{other.TryRLock, false}, {other.TryLock, true}} {
		if got, err := test.take(); !got {
			t.Fatal(err)
		}
		if Held(path) != test.held {
			t.Errorf("held is not %v", test.held)
		}
	}
}

func TestALaterVersionsRecordIsLeftAlone(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	type record struct{ V Version }
	const later = `{"v":2,"more":true}`
	records := Records[record]{Folder: "things", Keep: 1}
	path, _ := records.path("later")
	if err := WriteFile(path, []byte(later), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{records.Put("later", record{}), records.Delete("later")} {
		if !errors.Is(err, ErrNewer) {
			t.Errorf("got %v", err)
		}
	}
	err := records.Put("one that would push it out", record{})
	if now, _ := os.ReadFile(path); string(now) != later || err != nil || !slices.Equal(NewerRecords(), []string{path}) {
		t.Errorf("it is now %q: %v", now, err)
	}
}
