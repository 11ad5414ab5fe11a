package snapshot

import (
	"fmt"
	"strings"
)

// Git's names for the kinds of file.
const (
	modeNone  = "000000"
	modePlain = "100644"
	modeExec  = "100755"
	modeLink  = "120000"
)

const noID = "0000000000000000000000000000000000000000"

// version is the kind and content of a file.
type version struct{ mode, id string }

var absent = version{modeNone, noID}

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

// compare returns the edits of a span, and after them the records that the options ask for.
func (s *Store) compare(span Span, options ...string) (edits []edit, rest []string, err error) {
	if span.Before == span.After {
		return nil, nil, nil
	}
	if err := span.check(); err != nil {
		return nil, nil, err
	}
	rest, err = s.reader().List(nil, diffTree(span, append(options, "-z", "--raw")...)...)
	if err != nil {
		return nil, nil, s.explain(err, span.Before, span.After)
	}
	for ; len(rest) >= 2 && strings.HasPrefix(rest[0], ":"); rest = rest[2:] {
		f := strings.Fields(rest[0][1:])
		if len(f) < 4 {
			return nil, nil, fmt.Errorf("git diff-tree printed %q", rest[0])
		}
		edits = append(edits, edit{path: rest[1], before: version{f[0], f[2]}, after: version{f[1], f[3]}})
	}
	return edits, rest, nil
}

func diffTree(span Span, options ...string) []string {
	args := append([]string{"diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"}, options...)
	return append(args, string(span.Before), string(span.After), "--")
}
