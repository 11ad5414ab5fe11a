// Package save copies what a call is about to destroy, and says what it could not copy.
package save

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

// Call is a call that may go on to run, with what it would destroy.
type Call struct {
	Root  string // the user's workspace
	Label string
	// ID is the host's name for the call. With it, a call that two hooks see makes one save.
	ID     string
	Plan   stake.Plan
	Survey *stake.Survey
}

// Save is a save whose contents are stored, and which is not listed yet. The caller must Close it.
type Save struct {
	// Unsaved is what the call would destroy, and neither git nor the history could give back.
	Unsaved Unsaved
	// Err is anything that has gone wrong, even if nothing is lost by it.
	Err error

	Call
	ctx     context.Context
	history timeline.Store
	writing *timeline.Writing // nil if the history cannot be written
	entry   timeline.Entry
	copied  []stake.File
	commit  func(keep bool) error
}

// Prepare copies what it can before ctx ends. openErr is why there is no history, if there is none.
func Prepare(ctx context.Context, history timeline.Store, openErr error, c Call) *Save {
	s := &Save{Call: c, ctx: ctx, history: history, entry: timeline.NewEntry(timeline.Save, c.Root, c.Label)}
	if s.Err = openErr; openErr == nil {
		s.writing, s.Err = history.Begin()
	}
	// What git lacks comes first, in case time or space runs out.
	s.copyFiles(c.Plan)
	for _, dir := range outermost(c.Plan.Areas) {
		s.takeCheckpoint(dir)
	}
	s.keepCommits()
	s.stage()
	s.Err = errors.Join(s.Err, c.Plan.Problem)
	return s
}

// Close lists the save if the call may run, and otherwise drops it.
func (s *Save) Close(mayRun bool) (err error) {
	if s.commit != nil {
		err = s.commit(mayRun)
	}
	if s.writing != nil {
		s.writing.Close()
	}
	s.commit, s.writing = nil, nil
	return err
}

func (s *Save) copyFiles(plan stake.Plan) {
	s.Unsaved.noteLimits(plan)
	s.entry.Partial = s.entry.Partial || len(plan.TooLarge) > 0 || plan.IsCutShort
	var failed []stake.File
	var cause error
	for _, f := range plan.Files {
		switch err := s.copyFile(&f); {
		case err == nil:
			s.copied = append(s.copied, f)
		case isGone(err, f.Path):
		default:
			failed, cause = append(failed, f), cmp.Or(cause, err)
		}
	}
	s.fail(failed, cause)
}

func (s *Save) copyFile(f *stake.File) error {
	switch {
	case !f.NeedsCopy():
		return nil
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	case s.writing == nil:
		return s.Err
	}
	return tree.Copy(s.ctx, s.writing.Writer, f.Path, &f.Node)
}

// isGone reports whether a file could not be copied because some other program is removing or rewriting it.
func isGone(err error, path string) bool {
	return !workspace.Exists(path) || errors.Is(err, store.ErrNotRegular) || errors.Is(err, blob.ErrChanging)
}

// fail notes some files that could not be copied. Those that git holds are no loss.
func (s *Save) fail(files []stake.File, cause error) {
	if len(files) == 0 {
		return
	}
	s.Err = cmp.Or(s.Err, cause)
	s.Survey.LeaveToGit(files)
	for _, f := range files {
		if f.NeedsCopy() {
			s.entry.Partial = true
			s.Unsaved.note(f, cause)
		} else {
			s.copied = append(s.copied, f)
		}
	}
}

// outermost lists the folders of some areas, without those that lie in another.
func outermost(areas []stake.Area) (dirs []string) {
	for _, a := range areas {
		holdsIt := func(other stake.Area) bool {
			return other.Dir != a.Dir && workspace.Contains(other.Dir, a.Dir) && !turn.IsTooBroad(other.Dir)
		}
		if !slices.ContainsFunc(areas, holdsIt) && !slices.Contains(dirs, a.Dir) {
			dirs = append(dirs, a.Dir)
		}
	}
	return dirs
}

// takeCheckpoint records a folder in which the call destroys files that it cannot name. What the call's own glob or
// folder reaches beyond the checkpoint is then copied, or is unsaved.
func (s *Save) takeCheckpoint(dir string) {
	isElsewhere := func(a stake.Area) bool { return !workspace.Contains(dir, a.Dir) }
	areas := slices.DeleteFunc(slices.Clone(s.Plan.Areas), isElsewhere)
	lacking := []string{dir}
	if scanned, ok := s.scan(dir); ok {
		span := timeline.Span{Folder: s.entry.Name(dir), Began: s.entry.Time}
		span.Before = scanned.Checkpoint
		span.IfMissing = !slices.ContainsFunc(areas, func(a stake.Area) bool { return !a.OnlyRemoves })
		s.entry.Spans, lacking = append(s.entry.Spans, span), nil
		for _, left := range scanned.LeftOut {
			lacking = append(lacking, filepath.Join(dir, filepath.FromSlash(left.Path)))
		}
	}
	for _, a := range areas {
		if a.IsAimed {
			s.copyFiles(s.Survey.Reach(a, within(a.Dir, lacking), s.history.Settings.MaxSize))
		}
	}
}

// within returns the parts of some paths that lie in a folder.
func within(dir string, paths []string) (parts []string) {
	for _, path := range paths {
		if workspace.Contains(dir, path) {
			parts = append(parts, path)
		} else if workspace.Contains(path, dir) {
			parts = append(parts, dir)
		}
	}
	return parts
}

func (s *Save) scan(dir string) (tree.Scanned, bool) {
	// Some of the save's time is kept for the files that the call aims at.
	const limit = 3 * time.Second
	if s.writing == nil || turn.IsTooBroad(dir) {
		return tree.Scanned{}, false
	}
	ctx, cancel := context.WithTimeout(s.ctx, limit)
	defer cancel()
	top, inRepository := workspace.GitRoot(dir)
	if !inRepository || turn.IsTooBroad(top) {
		top = dir
	}
	scanner := s.history.Scanner(top, dir)
	scanner.Limit = turn.Limit(s.history)
	scanned, err := scanner.Take(ctx, s.writing.Writer)
	if err != nil {
		s.Err, s.entry.Partial = cmp.Or(s.Err, err), true
	}
	return scanned, err == nil
}

// stage writes the entry. Contents that no entry names cannot be found again, so if that fails, nothing is saved.
func (s *Save) stage() {
	slices.SortFunc(s.copied, func(a, b stake.File) int { return strings.Compare(a.Path, b.Path) })
	s.copied = slices.CompactFunc(s.copied, func(a, b stake.File) bool { return a.Path == b.Path })
	for _, f := range s.copied {
		file := timeline.File{Path: s.entry.Name(f.Path), Node: f.Node}
		if f.GitDir != "" {
			file.GitDir = s.entry.Name(f.GitDir)
		}
		s.entry.Files = append(s.entry.Files, file)
	}
	if s.writing == nil || len(s.entry.Contents())+len(s.entry.Spans)+len(s.entry.Commits) == 0 {
		return
	}
	s.entry.ID = s.newID()
	var err error
	if s.commit, err = s.writing.Stage(s.entry); err == nil {
		return
	}
	s.Err = cmp.Or(s.Err, err)
	lost := s.copied
	for _, a := range s.Plan.Areas {
		if a.IsAimed {
			lost = append(lost, s.Survey.Reach(a, []string{a.Dir}, s.history.Settings.MaxSize).Files...)
		}
	}
	s.fail(lost, err)
}

// newID is the same for the same save.
func (s *Save) newID() string {
	parts := []string{s.ID, s.Label, s.Root}
	for _, f := range s.entry.Files {
		parts = append(parts, string(f.Path), f.Mode.String(), f.Content.String())
	}
	for _, span := range s.entry.Spans {
		parts = append(parts, string(span.Folder), span.Before.Root.String())
	}
	for _, c := range s.entry.Commits {
		parts = append(parts, c.ID)
	}
	return timeline.NewID(parts...)
}
