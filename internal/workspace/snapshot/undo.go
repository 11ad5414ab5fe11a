package snapshot

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// Undone is what an undo did, and could not do. Paths are from the workspace root.
type Undone struct {
	Files []string // put back or removed
	// Left is what the spans moved in and undo could not move back: it never removes what they did not make.
	Left []string
	// Lost is what they changed or removed, and no snapshot holds, since it was ignored or too large.
	Lost []string
}

// Undo takes the spans back, last first. It first hands keep the absolute paths of what it will remove or replace.
// With a ConflictError, or keep's, it has changed nothing. Only the holder of the loop's lock may call it.
func (s *Store) Undo(ctx context.Context, spans []Span, keep func(paths []string) error) (Undone, error) {
	h, err := s.history(ctx, spans)
	if err != nil {
		return Undone{}, err
	}
	plan, tooLarge, err := s.plan(ctx, h)
	if err == nil {
		err = s.checkStored(ctx, plan)
	}
	if err != nil {
		return Undone{}, err
	}
	d := newDisk(s.root)
	var doomed []string
	for _, e := range plan {
		if e.before != absent {
			doomed = append(doomed, d.place(e.path))
		}
	}
	if err := keep(doomed); err != nil {
		return Undone{}, err
	}
	u := undoing{Store: s, history: h}
	err = u.carryOut(ctx, plan)
	isBack := func(path string) bool { return slices.Contains(u.done.Files, path) }
	isThere := func(path string) bool { return workspace.Exists(d.place(path)) }
	changed := slices.DeleteFunc(slices.Concat(tooLarge, h.rewritten), isBack)
	u.done.Lost = sorted(append(slices.DeleteFunc(h.lost, isThere), changed...))
	u.done.Left = sorted(slices.DeleteFunc(h.strangers, func(path string) bool { return !isThere(path) }))
	u.done.Files = sorted(u.done.Files)
	return u.done, err
}

func sorted(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// plan returns the edits that lead from the files as they are to the files as they were, and the files for which
// there is no copy to do that with.
func (s *Store) plan(ctx context.Context, h *history) (plan []edit, tooLarge []string, err error) {
	d := newDisk(s.root)
	fileMode, _ := s.reader(ctx).Text("config", "--bool", "core.fileMode")
	var conflicts []string
	leaving := map[string]bool{}
	for _, m := range h.moves {
		leaving[m.from] = true
	}
	for _, path := range slices.Sorted(maps.Keys(h.edits)) {
		now, err := d.version(path, fileMode != "false")
		was, ok := rewind(now, h.edits[path])
		switch {
		case err != nil || !ok:
			conflicts = append(conflicts, path)
		case was == now:
		case was.mode == modeLarge:
			tooLarge = append(tooLarge, path)
		default:
			plan = append(plan, edit{path: path, before: now, after: was})
			leaving[path] = was == absent
		}
	}
	for _, e := range plan {
		if e.before == absent {
			conflicts = append(conflicts, d.obstacles(e.path, leaving)...)
		}
	}
	if len(conflicts) > 0 {
		return nil, nil, &ConflictError{Paths: sorted(conflicts)}
	}
	return plan, tooLarge, nil
}

// rewind takes a file back through its edits, last first. Edits that an earlier
// undo has taken back are passed over; from the first that fits, all must fit.
func rewind(now version, edits []edit) (was version, ok bool) {
	if now == edits[len(edits)-1].before {
		return now, true
	}
	for _, e := range edits {
		switch {
		case now == e.after || now == e.before:
			now, ok = e.before, true
		case ok:
			return now, false
		}
	}
	return now, ok
}

// version is what a snapshot would record at path. A folder is no file, so it counts as absent.
func (d disk) version(path string, hasExecBit bool) (version, error) {
	info, err := d.lstat(path)
	switch {
	case store.Missing(err) || err == nil && info.IsDir():
		return absent, nil
	case err != nil:
		return version{}, err
	case isLink(info):
		target, err := os.Readlink(d.place(path))
		if err != nil {
			return version{}, err
		}
		return versionOf(modeLink, strings.NewReader(filepath.ToSlash(target)), int64(len(target)))
	case info.Size() > MaxCopied:
		return standIn(info), nil
	}
	f, info, err := store.Open(d.place(path))
	if err != nil {
		return version{}, err
	}
	defer f.Close()
	if hasExecBit && info.Mode()&0o100 != 0 {
		return versionOf(modeExec, f, info.Size())
	}
	return versionOf(modePlain, f, info.Size())
}

func versionOf(mode string, content io.Reader, size int64) (version, error) {
	id, err := git.BlobID(content, size, noID)
	return version{mode, id}, err
}

// obstacles lists what would still be in the way of a new file at path once the leaving files are gone.
func (d disk) obstacles(path string, leaving map[string]bool) []string {
	for dir := range parents(path) {
		info, err := d.lstat(dir)
		switch {
		case store.Missing(err) || leaving[dir]:
			return nil
		case err != nil || !info.IsDir():
			return []string{dir}
		}
	}
	var found []string
	// Errors are collected as obstacles.
	_ = filepath.WalkDir(d.place(path), func(place string, entry fs.DirEntry, err error) error {
		name := path + filepath.ToSlash(strings.TrimPrefix(place, d.place(path)))
		if !store.Missing(err) && (err != nil || !entry.IsDir() && !leaving[name]) {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// checkStored finds a damaged store before any file is touched.
func (s *Store) checkStored(ctx context.Context, plan []edit) error {
	var out strings.Builder
	ids := blobIDs(writesIn(plan))
	if len(ids) == 0 {
		return nil
	}
	err := s.reader(ctx).Run(strings.NewReader(strings.Join(ids, "\n")), &out, "cat-file", "--batch-check", "--buffer")
	if err == nil && strings.Contains(out.String(), " missing\n") {
		return ErrMissing
	}
	return err
}
