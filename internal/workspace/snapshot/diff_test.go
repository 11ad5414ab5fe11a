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
	got, err := w.Changes(t.Context(), spans)
	w.must(err)
	if want := []Change{{Path: ":c", Kind: "added"}, {Path: "a", Kind: "changed", Added: 2, Removed: 1}, {Path: "b", Kind: "removed", Removed: 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var patch strings.Builder
	w.must(w.Diff(t.Context(), &patch, spans))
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
	w.must(w.Diff(t.Context(), &patch, []Span{span}))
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
	if err := w.Diff(t.Context(), out, []Span{span}); !errors.Is(err, io.ErrShortBuffer) {
		t.Errorf("got %v", err)
	}
}

func TestNoSpansAndMissingSnapshots(t *testing.T) {
	w := newSpace(t, "")
	span := w.step("echo 1 >a")
	w.sh("rm -rf .mam")
	w.Store = openIn(w.root)
	for _, tt := range []struct {
		spans []Span
		want  error
	}{{nil, nil}, {[]Span{{span.After, span.After}}, nil}, {[]Span{span}, ErrMissing}} {
		changes, changesErr := w.Changes(t.Context(), tt.spans)
		undone, undoErr := w.Undo(w.t.Context(), tt.spans, keepNothing)
		for _, err := range []error{changesErr, undoErr, w.Diff(t.Context(), io.Discard, tt.spans)} {
			if !errors.Is(err, tt.want) || len(changes)+len(undone.Files) > 0 {
				t.Errorf("%v: got %v, %v, %v", tt.spans, changes, undone, err)
			}
		}
	}
}
