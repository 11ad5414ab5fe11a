package tree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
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
	began time.Time
	// vouches is set if all that the scan stored is stored still.
	vouches bool
	folders map[string][]byte // each folder's record by its path, which is decoded only when the scan gets there
	// natives is the set of the inodes that were recorded, under any name, and had not been moved in.
	natives func() map[uint64]bool
}

// CachedRoot returns the checkpoint for whose contents the cache at path vouches, or zero. Before any of those
// contents is deleted, the cache must be removed or handed to Distrust.
func CachedRoot(path string) (root blob.ID) {
	f, _, err := store.Open(path)
	if err == nil {
		defer f.Close()
		_, _ = f.ReadAt(root[:], 0) // A short file names no checkpoint.
	}
	return root
}

// Distrust makes the cache at path vouch for no content. That is better than to remove it, since without it the next
// scan could not tell what has been moved in.
func Distrust(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, len(blob.ID{})))
	return errors.Join(err, f.Sync(), f.Close())
}

// loadCache reads a cache: its checkpoint, a checksum of the rest, its version, when its scan began, and its folders.
// One that is missing or damaged knows nothing.
func loadCache(path string) cache {
	const largest = 1 << 30
	data, _ := store.ReadFile(path, largest)
	d := decoder{rest: data}
	root, sum := d.id(), d.take(crc32.Size)
	if !bytes.Equal(sum, checksum(d.rest)) || d.number() != cacheVersion {
		return cache{}
	}
	c := cache{began: time.Unix(0, int64(d.number())), vouches: !root.IsZero(), folders: map[string][]byte{}}
	for d.hasMore() {
		dir := string(d.text())
		c.folders[dir] = d.text()
	}
	c.natives = sync.OnceValue(c.findNatives)
	return c
}

func checksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}

func (c cache) findNatives() map[uint64]bool {
	inodes := map[uint64]bool{}
	for dir := range c.folders {
		for folder := c.folder(dir); folder.hasMore(); {
			if _, s := folder.next(); !s.Kind.IsLeftOut() && !s.MovedIn {
				inodes[s.stamp.inode] = true
			}
		}
	}
	return inodes
}

// cachedFolder reads what was in one folder, in the order of the names.
type cachedFolder struct {
	rulesStamp, indexStamp string
	decoder
}

func (c cache) folder(dir string) (f cachedFolder) {
	f.rest = c.folders[dir]
	f.rulesStamp = string(f.text())
	f.indexStamp = string(f.text())
	return f
}

// next reads one child. Its name is given apart, which spares a copy of each.
func (f *cachedFolder) next() (name []byte, s seen) {
	name, s.Node = f.text(), f.node()
	s.stamp = stamp{written: int64(f.number()), changed: int64(f.number()), inode: f.number()}
	s.matchesRule = f.number() == 1
	s.isStored = f.number() == 1
	return name, s
}

// find returns what was there under a name, or nothing. The names must be asked for in order.
func (f *cachedFolder) find(wanted string) seen {
	for f.hasMore() {
		unread := f.decoder
		name, s := f.next()
		if string(name) == wanted {
			return s
		}
		if string(name) > wanted {
			f.decoder = unread
			break
		}
	}
	return seen{}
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
	const headerSize = len(root) + crc32.Size
	data := make([]byte, headerSize, int64(headerSize)+files*usualRecord)
	data = appendNumbers(data, cacheVersion, uint64(began.UnixNano()))
	var record []byte
	top.each(func(l *listing) {
		record = l.appendRecord(record[:0])
		data = appendText(data, l.dir)
		data = append(appendNumbers(data, uint64(len(record))), record...)
	})
	copy(data, slices.Concat(root[:], checksum(data[headerSize:])))
	return store.WriteFile(path, data, 0o600)
}

func (l *listing) appendRecord(record []byte) []byte {
	record = appendText(appendText(record, l.rulesStamp), l.indexStamp)
	for i := range l.items {
		s := &l.items[i].seen
		record = appendChild(record, s.child)
		record = appendNumbers(record, uint64(s.stamp.written), uint64(s.stamp.changed), s.stamp.inode,
			flagIf(s.matchesRule, 1), flagIf(s.isStored, 1))
	}
	return record
}
