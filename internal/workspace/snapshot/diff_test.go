//go:build unix

package snapshot

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestChangesLeaveOutEditsBetweenSpans(t *testing.T) {
	w := newSpace(t, "seq 3 >a; seq 2 >b; echo 1 >mine")
	first := w.step("seq 2 5 >a; touch brief")
	w.sh("echo 2 >mine")
	spans := []Span{first, w.step(`rm b brief; printf '\0' >:c`)}
	got, err := w.Changes(spans)
	w.must(err)
	if want := []Change{{":c", "added", 0, 0}, {"a", "changed", 2, 1}, {"b", "removed", 0, 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var patch strings.Builder
	w.must(w.Diff(&patch, spans))
	if text := patch.String(); strings.Contains(text, "mine") || strings.Count(text, "diff --git") != 3 {
		t.Errorf("got\n%s", text)
	}
}

func TestDiffApplies(t *testing.T) {
	w := newSpace(t, `git init -q; git config --global diff.noprefix true; git config --global color.ui always
		echo '* -diff' >.gitattributes; printf '1\r\n' >'a b'; echo 1 | tee c d e`)
	span := w.step(`printf '2\r\n3' >'a b'; rm c e; ln -s d e; chmod +x d; echo 1 >"$(printf 'x\ny')"`)
	want := w.files()
	var patch strings.Builder
	w.must(w.Diff(&patch, []Span{span}))
	w.must(os.WriteFile(filepath.Join(os.Getenv("HOME"), "patch"), []byte(patch.String()), 0o600))
	w.undo(span)
	w.sh("git apply ~/patch")
	w.wantFiles(want)
}

func TestDiffStopsWithItsWriter(t *testing.T) {
	w := newSpace(t, "")
	span := w.step("seq 200000 >a")
	r, out := io.Pipe()
	r.CloseWithError(io.ErrShortBuffer)
	if err := w.Diff(out, []Span{span}); !errors.Is(err, io.ErrShortBuffer) {
		t.Errorf("got %v", err)
	}
}

func TestNoSpansAndMissingSnapshots(t *testing.T) {
	w := newSpace(t, "")
	span := w.step("echo 1 >a")
	w.sh("rm -rf .mam")
	for _, tt := range []struct {
		spans []Span
		want  error
	}{{nil, nil}, {[]Span{{span.After, span.After}}, nil}, {[]Span{span}, ErrMissing}} {
		changes, changesErr := w.Changes(tt.spans)
		undone, undoErr := w.Undo(tt.spans)
		for _, err := range []error{changesErr, undoErr, w.Diff(io.Discard, tt.spans)} {
			if !errors.Is(err, tt.want) || len(changes)+len(undone) > 0 {
				t.Errorf("%v: got %v, %v, %v", tt.spans, changes, undone, err)
			}
		}
	}
}
