package tree_test

import (
	"maps"
	"testing"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/test/kit"
)

// folder is a repository with a scanner, and a store that has free bytes of disk space.
type folder struct {
	*kit.World
	scanner tree.Scanner
	blobs   blob.Store
	free    int64
}

func newFolder(t *testing.T, script string) *folder {
	t.Helper()
	w := kit.InProcess(t)
	w.Shell("git init -q\n" + script)
	scanner := tree.Scanner{Dir: w.Workspace, Top: w.Workspace, Cache: w.Path("~/cache")}
	return &folder{World: w, scanner: scanner, blobs: blob.Store(w.Path("~/blobs")), free: 1 << 40}
}

func (f *folder) tryTake() (tree.Scanned, error) {
	return f.scanner.Take(f.T.Context(), f.blobs.NewWriter(f.free))
}

func (f *folder) take() tree.Scanned {
	f.T.Helper()
	scanned, err := f.tryTake()
	kit.Check(f.T, err)
	return scanned
}

// settle waits until the files are old enough for a cache to be trusted with them.
func settle() { time.Sleep(30 * time.Millisecond) }

func (f *folder) node(s tree.Scanned, path string) tree.Node {
	f.T.Helper()
	node, err := tree.Lookup(f.blobs, s.Checkpoint, path)
	kit.Check(f.T, err)
	return node
}

func (f *folder) wantKinds(s tree.Scanned, want map[string]tree.Kind) {
	f.T.Helper()
	got := map[string]tree.Kind{}
	for path := range want {
		got[path] = f.node(s, path).Kind
	}
	if !maps.Equal(got, want) {
		f.T.Errorf("the kinds are\n%v, want\n%v", got, want)
	}
}

func (f *folder) holds(content string) bool { return f.blobs.Has(blob.Of([]byte(content))) }
