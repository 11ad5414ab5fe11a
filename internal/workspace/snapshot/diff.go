package snapshot

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/workspace/git"
)

// Comparing lines can take minutes, so a file above quickSize counts as binary wherever a loop waits for it.
const (
	quickSize  = 1 << 20
	countLimit = 3 * time.Second
)

func (s *Store) quickReader(ctx context.Context) git.Git {
	return s.reader(ctx).With("core.bigFileThreshold=" + strconv.Itoa(quickSize))
}

// Paths lists the files that the spans have changed, all told: from the first one's Before to the last one's After.
// What changed only between them is left out.
func (s *Store) Paths(ctx context.Context, spans []Span) (paths []string, err error) {
	n, err := s.net(ctx, spans)
	for _, e := range n.edits {
		paths = append(paths, e.path)
	}
	return paths, err
}

// HiddenEdits lists the files that a span has both changed and had git ignore, and that are not as they were.
func (s *Store) HiddenEdits(ctx context.Context, spans []Span) (paths []string, err error) {
	d := newDisk(s.root)
	for _, span := range spans {
		st, err := s.read(ctx, span)
		if err != nil {
			return nil, err
		}
		for _, e := range st.edits {
			if _, isHidden := st.hiddenEdit(e); !isHidden {
				continue
			}
			if now, _ := d.version(e.path, true); now.id != e.before.id { // one that cannot be read is not as it was
				paths = append(paths, e.path)
			}
		}
	}
	return paths, nil
}

// NewlyLeftOut lists the files and folders that have appeared during the spans where nothing is recorded.
func (s *Store) NewlyLeftOut(ctx context.Context, spans []Span) (paths []string, err error) {
	for _, span := range spans {
		st, err := s.read(ctx, span)
		if err != nil {
			return nil, err
		}
		for at := range st.after {
			if at.kind == leftOut && !st.before.hides(at.path) {
				paths = append(paths, at.path)
			}
		}
	}
	return paths, nil
}

// Changes describes those same files. One that is binary, large or not shown counts no lines.
func (s *Store) Changes(ctx context.Context, spans []Span) ([]Change, error) {
	n, err := s.net(ctx, spans)
	if err != nil || len(n.edits) == 0 {
		return nil, err
	}
	counts := s.countLines(ctx, n)
	var changes []Change
	for _, e := range n.edits {
		c := Change{Path: e.path, Kind: e.kind(), TooLarge: e.isLarge(), Withheld: n.secret[e.path]}
		if n.isShown(e) {
			c.Added, c.Removed = counts[e.path][0], counts[e.path][1]
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// countLines gives up on what it has not counted in time: the figures are only for show.
func (s *Store) countLines(ctx context.Context, n net) map[string][2]int {
	ctx, cancel := context.WithTimeout(ctx, countLimit)
	defer cancel()
	records, _ := s.quickReader(ctx).List(nil, diffTree(n.before, n.after, "-z", "--numstat")...)
	counts := map[string][2]int{}
	for _, record := range records {
		if parts := strings.SplitN(record, "\t", 3); len(parts) == 3 {
			added, _ := strconv.Atoi(parts[0]) // "-" for a binary file
			removed, _ := strconv.Atoi(parts[1])
			counts[parts[2]] = [2]int{added, removed}
		}
	}
	return counts
}

// Diff writes those same changes as a patch. If w fails, Diff stops and returns w's error as it is.
func (s *Store) Diff(ctx context.Context, w io.Writer, spans []Span) error {
	return s.diff(s.reader(ctx), w, spans, nil)
}

// QuickDiff is Diff for the wanted files, without the lines of large ones.
func (s *Store) QuickDiff(ctx context.Context, w io.Writer, spans []Span, wanted func(path string) bool) error {
	return s.diff(s.quickReader(ctx), w, spans, wanted)
}

func (s *Store) diff(g git.Git, w io.Writer, spans []Span, wanted func(string) bool) error {
	ctx := g.Ctx
	n, err := s.net(ctx, spans)
	if err != nil {
		return err
	}
	before, after, err := s.shownTrees(ctx, n, wanted)
	if err != nil || before == after {
		return err
	}
	out := &stopper{w: w}
	g.Ctx, out.stop = context.WithCancel(ctx)
	defer out.stop()
	err = g.Run(nil, out, diffTree(before, after, "--patch")...)
	if out.err != nil {
		return out.err
	}
	return s.explain(ctx, err, before, after)
}

// stopper ends git when its output is no longer wanted.
type stopper struct {
	w    io.Writer
	stop context.CancelFunc
	err  error
}

func (o *stopper) Write(p []byte) (n int, err error) {
	n, o.err = o.w.Write(p)
	if o.err != nil {
		o.stop()
	}
	return n, o.err
}

// Texts is a changed file's content before and after.
type Texts struct {
	Change
	Before, After string
}

// Texts reads the wanted files among those changes, as far as they are small enough to be source.
func (s *Store) Texts(ctx context.Context, spans []Span, wanted func(path string) bool) ([]Texts, error) {
	const mostRead = 16 << 20
	n, err := s.net(ctx, spans)
	if err != nil {
		return nil, err
	}
	var all []Texts
	var ids []string
	for _, e := range n.edits {
		if n.isShown(e) && wanted(e.path) {
			all = append(all, Texts{Change: Change{Path: e.path, Kind: e.kind()}})
			ids = append(ids, e.before.id, e.after.id)
		}
	}
	var small []Texts
	room := mostRead
	err = s.reader(ctx).EachBlob(ids, func(i int, content io.Reader) error {
		data, _ := io.ReadAll(io.LimitReader(content, quickSize+1)) // a file that is absent has no blob
		t := &all[i/2]
		if i%2 == 0 {
			t.Before = string(data)
			return nil
		}
		if size := len(t.Before) + len(data); max(len(t.Before), len(data)) <= quickSize && size <= room {
			small, room = append(small, Texts{t.Change, t.Before, string(data)}), room-size
		}
		t.Before = ""
		return nil
	})
	return small, err
}
