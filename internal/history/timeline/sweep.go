package timeline

import (
	"cmp"
	"errors"
	"os"
	"reflect"
	"slices"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
)

// This file chooses what the history keeps within its one budget.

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
	// Reading every checkpoint takes long, and a save that had to wait for it would hold its call up. So the plan is
	// made first, and only what has been written meanwhile is read under the lock.
	sizeBefore := s.Size()
	plan := s.planSweep()
	return s.alone(lockWait, func() error {
		plan.keepNewcomers()
		plan.total += max(s.Size()-sizeBefore, 0)
		plan.deadline = time.Now().Add(lockWait / 2)
		return plan.carryOut()
	})
}

// sweep is the choice of what to keep.
type sweep struct {
	Store
	reading
	files []blob.File
	sizes map[blob.ID]int64 // on disk, of each stored content

	kept  map[blob.ID]bool
	total int64
	// named has each content that a kept entry names, and large those of them that wait for what room is left.
	named   map[blob.ID]bool
	large   []blob.ID
	dropped []string // the IDs of the entries that go
	// failure is why a manifest that is there could not be read. There is then no telling what may go.
	failure error
	// deadline is when to stop deleting, so that a writer does not wait in vain. It is zero if there is none.
	deadline time.Time
}

func (s Store) planSweep() *sweep {
	p := &sweep{Store: s, reading: s.readAll(), files: slices.Collect(s.Blobs().Files())}
	p.sizes, p.kept, p.named = map[blob.ID]int64{}, map[blob.ID]bool{}, map[blob.ID]bool{}
	for _, f := range p.files {
		p.sizes[f.ID] = blob.OnDisk(f.Size())
	}
	p.keepWhatUnreadableMayName()
	var others []Entry
	for i, e := range p.entries {
		// The newest entry may be the save on whose strength a call has just been let through.
		if e.Run.CanResume || i == 0 && !s.hasExpired(e) {
			p.keepWhole(e)
		} else {
			others = append(others, e)
		}
	}
	limit := s.Settings.MaxSize - s.slack()
	// What has to stay may fill the budget by itself, and must not push out every small file then.
	p.keepSmallParts(others, max(limit, p.total+s.slack()/2))
	// Large files come last, and the newest first. So their old versions go before any small file does.
	for _, id := range p.large {
		if p.total+p.sizes[id] <= limit {
			p.keepContent(id)
		}
	}
	p.dropEmptiedSaves()
	return p
}

// keepSmallParts keeps the entries whose small contents fit, newest first, and drops the rest.
func (p *sweep) keepSmallParts(entries []Entry, limit int64) {
	isFull := false
	for _, e := range entries {
		// Once one has not fitted, it is not worth reading a whole checkpoint to learn that another does not either.
		isWorthTrying := !p.hasExpired(e) && (!isFull || len(e.Checkpoints()) == 0)
		if !isWorthTrying || !p.keepSmallPart(e, limit) {
			isFull = isFull || len(e.Checkpoints()) > 0
			p.dropped = append(p.dropped, e.ID)
		}
	}
}

// keepNewcomers keeps each entry that has been written since the plan was made. The caller holds the lock alone.
func (p *sweep) keepNewcomers() {
	planned := map[string]Entry{}
	for _, e := range p.entries {
		planned[e.ID] = e
	}
	p.reading = p.readAll()
	p.keepWhatUnreadableMayName()
	clear(p.named) // It has large contents that are not kept, and the manifests above them.
	for _, e := range p.entries {
		if !reflect.DeepEqual(e, planned[e.ID]) {
			p.keepWhole(e)
			p.dropped = slices.DeleteFunc(p.dropped, func(id string) bool { return id == e.ID })
		}
	}
}

func (p *sweep) keepWhole(e Entry) {
	small, large := p.newContents(e)
	p.keep(e, slices.Concat(small, large))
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
		if !add(tree.Node{Kind: tree.Folder, Content: root}) {
			continue
		}
		// What a missing manifest named cannot be reached any more.
		err := tree.Walk(p.Blobs(), root, func(n tree.Located) bool { return add(n.Node) })
		if !errors.Is(err, tree.ErrMissing) {
			p.failure = cmp.Or(p.failure, err)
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
		for _, id := range slices.Concat(small, large) { // An older entry may name them too, and fit.
			delete(p.named, id)
		}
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
