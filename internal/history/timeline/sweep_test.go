package timeline

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

const maxSize = 20e6

func newStore(t *testing.T) Store {
	return At(t.TempDir(), config.Saves{Enabled: true, Days: 30, MaxSize: maxSize})
}

// noise is bytes that cannot be compressed. The same seed gives the same ones.
func noise(seed string, size int) []byte {
	var key [32]byte
	copy(key[:], seed)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(key).Read(data) // It never fails.
	return data
}

// add writes an entry with some contents: a save names them itself, and any other kind by way of a checkpoint.
func add(s Store, e Entry, contents ...[]byte) error {
	return s.Write(func(w *Writing) error {
		w.Writer.UseReserve()
		var nodes []tree.Located
		for i, content := range contents {
			id, err := w.Writer.Put(content)
			if err != nil {
				return err
			}
			node := tree.Node{Kind: tree.File, Size: int64(len(content)), Content: id}
			nodes = append(nodes, tree.Located{Path: fmt.Sprint("folder/", i), Node: node})
			e.Files = append(e.Files, File{Path: store.Name(fmt.Sprint(i)), Node: node})
		}
		if e.Kind != Save {
			checkpoint, err := tree.Amend(w.Writer, tree.Checkpoint{}, nodes)
			if err != nil {
				return err
			}
			e.Files, e.Spans = nil, []Span{{Span: tree.Span{Before: checkpoint}}}
		}
		return w.Put(e)
	})
}

func entry(kind Kind, id string, age time.Duration) Entry {
	return Entry{Kind: kind, ID: id, Time: time.Now().Add(-age), Workspace: "/a/workspace/that/is/gone"}
}

// isWhole reports whether an entry is there, with all that it names.
func isWhole(s Store, id string) bool {
	e, err := s.Get(id)
	nodes := e.Contents()
	for _, root := range e.Checkpoints() {
		err = errors.Join(err, tree.Walk(s.Blobs(), root, func(n tree.Located) bool {
			nodes = append(nodes, n.Node)
			return true
		}))
	}
	for _, node := range nodes {
		if !s.Blobs().Has(node.Content) {
			return false
		}
	}
	return err == nil
}

func wantWhole(t *testing.T, s Store, want map[string]bool) {
	t.Helper()
	for id, whole := range want {
		if isWhole(s, id) != whole {
			t.Errorf("%s is whole: %t", id, !whole)
		}
	}
}

func onDisk(s Store) (size int64) {
	for f := range s.Blobs().Files() {
		size += f.Size()
	}
	return size
}

func TestLargeSavesDoNotPushOutTinyOnes(t *testing.T) {
	for _, size := range []int{11e6, 19e6} {
		s := newStore(t)
		want := map[string]bool{"older": false, "newer": true}
		for i := range 20 {
			id := fmt.Sprint("tiny", i)
			kit.Check(t, add(s, entry(Save, id, 0), []byte(id)))
			want[id] = true
		}
		for _, id := range []string{"older", "newer"} {
			kit.Check(t, add(s, entry(Save, id, 0), noise(id, size)))
			kit.Check(t, s.Tidy())
		}
		wantWhole(t, s, want)
		if _, err := s.Get("older"); err == nil || onDisk(s) > maxSize || s.IsSweepDue() {
			t.Errorf("the history has %d bytes, still lists an empty save, or wants another sweep", onDisk(s))
		}
	}
}

func TestOldVersionsOfALargeFileGoFirstAndTheirTurnsStay(t *testing.T) {
	s := newStore(t)
	for i := range 6 {
		id := fmt.Sprint(i)
		kit.Check(t, add(s, entry(Turn, id, 0), noise(id, 5e6), []byte(id)))
		kit.Check(t, s.Tidy())
	}
	kit.Check(t, s.Sweep())
	wantWhole(t, s, map[string]bool{"0": false, "2": false, "3": true, "5": true})
	if entries, _ := s.List(""); len(entries) != 6 || !s.Blobs().Has(blob.Of([]byte("0"))) {
		t.Error("a turn or its small file is gone")
	}
}

func TestSmallFilesGoOldestFirst(t *testing.T) {
	s := newStore(t)
	kit.Check(t, add(s, entry(Save, "tiny", 0), []byte("tiny")))
	for i := range 25 {
		kit.Check(t, add(s, entry(Turn, fmt.Sprint(i), 0), noise(fmt.Sprint(i), 1e6), []byte("shared")))
		kit.Check(t, s.Tidy())
		if onDisk(s) > maxSize {
			t.Fatalf("the history has %d bytes", onDisk(s))
		}
	}
	wantWhole(t, s, map[string]bool{"tiny": true, "0": false, "10": true, "24": true})
}

func TestAgeEndsAllButARunThatCanBeResumed(t *testing.T) {
	const day = 24 * time.Hour
	s := newStore(t)
	resumable := entry(Run, "resumable", 90*day)
	resumable.Run.CanResume = true
	kit.Check(t, add(s, resumable, noise("more than fits", 21e6)))
	for _, e := range []Entry{entry(Run, "finished", 31*day), entry(Save, "recent", 29*day), entry(Save, "new", 0)} {
		kit.Check(t, add(s, e, []byte(e.ID)))
	}
	kit.Check(t, s.Sweep())
	wantWhole(t, s, map[string]bool{"resumable": true, "finished": false, "recent": true, "new": true})
	if s.Blobs().Has(blob.Of([]byte("finished"))) || s.IsSweepDue() {
		t.Error("an expired content stays, or another sweep is due at once")
	}
}

func TestLimitsThatCouldNotBeReadRemoveNothing(t *testing.T) {
	s := At(t.TempDir(), config.Saves{Days: 1, MaxSize: 1, LimitsUnread: true})
	kit.Check(t, add(s, entry(Save, "old", 999*time.Hour), []byte("old")))
	kit.Check(t, add(s, entry(Save, "new", 0), []byte("new")))
	kit.Check(t, s.Sweep())
	wantWhole(t, s, map[string]bool{"old": true})
}

func TestARecordThatCannotBeReadKeepsItsContents(t *testing.T) {
	for _, text := range []string{"{damaged", `{"v":2}`} {
		s := newStore(t)
		kit.Check(t, add(s, entry(Turn, "odd", 0), []byte("odd")))
		good, err := os.ReadFile(s.entryPath("odd"))
		kit.Check(t, err)
		kit.Check(t, os.WriteFile(s.entryPath("odd"), []byte(text), 0o600))
		kit.Check(t, s.Sweep())
		if _, err := s.List(""); err == nil {
			t.Errorf("the record %s is gone, or is not reported", text)
		}
		kit.Check(t, os.WriteFile(s.entryPath("odd"), good, 0o600))
		wantWhole(t, s, map[string]bool{"odd": true})
	}
}

func TestAManifestThatCannotBeReadStopsASweep(t *testing.T) {
	if kit.RanAsUser(t) {
		return
	}
	s := newStore(t)
	kit.Check(t, add(s, entry(Turn, "turn", 0), []byte("content")))
	e, err := s.Get("turn")
	kit.Check(t, err)
	kit.Check(t, os.Chmod(s.Blobs().Path(e.Spans[0].Before.Root), 0))
	if s.Sweep() == nil || !s.Blobs().Has(blob.Of([]byte("content"))) {
		t.Error("the sweep went ahead")
	}
}

func TestASweepRemovesWhatAKillHasLeft(t *testing.T) {
	s := newStore(t)
	left := []string{s.Path("blobs", "t1", "half"), s.Path("staged", "half"), s.Path("caches", ".tmp-1"), s.Blobs().Path(blob.Of([]byte("x")))}
	for _, path := range left {
		kit.Check(t, store.WriteFile(path, []byte("half"), 0o600))
	}
	kit.Check(t, s.Sweep())
	for _, path := range left {
		if _, err := os.Lstat(path); err == nil {
			t.Errorf("%s stays", path)
		}
	}
}

func TestASweepNeverLosesWhatAWriterNamesMeanwhile(t *testing.T) {
	s := newStore(t)
	var sweeper sync.WaitGroup
	done := make(chan struct{})
	sweeper.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
				if err := s.Sweep(); err != nil && !errors.Is(err, store.ErrBusy) {
					t.Error(err)
				}
			}
		}
	})
	defer sweeper.Wait()
	defer close(done)
	// Each content is garbage for a while before an entry names it again, and is then found stored and not rewritten.
	for i := range 200 {
		id := fmt.Sprint(i)
		kit.Check(t, add(s, entry([]Kind{Turn, Save}[i%2], id, 0), []byte(fmt.Sprint(i%3))))
		time.Sleep(time.Duration(i%4) * time.Millisecond)
		wantWhole(t, s, map[string]bool{id: true})
		kit.Check(t, s.Remove(id))
	}
}

func TestASweepKeepsWhatWasWrittenAfterItsPlan(t *testing.T) {
	s := newStore(t)
	kit.Check(t, add(s, entry(Turn, "turn", 999*time.Hour), []byte("content")))
	plan := s.planSweep()
	kit.Check(t, add(s, entry(Turn, "turn", 0), []byte("content")))
	plan.keepNewcomers()
	kit.Check(t, plan.carryOut())
	wantWhole(t, s, map[string]bool{"turn": true})
}

func TestACheckpointIsWholeAfterItsContentsWereDeleted(t *testing.T) {
	for name, remove := range map[string]func(s Store) error{
		"a sweep":    func(s Store) error { return errors.Join(s.Remove("turn"), s.Sweep()) },
		"forget":     func(s Store) error { return s.Forget("none", []blob.ID{blob.Of([]byte("content"))}) },
		"forget all": Store.ForgetAll,
	} {
		s, dir := newStore(t), t.TempDir()
		kit.Check(t, store.WriteFile(filepath.Join(dir, "folder", "f"), []byte("content"), 0o644))
		time.Sleep(30 * time.Millisecond) // The cache trusts only a file that is older than itself.
		record := func(w *Writing) error {
			scanned, err := s.Scanner(dir, dir).Take(t.Context(), w.Writer)
			e := entry(Turn, "turn", 0)
			e.Spans = []Span{{Span: tree.Span{Before: scanned.Checkpoint}}}
			return errors.Join(err, w.Put(e))
		}
		kit.Check(t, s.Write(record))
		kit.Check(t, remove(s))
		if s.Blobs().Has(blob.Of([]byte("content"))) {
			t.Errorf("%s left the content", name)
		}
		kit.Check(t, s.Write(record))
		wantWhole(t, s, map[string]bool{"turn": true})
	}
}
