package tree

import (
	"io/fs"
	"sync"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
)

// This file holds the stat cache, which spares a scan from reading the files that have not changed.

const cacheVersion = 1

// stamp changes whenever a file does. Its size is in the Node.
type stamp struct {
	written, changed int64 // in nanoseconds
	inode            uint64
}

func stampOf(info fs.FileInfo) stamp {
	changed, inode := store.ChangeTimeAndInode(info)
	return stamp{written: info.ModTime().UnixNano(), changed: changed.UnixNano(), inode: inode}
}

// seen is a child as a scan found it.
type seen struct {
	child
	stamp stamp
	// matchesRule is set if the ignore rules name it, even if git tracks it.
	matchesRule bool
	// isStored is set if the store has its content. A content that was left to git is named but not stored.
	isStored bool
}

// cache is what the last scan of a folder found. The zero cache knows nothing.
type cache struct {
	began   time.Time
	folders map[string][]byte // each folder's record by its path, which is decoded only when the scan gets there
	// inodes is the set of all that was recorded, under any name.
	inodes func() map[uint64]bool
}

// CachedRoot returns the checkpoint of the scan that wrote the cache at path. The cache takes that checkpoint's
// contents to be stored, so it must be removed before any of them is.
func CachedRoot(path string) (root blob.ID) {
	f, _, err := store.Open(path)
	if err == nil {
		defer f.Close()
		_, _ = f.ReadAt(root[:], 0) // A short file names no checkpoint.
	}
	return root
}

// loadCache reads a cache: its checkpoint, its version, when its scan began, its folders, and a checksum. One that is
// missing or damaged costs only time.
func loadCache(path string) cache {
	const largest = 1 << 30
	data, _ := store.ReadFile(path, largest)
	end := len(data) - len(blob.ID{})
	if end < 0 || blob.Of(data[:end]) != blob.ID(data[end:]) {
		return cache{}
	}
	d := decoder{rest: data[:end]}
	d.id()
	if d.number() != cacheVersion {
		return cache{}
	}
	c := cache{began: time.Unix(0, int64(d.number())), folders: map[string][]byte{}}
	for d.hasMore() {
		dir := string(d.text())
		c.folders[dir] = d.text()
	}
	c.inodes = sync.OnceValue(c.recordedInodes)
	return c
}

func (c cache) recordedInodes() map[uint64]bool {
	inodes := map[uint64]bool{}
	for dir := range c.folders {
		_, children := c.folder(dir)
		for _, s := range children {
			if !s.Kind.IsLeftOut() {
				inodes[s.stamp.inode] = true
			}
		}
	}
	return inodes
}

// folder returns what was in a folder, in the order of the names, and the stamp of the ignore rules that held there.
func (c cache) folder(dir string) (rules string, children []seen) {
	d := decoder{rest: c.folders[dir]}
	rules = string(d.text())
	children = make([]seen, 0, d.number())
	for d.hasMore() {
		s := seen{child: d.child()}
		s.stamp = stamp{written: int64(d.number()), changed: int64(d.number()), inode: d.number()}
		s.matchesRule = d.number() == 1
		s.isStored = d.number() == 1
		children = append(children, s)
	}
	return rules, children
}

// isOlder reports whether a file's time is surely before the scan that wrote the cache. A file that is not older may
// have been written again within one tick of the file system's clock, which leaves its stamp as it was.
func (c cache) isOlder(nanoseconds int64) bool {
	tick := 20 * time.Millisecond
	if nanoseconds%int64(10*time.Millisecond) == 0 { // Some file systems count in seconds, or in twos.
		tick = 2 * time.Second
	}
	return time.Unix(0, nanoseconds).Add(tick).Before(c.began)
}

func saveCache(path string, root blob.ID, began time.Time, top *listing, files int64) error {
	const usualRecord = 80
	data := append(make([]byte, 0, files*usualRecord), root[:]...)
	data = appendNumbers(data, cacheVersion, uint64(began.UnixNano()))
	var record []byte
	top.each(func(l *listing) {
		record = l.appendRecord(record[:0])
		data = appendText(data, l.dir)
		data = append(appendNumbers(data, uint64(len(record))), record...)
	})
	sum := blob.Of(data)
	return store.WriteFile(path, append(data, sum[:]...), 0o600)
}

func (l *listing) appendRecord(record []byte) []byte {
	record = appendNumbers(appendText(record, l.rulesStamp), uint64(len(l.items)))
	for i := range l.items {
		s := &l.items[i].seen
		record = appendChild(record, s.child)
		record = appendNumbers(record, uint64(s.stamp.written), uint64(s.stamp.changed), s.stamp.inode,
			flagIf(s.matchesRule, 1), flagIf(s.isStored, 1))
	}
	return record
}
