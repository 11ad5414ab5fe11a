package snapshot

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// Undo takes the spans back, last first, and returns the files that it put back.
// With a ConflictError it has changed nothing. Only the holder of the loop's lock may call it.
func (s *Store) Undo(spans []Span) ([]string, error) {
	history, err := s.history(spans)
	if err != nil || len(history) == 0 {
		return nil, err
	}
	plan, err := s.plan(history)
	if err != nil || len(plan) == 0 {
		return nil, err
	}
	return s.restore(plan)
}

// history lists the edits of each file, last first.
func (s *Store) history(spans []Span) (map[string][]edit, error) {
	history := map[string][]edit{}
	for _, span := range slices.Backward(spans) {
		edits, _, err := s.compare(span)
		if err != nil {
			return nil, err
		}
		if len(edits) == 0 {
			continue
		}
		leftOut, err := readNote(s.leftOutNote(span.Before))
		if err != nil {
			return nil, err
		}
		for _, e := range edits {
			if e.before == absent && leftOut.covers(e.path) {
				// The span only uncovered the file, so nothing earlier is known to put back.
				continue
			}
			history[e.path] = append(history[e.path], e)
		}
	}
	return history, nil
}

// plan returns the edits that lead from the files as they are to the files as they were.
func (s *Store) plan(history map[string][]edit) ([]edit, error) {
	d := newDisk(s.root)
	fileMode, _ := s.reader().Text("config", "--bool", "core.fileMode")
	var plan []edit
	var conflicts []string
	removed := pathSet{}
	for _, path := range slices.Sorted(maps.Keys(history)) {
		now, err := d.version(path, fileMode != "false")
		was, ok := rewind(now, history[path])
		switch {
		case err != nil || !ok:
			conflicts = append(conflicts, path)
		case was != now:
			plan = append(plan, edit{path: path, before: now, after: was})
			removed[path] = was == absent
		}
	}
	for _, e := range plan {
		if e.before == absent {
			conflicts = append(conflicts, d.obstacles(e.path, removed)...)
		}
	}
	if len(conflicts) > 0 {
		slices.Sort(conflicts)
		return nil, &ConflictError{Paths: slices.Compact(conflicts)}
	}
	return plan, nil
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

// obstacles lists what would still be in the way of a new file at path once the removed files are gone.
func (d disk) obstacles(path string, removed pathSet) []string {
	for dir := range parents(path) {
		info, err := d.lstat(dir)
		switch {
		case store.Missing(err) || removed[dir]:
			return nil
		case err != nil || !info.IsDir():
			return []string{dir}
		}
	}
	var found []string
	// Errors are collected as obstacles.
	_ = filepath.WalkDir(d.place(path), func(place string, entry fs.DirEntry, err error) error {
		name := path + filepath.ToSlash(strings.TrimPrefix(place, d.place(path)))
		if !store.Missing(err) && (err != nil || !entry.IsDir() && !removed[name]) {
			found = append(found, name)
		}
		return nil
	})
	return found
}
