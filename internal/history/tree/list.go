package tree

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/ignore"
	"loopguard/internal/workspace/output"
)

// This file is the first half of a scan. It lists the folders and decides what is left out, but reads no file, so a
// folder that is too large is refused before anything has been copied.

// MaxFile is the size above which a checkpoint names a file, but does not hold it.
const MaxFile = 64 << 20

// mostIgnored bounds each ignored folder. A larger one is a data set or a cache, and is left out whole.
var mostIgnored = Amount{Files: 2000, Bytes: 64 << 20}

// TempName is the name under which a restore writes a file before it renames it. No checkpoint holds such a file.
const TempName = ".loopguard-restoring"

// Amount is a number of files, and their size.
type Amount struct{ Files, Bytes int64 }

// Exceeds reports whether either number is over the limit's. A limit of zero bounds nothing.
func (a Amount) Exceeds(limit Amount) bool {
	return limit.Files > 0 && a.Files > limit.Files || limit.Bytes > 0 && a.Bytes > limit.Bytes
}

// tally adds up files from several goroutines.
type tally struct {
	files, bytes atomic.Int64
	limit        Amount
}

func (t *tally) add(size int64) {
	t.files.Add(1)
	t.bytes.Add(size)
}

func (t *tally) amount() Amount { return Amount{t.files.Load(), t.bytes.Load()} }

func (t *tally) isOver() bool { return t.amount().Exceeds(t.limit) }

// listing is one folder of a scan.
type listing struct {
	dir        string // from the top, with slashes; "" for the top itself
	rulesStamp string
	items      []item // in the order of their names
}

// item is one name in a listing.
type item struct {
	seen
	inside *listing // of a folder
}

// each visits the listing and all below it.
func (l *listing) each(visit func(*listing)) {
	visit(l)
	for i := range l.items {
		if inside := l.items[i].inside; inside != nil {
			inside.each(visit)
		}
	}
}

// surroundings is what a folder's place in the tree means for the names in it.
type surroundings struct {
	rules ignore.Folder
	// isOutput is set in build output, where only what git tracks is recorded.
	isOutput bool
	// isOverfull is set in a folder that has too many ignored files, but also some that git does not ignore.
	isOverfull bool
	// total counts the files of the whole scan or, inside an ignored folder, of that folder.
	total *tally
}

func readFolder(dir string) ([]fs.FileInfo, error) {
	f, err := os.OpenFile(dir, store.FolderFlags, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	infos, err := f.Readdir(-1)
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return infos, err
}

// list makes the listing of the folder dir, whose names have been read, and of all below it.
func (s *scan) list(dir string, infos []fs.FileInfo, around surroundings) *listing {
	l := &listing{dir: dir, rulesStamp: around.rules.Stamp, items: make([]item, 0, len(infos))}
	cachedRules, cached := s.cache.folder(dir)
	for _, info := range infos {
		if info.Name() == TempName {
			continue
		}
		var was seen
		was, cached = takeNamed(cached, info.Name())
		it := item{seen: seen{child: child{info.Name(), NodeOf(info)}, stamp: stampOf(info)}}
		if cachedRules == l.rulesStamp && was.stamp.inode == it.stamp.inode && was.Kind == it.Kind {
			it.matchesRule = was.matchesRule
		} else {
			it.matchesRule = around.rules.Matches(it.name, info.IsDir())
		}
		s.classify(&it, was, around)
		l.items = append(l.items, it)
	}
	var below sync.WaitGroup
	for i := range l.items {
		if it := &l.items[i]; it.Kind == Folder {
			s.share(&below, func() { s.enter(it, path.Join(dir, it.name), around) })
		}
	}
	below.Wait()
	return l
}

// takeNamed finds a name among children that are in order, and returns the children after it too.
func takeNamed(children []seen, name string) (found seen, rest []seen) {
	for len(children) > 0 && children[0].name < name {
		children = children[1:]
	}
	if len(children) > 0 && children[0].name == name {
		return children[0], children[1:]
	}
	return seen{}, children
}

// classify decides all that can be told without opening the item. was is what the last scan found under its name.
func (s *scan) classify(it *item, was seen, around surroundings) {
	rules := around.rules
	it.Ignored = it.matchesRule && !rules.Tracks(it.name)
	switch {
	case it.name == ".git":
		it.leaveOut(Repository, rules.Path)
	case it.Kind == Unreadable:
		it.leaveOut(Unreadable, rules.Path)
	case it.Kind == File && it.Ignored && output.IsLeftover(it.name):
		it.Node = Node{Kind: Output, Ignored: true}
	case s.isOwn(it, rules.Path), it.isOutputByName(around) && !rules.Tracks(it.name):
		it.leaveOut(Output, rules.Path)
	case around.isOverfull && it.Ignored:
		it.Node = Node{Kind: Bulk, Ignored: true}
	case it.Size > MaxFile:
		it.leaveOutAsLarge(rules.Path)
	default:
		s.recall(it, was, rules.Path)
		if it.Kind != Folder {
			around.total.add(it.Size)
		}
	}
}

// isOwn reports whether the item is one of loopguard's own folders, which change with every checkpoint.
func (s *scan) isOwn(it *item, dir string) bool {
	return it.Kind == Folder && slices.ContainsFunc(s.Own, func(own string) bool {
		return strings.HasSuffix(own, it.name) && own == filepath.Join(dir, it.name)
	})
}

func (it *item) isOutputByName(around surroundings) bool {
	return around.isOutput || it.Kind == Folder && output.IsToolsName(it.name)
}

func (it *item) leaveOut(kind Kind, dir string) {
	identity := store.StampOf(filepath.Join(dir, it.name)).ID()
	it.Node = Node{Kind: kind, Ignored: it.Ignored, Identity: identity}
	it.inside = nil
}

func (it *item) leaveOutAsLarge(dir string) {
	mode, size := it.Mode, it.Size
	it.leaveOut(LargeFile, dir)
	it.Mode, it.Size = mode, size
	it.Content = blob.Of(fmt.Append(nil, size, it.stamp.written))
}

// recall takes from the cache what still holds of an item, and finds out where one that is new here has come from.
func (s *scan) recall(it *item, was seen, dir string) {
	if was.Kind != it.Kind || was.stamp.inode != it.stamp.inode {
		s.traceOrigin(it, dir)
		return
	}
	isUnchanged := was.stamp == it.stamp && was.Size == it.Size && s.cache.isOlder(it.stamp.changed)
	if isUnchanged || it.Kind == Folder {
		it.Content, it.isStored = was.Content, was.isStored
	}
	// An inode's number is used again, so only its identity shows that this is still what was moved in.
	if was.MovedIn && (isUnchanged || was.Identity == store.StampOf(filepath.Join(dir, it.name)).ID()) {
		it.MovedIn, it.Identity = true, was.Identity
	}
}

// traceOrigin marks an item that is older than the last scan, and that the last scan did not record under any name.
// It may be the only copy of something, so taking the change back must not remove it.
func (s *scan) traceOrigin(it *item, dir string) {
	if s.cache.folders == nil {
		return
	}
	origin := store.StampOf(filepath.Join(dir, it.name))
	if origin.Inode != 0 && s.cache.isOlder(origin.Born.UnixNano()) && !s.cache.inodes()[it.stamp.inode] {
		it.MovedIn, it.Identity = true, origin.ID()
	}
}

// enter lists the folder that an item stands for, or leaves it out.
func (s *scan) enter(it *item, dir string, outer surroundings) {
	if s.ctx.Err() != nil || outer.total.isOver() {
		return
	}
	parent := outer.rules.Path
	infos, err := readFolder(filepath.Join(parent, it.name))
	if store.Missing(err) {
		it.Node = Node{}
		return
	}
	if err != nil {
		it.leaveOut(Unreadable, parent)
		return
	}
	holds := func(name string) bool {
		_, found := slices.BinarySearchFunc(infos, name, func(info fs.FileInfo, name string) int {
			return cmp.Compare(info.Name(), name)
		})
		return found
	}
	inner := outer
	inner.rules = outer.rules.Enter(it.name, holds)
	inner.isOutput = outer.isOutput || output.IsFolder(inner.rules.Path, holds, func() ignore.Folder { return inner.rules })
	if inner.isOutput && !outer.rules.Tracks(it.name) {
		it.leaveOut(Output, parent)
		return
	}
	// "data/*" ignores a folder as much as "data/" does, though it often keeps a .gitkeep there.
	isBoundedAlready := outer.total != &s.total || outer.isOverfull
	if isBoundedAlready || !it.Ignored && !inner.rules.IsSingledOut() {
		it.inside = s.list(dir, infos, inner)
		return
	}
	s.listIgnored(it, dir, infos, outer, inner)
}

// listIgnored lists an ignored folder against a limit of its own, and leaves it out if it has more than that.
func (s *scan) listIgnored(it *item, dir string, infos []fs.FileInfo, outer, inner surroundings) {
	inner.total = &tally{limit: mostIgnored}
	it.inside = s.list(dir, infos, inner)
	switch {
	case !inner.total.isOver():
		s.total.files.Add(inner.total.files.Load())
		s.total.bytes.Add(inner.total.bytes.Load())
	case it.Ignored:
		it.leaveOut(Bulk, outer.rules.Path)
	default:
		inner.total, inner.isOverfull = &s.total, true
		it.inside = s.list(dir, infos, inner)
	}
}
