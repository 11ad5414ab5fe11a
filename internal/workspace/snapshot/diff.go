package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Changes lists the net change, from the first span's Before to the last one's After, of the files that some
// span touched. A binary file counts no lines.
func (s *Store) Changes(spans []Span) ([]Change, error) {
	span, err := s.net(spans)
	if err != nil {
		return nil, err
	}
	edits, counts, err := s.compare(span, "--numstat")
	if err != nil {
		return nil, err
	}
	if len(counts) != len(edits) {
		return nil, fmt.Errorf("git diff-tree counted the lines of %d files out of %d", len(counts), len(edits))
	}
	var changes []Change
	for i, e := range edits {
		added, rest, _ := strings.Cut(counts[i], "\t")
		removed, _, _ := strings.Cut(rest, "\t")
		changes = append(changes, Change{e.path, e.kind(), lineCount(added), lineCount(removed)})
	}
	return changes, nil
}

func lineCount(text string) int {
	n, _ := strconv.Atoi(text) // "-" for a binary file
	return n
}

// Diff writes those same changes as a patch. If w fails, Diff stops and returns w's error as it is.
func (s *Store) Diff(w io.Writer, spans []Span) error {
	span, err := s.net(spans)
	if err != nil || span.Before == span.After {
		return err
	}
	g := s.reader()
	out := &stopper{w: w}
	g.Ctx, out.stop = context.WithCancel(g.Ctx)
	defer out.stop()
	err = g.Run(nil, out, diffTree(span, "--patch")...)
	if out.err != nil {
		return out.err
	}
	return s.explain(err, span.Before, span.After)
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

// net returns two trees that differ by just the net change of the spans.
func (s *Store) net(spans []Span) (Span, error) {
	if len(spans) == 0 {
		return Span{}, nil
	}
	gaps := false
	for i, span := range spans {
		if err := span.check(); err != nil {
			return Span{}, err
		}
		gaps = gaps || i > 0 && span.Before != spans[i-1].After
	}
	whole := Span{spans[0].Before, spans[len(spans)-1].After}
	edits, _, err := s.compare(whole)
	if err != nil || !gaps && !slices.ContainsFunc(edits, func(e edit) bool { return isIgnoreFile(e.path) }) {
		return whole, err
	}
	touched, err := s.touched(spans)
	if err != nil || !slices.ContainsFunc(edits, func(e edit) bool { return !touched[e.path] }) {
		return whole, err
	}
	return s.spanOf(slices.DeleteFunc(edits, func(e edit) bool { return !touched[e.path] }))
}

// touched leaves out the files that a span only began or ceased to ignore. They
// did not change, and one that was ignored may be a secret that no reviewer should see.
func (s *Store) touched(spans []Span) (pathSet, error) {
	set := pathSet{}
	for _, span := range spans {
		edits, _, err := s.compare(span)
		hiddenBefore, errBefore := readNote(s.leftOutNote(span.Before))
		hiddenAfter, errAfter := readNote(s.leftOutNote(span.After))
		if err := errors.Join(err, errBefore, errAfter); err != nil {
			return nil, err
		}
		for _, e := range edits {
			flipped := e.before == absent && hiddenBefore.covers(e.path) ||
				e.after == absent && hiddenAfter.covers(e.path)
			set[e.path] = set[e.path] || !flipped
		}
	}
	return set, nil
}

// spanOf makes two trees that hold only the edited files. Naming the files to
// diff-tree instead would overflow the command line.
func (s *Store) spanOf(edits []edit) (Span, error) {
	before, err := s.treeOf("", edits, func(e edit) version { return e.before })
	if err != nil {
		return Span{}, err
	}
	after, err := s.treeOf("", edits, func(e edit) version { return e.after })
	return Span{before, after}, err
}
