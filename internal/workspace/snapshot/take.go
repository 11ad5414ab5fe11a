package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// attempts bounds the retries for files that change or vanish while git reads them.
const attempts = 8

// taken is what the last Take left.
type taken struct {
	tree  Tree
	index fs.FileInfo // shows whether another process has taken a snapshot since
	rules string
	large []string
	// recent are files that git last saw at recentAt, in which second it would overlook a chmod.
	recent   []string
	recentAt time.Time
}

// Take records the files as they are now. Processes that do so at once take turns.
func (s *Store) Take(ctx context.Context) (State, error) {
	var err error
	for attempt := range attempts {
		var state State
		// Late attempts start afresh, in case the fault is a damaged index.
		state, err = s.takeOnce(ctx, attempt == attempts/2)
		if err == nil {
			return state, nil
		}
		s.last = taken{}
		switch {
		case ctx.Err() != nil:
			return State{}, ctx.Err()
		case errors.Is(err, git.ErrMissing):
			return State{}, fmt.Errorf("snapshots need git: %w", git.ErrMissing)
		case errors.Is(err, store.ErrBusy):
			return State{}, fmt.Errorf("an earlier snapshot is still being taken: %w", err)
		case errors.Is(err, syscall.ENOSPC) || strings.Contains(err.Error(), "No space left"):
			err = fmt.Errorf("the snapshot does not fit in %s: %w", s.gitDir, err)
			const fix = "free some space there (run_loop prune does), or have git ignore what is bulky"
			return State{}, hint.Add(err, fix)
		}
	}
	return State{}, fmt.Errorf("taking a snapshot: %w", err)
}

// Large lists the files that the last Take named but did not copy.
func (s *Store) Large() []string { return s.last.large }

func (s *Store) takeOnce(ctx context.Context, afresh bool) (State, error) {
	lock, err := s.lock(ctx)
	if err != nil {
		return State{}, err
	}
	defer lock.Close()
	// A split index halves the cost of recording a few files among many.
	g := s.git(ctx).With("core.splitIndex=true", "splitIndex.sharedIndexExpire=10.minutes.ago")
	g.Lock = lock
	state, err := s.takeLocked(g, afresh)
	if err != nil {
		s.removeHalfWritten()
	}
	return state, err
}

func (s *Store) takeLocked(g git.Git, afresh bool) (State, error) {
	if err := s.prepare(g, afresh); err != nil {
		return State{}, err
	}
	if index, _ := os.Stat(s.own("index")); !unchanged(s.last.index, index) {
		s.last = taken{}
	}
	began, err := s.probe()
	if err != nil {
		return State{}, err
	}
	c := s.newScan(g, began.Mode().Perm())
	rules, err := c.run()
	if err != nil {
		return State{}, err
	}
	// The layout goes first: once the index has a file, no later scan looks at it again.
	name, err := s.saveLayout(c.layout)
	if err == nil && name != c.previous.layout {
		err = s.saveProgress(progress{name, c.previous.began})
	}
	if err != nil {
		return State{}, err
	}
	tree, err := s.write(c)
	if err != nil {
		return State{}, err
	}
	index, _ := os.Stat(s.own("index")) // without it, the next Take assumes nothing
	recent, recentAt := s.last.recent, s.last.recentAt
	if began.ModTime().Sub(recentAt) > 2*time.Second { // this scan has looked at them after that second
		recent = nil
	}
	if len(c.record) > 0 {
		recent, recentAt = sorted(slices.Concat(recent, c.record)), time.Now()
	}
	s.last = taken{tree: tree, index: index, rules: rules, large: c.large, recent: recent, recentAt: recentAt}
	return State{tree, name}, s.saveProgress(progress{name, began.ModTime()})
}

// probe makes a file, to learn the umask and the time by the file system's clock, which lags the process's.
func (s *Store) probe() (fs.FileInfo, error) {
	_ = os.RemoveAll(s.own("probe")) // making it will say what is wrong
	f, err := os.OpenFile(s.own("probe"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o777)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Stat()
}

// progress is the latest Take by any process.
type progress struct {
	layout string
	began  time.Time
}

func (s *Store) saveProgress(p progress) error {
	return store.WriteFile(s.own("taken"), fmt.Appendf(nil, "%s %d\n", p.layout, max(0, p.began.UnixNano())), 0o600)
}

func (s *Store) loadProgress() (p progress) {
	data, _ := store.ReadFile(s.own("taken"), 100)
	var nanoseconds int64
	if _, err := fmt.Sscan(string(data), &p.layout, &nanoseconds); err != nil {
		return progress{}
	}
	p.began = time.Unix(0, nanoseconds)
	return p
}

// write brings the index up to date and returns its tree.
func (s *Store) write(c *scan) (Tree, error) {
	if s.last.tree != "" && len(c.drop)+len(c.gone)+len(c.record)+len(c.large) == 0 {
		return s.last.tree, nil
	}
	if err := s.checkRoom(c.bytes); err != nil {
		return "", err
	}
	if len(c.record) >= packFrom {
		if err := pack(c.git, c.disk, c.record); err != nil {
			return "", err
		}
	}
	for _, update := range []struct{ records, options []string }{
		{c.drop, []string{"--force-remove", "-z", "--stdin"}},
		{slices.Concat(c.gone, c.record), []string{"--add", "--remove", "--replace", "-z", "--stdin"}},
		{c.standIns, []string{"-z", "--index-info"}},
	} {
		if len(update.records) == 0 {
			continue
		}
		if _, err := c.git.List(update.records, append([]string{"update-index"}, update.options...)...); err != nil {
			return "", err
		}
	}
	tree, err := c.git.Text("write-tree")
	return Tree(tree), err
}

// checkRoom allows for files that do not compress, and leaves a part of the disk to its owner.
func (s *Store) checkRoom(bytes int64) error {
	const mostLeft = 500e6
	free, err := store.FreeSpace(s.gitDir)
	if err == nil && bytes > free-min(free/10, mostLeft) {
		return fmt.Errorf("%w for %d MB of files", syscall.ENOSPC, bytes/1e6+1)
	}
	return nil
}
