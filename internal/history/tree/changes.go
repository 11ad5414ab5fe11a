package tree

import (
	"slices"
	"strings"

	"loopguard/internal/history/blob"
)

// Change is what some work has done to one file, all told.
type Change struct {
	Path    string     `json:"path"` // from the top, with slashes
	Kind    ChangeKind `json:"kind"`
	Added   int        `json:"lines_added"`
	Removed int        `json:"lines_removed"`
	// TooLarge means that the file is named in a checkpoint, but was not copied.
	TooLarge bool `json:"too_large,omitempty"`
	// Ignored means that git ignores the file: afterwards or, if it was removed, before.
	Ignored bool `json:"ignored,omitempty"`
	// Withheld means that its content is never shown, since it is or was ignored, is a copy of an ignored file, or was
	// moved in from a place of which there is no record.
	Withheld bool `json:"withheld,omitempty"`

	Before Node `json:"-"`
	After  Node `json:"-"`
}

// ChangeKind says whether the file was there before, and afterwards.
type ChangeKind string

// The texts of the kinds are printed, and are in the JSON.
const (
	Added   ChangeKind = "added"
	Changed ChangeKind = "changed"
	Removed ChangeKind = "removed"
)

// IsShown reports whether a diff or a prompt may have the file's content.
func (c Change) IsShown() bool { return !c.Withheld && !c.TooLarge }

// IsOfModeAlone reports whether a file has other permissions, but the same content.
func (c Change) IsOfModeAlone() bool {
	return c.Kind == Changed && c.Before.Kind == File && c.Before.SameContent(c.After) && c.Before.Mode != c.After.Mode
}

// Paths lists the paths of some changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// Changes lists the files that some spans have changed, from the first one's Before to the last one's After, in the
// order of their paths. A file that changed only between the spans is left out. Lines are not counted.
func Changes(blobs blob.Store, spans []Span) ([]Change, error) {
	if len(spans) == 0 {
		return nil, nil
	}
	whole := Span{spans[0].Before, spans[len(spans)-1].After}
	touched := map[string]bool{}
	secrets := newSecrets(blobs, whole.Before)
	var edits []Edit
	var err error
	for _, span := range spans {
		if edits, err = Compare(blobs, span); err != nil {
			return nil, err
		}
		for _, e := range edits {
			// That a file has come into a checkpoint's view says nothing about who made it.
			touched[e.Path] = touched[e.Path] || !e.Before.isUnknown()
		}
		if err := secrets.follow(edits); err != nil {
			return nil, err
		}
	}
	if len(spans) > 1 {
		edits, err = Compare(blobs, whole)
	}
	var changes []Change
	for _, e := range edits {
		if c, ok := changeOf(e); ok && touched[e.Path] {
			c.Withheld = c.Withheld || secrets.paths[e.Path]
			changes = append(changes, c)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// changeOf reports false for an edit that changes no file's bytes, nor its right to be executed.
func changeOf(e Edit) (Change, bool) {
	if e.Before.isUnknown() || e.After.isUnknown() {
		return Change{}, false
	}
	c := Change{Path: e.Path, Kind: Changed}
	if e.Before.isFileToGit() {
		c.Before = e.Before
	}
	if e.After.isFileToGit() {
		c.After = e.After
	}
	c.Ignored = c.After.Ignored
	switch {
	case c.Before.SameContent(c.After) && c.Before.IsExecutable() == c.After.IsExecutable():
		return Change{}, false
	case c.Before.Kind == Absent:
		c.Kind = Added
	case c.After.Kind == Absent:
		c.Kind, c.Ignored = Removed, c.Before.Ignored
	}
	c.TooLarge = e.IsLeftOut()
	c.Withheld = c.Before.Ignored || c.After.Ignored
	return c, true
}
