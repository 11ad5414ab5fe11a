package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"loopguard/internal/sys/store"
)

// Git's names for the kinds of file.
const (
	modeNone  = "000000"
	modePlain = "100644"
	modeExec  = "100755"
	modeLink  = "120000"
	// modeLarge is a submodule's to git: the one kind of entry that needs no object behind it.
	modeLarge = "160000"
)

const noID = "0000000000000000000000000000000000000000"

// version is the kind and content of a file.
type version struct{ mode, id string }

var absent = version{modeNone, noID}

// standIn is the version of a file that is too large to copy. It changes when the file is written.
func standIn(info fs.FileInfo) version {
	digest := store.Digest(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
	return version{modeLarge, digest + noID[len(digest):]}
}

// entry is a line for update-index --index-info.
func (v version) entry(path string) string { return v.mode + " " + v.id + "\t" + path }

// edit is how one file differs between two trees.
type edit struct {
	path          string
	before, after version
}

func (e edit) kind() string {
	switch {
	case e.before == absent:
		return "added"
	case e.after == absent:
		return "removed"
	}
	return "changed"
}

func (e edit) isLarge() bool { return e.before.mode == modeLarge || e.after.mode == modeLarge }

// compare returns the edits from one tree to another, which must not be changed.
func (s *Store) compare(ctx context.Context, before, after Tree) ([]edit, error) {
	edits, known := s.compared[[2]Tree{before, after}]
	if known || before == after {
		return edits, nil
	}
	if !before.valid() || !after.valid() {
		return nil, fmt.Errorf("%q and %q are not both names of snapshots", before, after)
	}
	records, err := s.reader(ctx).List(nil, diffTree(before, after, "-z", "--raw")...)
	if err != nil {
		return nil, s.explain(ctx, err, before, after)
	}
	for ; len(records) >= 2; records = records[2:] {
		f := strings.Fields(strings.TrimPrefix(records[0], ":"))
		if len(f) < 4 {
			return nil, fmt.Errorf("git diff-tree printed %q", records[0])
		}
		edits = append(edits, edit{path: records[1], before: version{f[0], f[2]}, after: version{f[1], f[3]}})
	}
	s.compared[[2]Tree{before, after}] = edits
	return edits, nil
}

func diffTree(before, after Tree, options ...string) []string {
	args := append([]string{"diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"}, options...)
	return append(args, string(before), string(after), "--")
}

// step is a Span, read.
type step struct {
	edits         []edit
	before, after layout
}

func (s *Store) read(ctx context.Context, span Span) (st step, err error) {
	st.edits, err = s.compare(ctx, span.Before.Tree, span.After.Tree)
	if err == nil {
		st.before, err = s.layoutOf(span.Before)
	}
	if err == nil {
		st.after, err = s.layoutOf(span.After)
	}
	return st, err
}

// uncovers reports whether the file was there all along, and only ceased to be left out.
func (st step) uncovers(e edit) bool { return e.before == absent && st.before.hides(e.path) }

// covers reports whether the file is still there, and only began to be left out.
func (st step) covers(e edit) bool { return e.after == absent && st.after.hides(e.path) }

// hiddenEdit is the change that was made to a file in the step in which it began to be left out.
func (st step) hiddenEdit(e edit) (hidden edit, ok bool) {
	last, ok := st.after[spot{lastVersion, e.path}]
	return edit{e.path, e.before, version{e.before.mode, last.id}}, ok && st.covers(e) && last.id != e.before.id
}

// movesIn reports whether the file came from where nothing is recorded.
func (st step) movesIn(e edit) bool {
	at := spot{foreign, e.path}
	return st.after.has(foreign, e.path) && (e.before == absent || st.after[at] != st.before[at])
}
