package timeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
)

// This file keeps the history within its one budget.

// Tidy sweeps if that is due. If others are writing, it leaves the sweep to the next process.
func (s Store) Tidy() error {
	if !s.IsSweepDue() {
		return nil
	}
	if err := s.Sweep(); !errors.Is(err, store.ErrBusy) {
		return err
	}
	return nil
}

// Sweep removes the entries that have expired or do not fit, and every content that no other entry names.
func (s Store) Sweep() error {
	// Reading all takes long, and a save that had to wait for it would hold its call up. So it is done first, and
	// again under the lock only if an entry has been written meanwhile.
	before := s.entriesChanged()
	plan := s.planSweep()
	return s.alone(lockWait, func() error {
		const tick = 20 * time.Millisecond
		if after := s.entriesChanged(); !after.Equal(before) || plan.began.Sub(after) < tick {
			plan = s.planSweep()
		}
		return plan.carryOut()
	})
}

func (s Store) entriesChanged() time.Time { return store.StampOf(s.Path("entries")).Changed }

// sweep is the choice of what to keep.
type sweep struct {
	Store
	reading
	began time.Time
	files []blob.File
	sizes map[blob.ID]int64 // on disk, of each stored content

	kept  map[blob.ID]bool
	total int64
	// named has each content that a kept entry names, and large those of them that wait for what room is left.
	named   map[blob.ID]bool
	large   []blob.ID
	dropped []string // the IDs of the entries that go
}

func (s Store) planSweep() *sweep {
	p := &sweep{Store: s, began: time.Now(), reading: s.readAll(), files: slices.Collect(s.Blobs().Files())}
	p.sizes, p.kept, p.named = map[blob.ID]int64{}, map[blob.ID]bool{}, map[blob.ID]bool{}
	for _, f := range p.files {
		p.sizes[f.ID] = blob.OnDisk(f.Size())
	}
	p.keepWhatUnreadableMayName()
	// The newest entry may be the save on whose strength a call has just been let through.
	mustStay := func(i int) bool { return p.entries[i].Run.CanResume || i == 0 && !s.hasExpired(p.entries[0]) }
	for i, e := range p.entries {
		if mustStay(i) {
			small, large := p.newContents(e)
			p.keep(e, slices.Concat(small, large))
		}
	}
	limit, isFull := s.Settings.MaxSize-s.slack(), false
	for i, e := range p.entries {
		if !mustStay(i) {
			isFull = isFull || s.hasExpired(e) || !p.keepSmallPart(e, limit)
			if isFull {
				p.dropped = append(p.dropped, e.ID)
			}
		}
	}
	// Large files come last, and the newest first. So their old versions go before any small file does.
	for _, id := range p.large {
		if p.total+p.sizes[id] <= limit {
			p.keepContent(id)
		}
	}
	p.dropEmptiedSaves()
	return p
}

// keepWhatUnreadableMayName spares every content that is older than a record which cannot be read. There is no telling
// which of them it needs, and whoever can read it may want them.
func (p *sweep) keepWhatUnreadableMayName() {
	var latest time.Time
	for _, id := range p.unreadable {
		if written := store.StampOf(p.entryPath(id)).Changed; written.After(latest) {
			latest = written
		}
	}
	areNoneListed := p.problem != nil && len(p.unreadable) == 0
	for _, f := range p.files {
		if !f.ID.IsZero() && (areNoneListed || !f.ModTime().After(latest)) {
			// They do not count against the limit, or they could push out every entry that can be read.
			p.kept[f.ID] = true
		}
	}
}

// newContents lists what an entry names and no entry before it has named. Manifests count as small.
func (p *sweep) newContents(e Entry) (small, large []blob.ID) {
	add := func(n tree.Node) (isNew bool) {
		if n.Content.IsZero() || p.named[n.Content] || !n.Kind.HasContent() && n.Kind != tree.Folder {
			return false
		}
		p.named[n.Content] = true
		if n.Size > blob.Small {
			large = append(large, n.Content)
		} else {
			small = append(small, n.Content)
		}
		return true
	}
	for _, node := range e.Contents() {
		add(node)
	}
	for _, root := range e.Checkpoints() {
		if add(tree.Node{Kind: tree.Folder, Content: root}) {
			// What a missing manifest named cannot be reached any more.
			_ = tree.Walk(p.Blobs(), root, func(n tree.Located) bool { return add(n.Node) })
		}
	}
	return small, large
}

// keepSmallPart keeps an entry with its small contents, and reports false if those do not fit.
func (p *sweep) keepSmallPart(e Entry, limit int64) bool {
	small, large := p.newContents(e)
	size := p.recordSize(e)
	for _, id := range small {
		size += p.sizes[id]
	}
	if p.total+size > limit {
		return false
	}
	p.keep(e, small)
	p.large = append(p.large, large...)
	return true
}

func (p *sweep) recordSize(e Entry) int64 {
	info, err := os.Lstat(p.entryPath(e.ID))
	if err != nil {
		return 0
	}
	return blob.OnDisk(info.Size())
}

func (p *sweep) keep(e Entry, contents []blob.ID) {
	p.total += p.recordSize(e)
	for _, id := range contents {
		p.keepContent(id)
	}
}

func (p *sweep) keepContent(id blob.ID) {
	if !p.kept[id] {
		p.kept[id] = true
		p.total += p.sizes[id]
	}
}

// dropEmptiedSaves drops each save that held nothing but large files which are now to go.
func (p *sweep) dropEmptiedSaves() {
	isLeft := func(f File) bool { return f.Kind.HasContent() && (p.kept[f.Content] || f.Size == 0 || f.GitDir != "") }
	for _, e := range p.entries {
		holdsOnlyFiles := e.Kind == Save && len(e.Spans)+len(e.Commits) == 0
		if holdsOnlyFiles && !slices.ContainsFunc(e.Files, isLeft) {
			p.dropped = append(p.dropped, e.ID)
		}
	}
}

// carryOut deletes entries first, then caches, and contents last. The caller holds the lock alone.
func (p *sweep) carryOut() error {
	for _, id := range p.dropped {
		if err := store.Remove(p.entryPath(id)); err != nil {
			return err
		}
	}
	cached, err := p.dropCaches()
	if err != nil {
		return err
	}
	for _, f := range p.files {
		if !p.kept[f.ID] {
			err = errors.Join(err, store.Remove(f.Path))
		}
	}
	p.dropOldNotes()
	total := usage{Bytes: p.total + cached, Kept: p.total + cached, Swept: time.Now()}
	return errors.Join(err, os.RemoveAll(p.Path("staged")), p.usages().Put("", total))
}

// dropCaches removes each cache that takes a content to be stored which is to go. It returns the size of the others.
func (p *sweep) dropCaches() (size int64, err error) {
	caches, _ := os.ReadDir(p.Path("caches")) // There may be none yet.
	for _, cache := range caches {
		path := p.Path("caches", cache.Name())
		info, statErr := cache.Info()
		if statErr == nil && p.keepsWhole(tree.CachedRoot(path)) {
			size += blob.OnDisk(info.Size())
		} else {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return size, err
}

func (p *sweep) keepsWhole(root blob.ID) bool {
	isWhole := p.kept[root]
	err := tree.Walk(p.Blobs(), root, func(n tree.Located) bool {
		_, isStored := p.sizes[n.Content]
		isWhole = isWhole && (p.kept[n.Content] || !isStored || n.Content.IsZero())
		return isWhole
	})
	return isWhole && err == nil
}

// dropOldNotes removes the folders in which the hook kept track of conversations and workspaces that are long over.
func (p *sweep) dropOldNotes() {
	folders, _ := os.ReadDir(p.Path("turns")) // There may be none yet.
	for _, folder := range folders {
		dir := p.Path("turns", folder.Name())
		isOld := true
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			isOld = isOld && p.hasExpired(Entry{Time: store.StampOf(path).Changed})
			return nil
		})
		if isOld {
			_ = os.RemoveAll(dir) // One that stays only wastes space.
		}
	}
}
