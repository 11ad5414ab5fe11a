package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/ignore"
	"loopguard/internal/workspace/output"
)

// ErrTooLarge means that a folder has more in it than a Scanner's limits allow.
var ErrTooLarge = errors.New("it is too large for a checkpoint")

// Scanner takes checkpoints of one folder.
type Scanner struct {
	// Dir is the folder, and Top the workspace or repository that it lies in. The ignore rules start at Top.
	Dir, Top string
	// Cache is the file that holds the stat cache.
	Cache string
	// Own lists loopguard's own folders, which are left out wherever they are.
	Own []string
	// Limit bounds what is copied. Past it, files whose bytes are in the last commit are left to git, and then the
	// limit holds for the rest. The zero Limit copies everything.
	Limit Amount
	// MakesDo has the scan leave out a large file for which the disk has no room, where it would otherwise fail.
	MakesDo bool
}

// Scanned is a checkpoint, and what it lacks.
type Scanned struct {
	Checkpoint
	// LeftOut lists what the checkpoint only names, apart from output and repositories.
	LeftOut []Located
	// LeansOnGit means that some files can be given back only while git holds them.
	LeansOnGit bool
	// LackedRoom means that it was for want of disk space that files were left to git, or left out.
	LackedRoom bool
}

// Located is a node with its path, which has slashes and starts at the checkpoint's top.
type Located struct {
	Path string
	Node
}

// listedPerCopied bounds how many files are listed for each that may be copied, and so bounds a scan's memory.
const listedPerCopied = 5

// scan is one checkpoint that is being taken.
type scan struct {
	Scanner
	ctx     context.Context
	fail    context.CancelCauseFunc
	writer  *blob.Writer
	cache   cache
	helpers chan struct{} // holds a token for each goroutine that is at work
	total   tally
	// committed has the content of each file in the last commit, if files are being left to git.
	committed map[string]blob.ID
	copied    tally
}

// Take records the folder as it is now. The caller keeps a sweep from running until an entry names the checkpoint.
func (sc Scanner) Take(ctx context.Context, w *blob.Writer) (Scanned, error) {
	began := time.Now()
	s := sc.begin(ctx)
	defer s.fail(nil)
	s.writer = w
	// Someone may have deleted the contents by hand, to make room, and left the cache.
	s.cache.vouches = s.cache.vouches && w.Has(CachedRoot(sc.Cache))
	top, err := s.listAll()
	if err != nil {
		return Scanned{}, err
	}
	s.cache = cache{} // It is the largest thing in memory, and has been used up.
	isOverLimit := s.total.amount().Exceeds(sc.Limit)
	lacksRoom := sc.Limit != Amount{} && !isOverLimit && !w.CanMeet(s.toCopy(top).need)
	if isOverLimit || lacksRoom {
		s.leaveToGit(top)
	}
	var root Node
	s.record(top, &root)
	if err := context.Cause(s.ctx); err != nil {
		return Scanned{}, err
	}
	_ = saveCache(sc.Cache, root.Content, began, top, s.total.files.Load()) // Without it, the next scan is only slower.
	scanned := Scanned{Checkpoint: checkpointOf(root), LeftOut: top.leftOut()}
	scanned.LeansOnGit, scanned.LackedRoom = s.committed != nil, lacksRoom
	return scanned, nil
}

func (sc Scanner) begin(ctx context.Context) *scan {
	s := &scan{Scanner: sc, cache: loadCache(sc.Cache)}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	s.helpers = make(chan struct{}, min(runtime.NumCPU(), 8))
	s.total.limit.Files = listedPerCopied * sc.Limit.Files
	return s
}

func (s *scan) listAll() (*listing, error) {
	items, isCutShort, err := readFolder(s.Dir, s.total.limit.Files)
	if err != nil {
		return nil, err
	}
	if isCutShort {
		return nil, ErrTooLarge
	}
	return s.list("", items, surroundings{rules: ignore.Top(s.ctx, s.Top).Below(s.Dir), total: &s.total}), nil
}

// HasChanged reports whether a file or a folder was last changed at a time that passes the test. Ignored files, output
// and logs do not count. It reads no file and stores nothing, and goes by what it has listed when ctx ends.
func (sc Scanner) HasChanged(ctx context.Context, test func(time.Time) bool) (found bool) {
	s := sc.begin(ctx)
	defer s.fail(nil)
	top, err := s.listAll()
	if err != nil {
		return false
	}
	// A folder's time shows that a file has been removed from it.
	info, err := os.Stat(sc.Dir)
	found = err == nil && test(time.Unix(0, stampOf(info).changed))
	top.each(func(l *listing) {
		for i := range l.items {
			it := &l.items[i]
			counts := !it.Ignored && !it.Kind.IsLeftOut() && !output.IsLeftover(it.name)
			found = found || counts && test(time.Unix(0, it.stamp.changed))
		}
	})
	return found
}

// share does some work in another goroutine if one may be started, and otherwise in this one.
func (s *scan) share(group *sync.WaitGroup, work func()) {
	select {
	case s.helpers <- struct{}{}:
		group.Go(func() {
			defer func() { <-s.helpers }()
			work()
		})
	default:
		work()
	}
}

// leaveToGit asks what the last commit holds. It fails the scan if what git lacks is over the limit too.
func (s *scan) leaveToGit(top *listing) {
	if s.total.isOver() {
		s.fail(ErrTooLarge)
		return
	}
	s.committed = Committed(git.In(s.ctx, s.Dir).WithEnv("GIT_CEILING_DIRECTORIES=" + filepath.Dir(s.Top)))
	s.copied.limit = s.Limit
	// Copying until it fails would leave contents that nothing names, and would do so again at every checkpoint.
	switch rest := s.toCopy(top); {
	case rest.all.Exceeds(s.Limit):
		s.fail(ErrTooLarge)
	case !s.writer.CanMeet(blob.Need{Small: rest.need.Small}):
		s.fail(blob.ErrDiskFull)
	}
}

// burden is what a checkpoint has to hold itself, and the space for the part of it that is not known to be stored.
type burden struct {
	all  Amount
	need blob.Need
}

// toCopy adds up the files that are not left to git. It reads none, so a committed file counts as unedited.
func (s *scan) toCopy(top *listing) (b burden) {
	top.each(func(l *listing) {
		for i := range l.items {
			it := &l.items[i]
			if !it.Kind.HasContent() || s.committed != nil && !s.committed[path.Join(l.dir, it.name)].IsZero() {
				continue
			}
			b.all.Files++
			b.all.Bytes += it.Size
			if !it.isStored {
				b.need.Add(it.Size)
			}
		}
	})
	return b
}

// Committed returns the content of each file in the last commit, by its path from git's folder. It is empty if there
// is no commit, or if the repository names its contents by another digest than the history does.
func Committed(g git.Git) map[string]blob.ID {
	contents := map[string]blob.ID{}
	for name, object := range g.CommittedBlobs() {
		if id, ok := blob.ParseID(object); ok {
			contents[name] = id
		}
	}
	return contents
}

// record is the second half of a scan. It stores the files of a listing, and then the manifest that names them.
func (s *scan) record(l *listing, folder *Node) {
	var below sync.WaitGroup
	for i := 0; i < len(l.items) && s.ctx.Err() == nil; i++ {
		switch it := &l.items[i]; {
		case it.inside != nil:
			s.share(&below, func() { s.record(it.inside, &it.Node) })
		case it.Kind.HasContent() && !it.isStored:
			s.recordFile(it, path.Join(l.dir, it.name))
		}
	}
	below.Wait()
	if s.ctx.Err() != nil {
		return
	}
	l.items = slices.DeleteFunc(l.items, func(it item) bool { return it.Kind == Absent })
	m := newManifest()
	defer manifests.Put(m)
	for i := range l.items {
		m.add(l.items[i].child)
	}
	if err := m.store(s.writer, folder); err != nil {
		s.fail(err)
	}
}

func (s *scan) recordFile(it *item, name string) {
	place := filepath.Join(s.Dir, filepath.FromSlash(name))
	committed := s.committed[name]
	if !committed.IsZero() && it.Kind == File {
		if it.Content.IsZero() {
			it.Content, it.Size, _ = blob.OfFile(place) // Copying the file will meet the same error.
		}
		if it.Content == committed {
			return
		}
	}
	if it.isStored = !it.Content.IsZero() && s.writer.Has(it.Content); it.isStored {
		return
	}
	if s.copied.add(it.Size); s.copied.isOver() {
		s.fail(ErrTooLarge)
		return
	}
	err := Copy(s.ctx, s.writer, place, &it.Node)
	it.isStored = err == nil
	pathErr, _ := errors.AsType[*fs.PathError](err)
	isFilesFault := pathErr != nil && pathErr.Path == place || errors.Is(err, blob.ErrChanging)
	switch {
	case err == nil:
	case isFilesFault && store.Missing(err):
		it.Node = Node{}
	case isFilesFault:
		it.leaveOut(Unreadable, filepath.Dir(place))
	case errors.Is(err, blob.ErrDiskFull) && s.MakesDo && it.Size > blob.Small:
		it.leaveOutAsLarge(filepath.Dir(place))
	default:
		s.fail(err)
	}
}

// Copy stores the bytes of the file or link at place, and makes its node name them.
func Copy(ctx context.Context, w *blob.Writer, place string, node *Node) (err error) {
	if node.Kind == File {
		node.Content, node.Size, err = w.PutFile(ctx, place)
		return err
	}
	target, err := os.Readlink(place)
	if err != nil {
		return err
	}
	node.Size = int64(len(target))
	node.Content, err = w.Put([]byte(target))
	return err
}

func (l *listing) leftOut() (found []Located) {
	l.each(func(l *listing) {
		for i := range l.items {
			if it := &l.items[i]; it.Kind.IsLeftOut() && it.Kind != Output && it.Kind != Repository {
				found = append(found, Located{path.Join(l.dir, it.name), it.Node})
			}
		}
	})
	return found
}
