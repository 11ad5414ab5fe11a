package tree

import (
	"errors"
	"fmt"
	"io"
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
	"loopguard/internal/workspace"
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
	dir string // from the top, with slashes; "" for the top itself
	// rulesStamp and indexStamp are those of the ignore rules, and of git's index, that held in the folder.
	rulesStamp, indexStamp string
	items                  []item // in the order of their names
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

// readFolder returns a folder's items in the order of their names. It gives up once it has more than most, unless
// that is zero, since a data set can have millions of files in one folder.
func readFolder(dir string, most int64) (items []item, isCutShort bool, err error) {
	const batch = 1024
	f, err := os.OpenFile(dir, store.FolderFlags, 0)
	if err != nil {
		return nil, false, err
	}
	defer f.Close()
	for most == 0 || int64(len(items)) <= most {
		infos, err := f.Readdir(batch)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(items, func(a, b item) int { return strings.Compare(a.name, b.name) })
			return items, false, nil
		}
		if err != nil {
			return nil, false, err
		}
		// Items are large to move about, and most folders are one batch, so this leaves little to sort at the end.
		slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
		items = slices.Grow(items, len(infos))
		for _, info := range infos {
			if info.Name() != TempName {
				items = append(items, item{seen: seen{child: child{info.Name(), NodeOf(info)}, stamp: stampOf(info)}})
			}
		}
	}
	return nil, true, nil
}

// list makes the listing of the folder dir, whose items have been read, and of all below it.
func (s *scan) list(dir string, items []item, around surroundings) *listing {
	l := &listing{dir: dir, rulesStamp: around.rules.Stamp, items: items}
	cached := s.cache.folder(dir)
	hasSameRules := cached.rulesStamp == l.rulesStamp
	hasSameIndex := cached.indexStamp == around.rules.IndexStamp() && cached.indexStamp != ""
	for i := range items {
		it := &items[i]
		was := cached.find(it.name)
		it.matchesRule, it.tracked = was.matchesRule, was.tracked
		if !hasSameRules || was.Kind != it.Kind {
			it.matchesRule = around.rules.Matches(it.name, it.Kind == Folder)
		}
		if !hasSameIndex || was.Kind == Absent {
			it.tracked = around.rules.Tracks(it.name)
		}
		it.Ignored = it.matchesRule && !it.tracked
		s.classify(it, was, around)
	}
	l.indexStamp = around.rules.IndexStamp()
	var below sync.WaitGroup
	for i := range items {
		if it := &items[i]; it.Kind == Folder {
			s.share(&below, func() { s.enter(it, path.Join(dir, it.name), around) })
		}
	}
	below.Wait()
	return l
}

// classify decides all that can be told without opening the item. was is what the last scan found under its name.
func (s *scan) classify(it *item, was seen, around surroundings) {
	rules := around.rules
	switch {
	case it.name == ".git":
		it.leaveOut(Repository, rules.Path)
	case it.Kind == Unreadable:
		it.leaveOut(Unreadable, rules.Path)
	case it.Kind == File && it.Ignored && output.IsLeftover(it.name):
		it.Node = Node{Kind: Output, Ignored: true}
	case s.isOwn(it, rules.Path), it.isOutputByName(around) && !it.tracked:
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
	it.Node = Node{Kind: kind, Ignored: it.Ignored, tracked: it.tracked, Identity: identity}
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
	if isUnchanged && it.Kind != Folder || it.Kind == Folder && s.cache.vouches {
		it.Content, it.isStored = was.Content, was.isStored && s.cache.vouches
	}
	// An inode's number is used again, so only its identity shows that this is still what was moved in.
	if was.MovedIn && (isUnchanged || was.Identity == store.StampOf(filepath.Join(dir, it.name)).ID()) {
		it.MovedIn, it.Identity = true, was.Identity
	}
}

// traceOrigin marks an item that is older than the last scan, and that the last scan did not record under any name,
// or had marked already. It may be the only copy of something, so taking the change back must not remove it.
func (s *scan) traceOrigin(it *item, dir string) {
	if s.cache.folders == nil {
		return
	}
	origin := store.StampOf(filepath.Join(dir, it.name))
	if origin.Inode != 0 && s.cache.isOlder(origin.Born.UnixNano()) && !s.cache.natives()[it.stamp.inode] {
		it.MovedIn, it.Identity = true, origin.ID()
	}
}

// enter lists the folder that an item stands for, or leaves it out.
func (s *scan) enter(it *item, dir string, outer surroundings) {
	if s.ctx.Err() != nil || outer.total.isOver() {
		return
	}
	parent, most := outer.rules.Path, s.total.limit.Files
	if it.Ignored {
		most = listedPerCopied * mostIgnored.Files
	}
	place := filepath.Join(parent, it.name)
	items, isCutShort, err := readFolder(place, most)
	if store.Missing(err) {
		it.Node = Node{}
		return
	}
	if err != nil {
		it.leaveOut(Unreadable, parent)
		return
	}
	holds := func(name string) bool {
		_, found := slices.BinarySearchFunc(items, name, func(it item, name string) int {
			return strings.Compare(it.name, name)
		})
		return found || isCutShort && workspace.Exists(filepath.Join(place, name))
	}
	inner := outer
	inner.rules = outer.rules.Enter(it.name, holds)
	inner.isOutput = outer.isOutput || output.IsFolder(place, holds, func() ignore.Folder { return inner.rules })
	isInIgnored := outer.total != &s.total
	switch {
	case inner.isOutput && !it.tracked:
		it.leaveOut(Output, parent)
	case isCutShort && it.Ignored && !isInIgnored:
		it.leaveOut(Bulk, parent)
	case isCutShort: // It puts the ignored folder that it lies in, or else the whole scan, over the limit.
		outer.total.files.Add(most + 1)
	// "data/*" ignores a folder as much as "data/" does, though it often keeps a .gitkeep there.
	case (it.Ignored || inner.rules.IsSingledOut()) && !isInIgnored && !outer.isOverfull:
		s.listIgnored(it, dir, items, inner)
	default:
		it.inside = s.list(dir, items, inner)
	}
}

// listIgnored lists an ignored folder against a limit of its own, and leaves it out if it has more than that.
func (s *scan) listIgnored(it *item, dir string, items []item, inner surroundings) {
	inner.total = &tally{limit: mostIgnored}
	it.inside = s.list(dir, slices.Clone(items), inner)
	switch {
	case !inner.total.isOver():
		s.total.files.Add(inner.total.files.Load())
		s.total.bytes.Add(inner.total.bytes.Load())
	case it.Ignored:
		it.leaveOut(Bulk, filepath.Dir(inner.rules.Path))
	default:
		inner.total, inner.isOverfull = &s.total, true
		it.inside = s.list(dir, items, inner)
	}
}
