package saves

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/internal/config"
	"loopguard/test/kit"
)

func newStore(t *testing.T) Store {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s, err := Open(config.Saves{Days: 14, MaxSize: 1 << 30})
	kit.Check(t, err)
	return s
}

func saveOf(t *testing.T, contents ...string) Save {
	var paths []string
	for _, content := range contents {
		paths = append(paths, filepath.Join(t.TempDir(), "f"))
		kit.Check(t, os.WriteFile(paths[len(paths)-1], []byte(content), 0o600))
	}
	return describeAll("/ws", "rm", paths)
}

func TestSavesExpire(t *testing.T) {
	s, start := newStore(t), time.Now()
	for _, test := range []struct{ day, saves, contents int }{{0, 1, 2}, {13, 2, 3}, {15, 2, 3}, {40, 1, 2}} {
		s.now = func() time.Time { return start.AddDate(0, 0, test.day) }
		_, err := s.Add(t.Context(), saveOf(t, "shared", s.now().String()), "")
		kit.Check(t, err)
		if len(s.names("list")) != test.saves || len(s.names("content")) != test.contents {
			t.Errorf("day %d: %q, %q", test.day, s.names("list"), s.names("content"))
		}
	}
}

func TestTheNewestSaveStaysThoughItFillsTheStore(t *testing.T) {
	s := newStore(t)
	s.settings.MaxSize = 100 * block
	_, err := s.Add(t.Context(), saveOf(t, strings.Repeat("x", 95*block)), "")
	kit.Check(t, err)
	kit.Check(t, s.sweep())
	if len(s.names("list")) != 1 || len(s.names("content")) != 1 {
		t.Error("it is gone")
	}
}

func TestASaveStopsAtTheDisksLastSpace(t *testing.T) {
	s := newStore(t)
	s.free = func(string) (int64, error) { return diskFloor + 3*block, nil }
	save, err := s.Add(t.Context(), saveOf(t, "small", strings.Repeat("x", 3*block), "next"), "")
	if !errors.Is(err, ErrDiskFull) || !save.Partial || len(save.Files) != 2 || len(s.names("list")) != 1 {
		t.Errorf("got %+v, %v", save, err)
	}
}

func TestASaveStopsWhenTimeRunsOut(t *testing.T) {
	s := newStore(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Add(ctx, saveOf(t, "a"), "")
	if !errors.Is(err, context.Canceled) || len(s.names("list"))+len(s.names("tmp")) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestALaterVersionsSavesAreLeftAlone(t *testing.T) {
	s := newStore(t)
	save, err := s.Add(t.Context(), saveOf(t, "a"), "")
	kit.Check(t, err)
	kit.Check(t, os.WriteFile(s.recordPath(save.ID), []byte(`{"v":2}`), 0o600))
	kit.Check(t, s.sweep())
	if len(s.names("list")) != 1 || len(s.names("content")) != 1 {
		t.Error("it is gone")
	}
}
