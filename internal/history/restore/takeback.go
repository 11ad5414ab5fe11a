package restore

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/workspace"
)

// Work is some spans of one workspace that are to be taken back.
type Work struct {
	Root  string
	Spans []tree.Span // oldest first
	Only  Selection
	// Force takes a file back even if it has been edited since. Conflicts still names it.
	Force bool
	// Others are the folders in which other work went on meanwhile. What has changed there stays.
	Others []string
}

// TakeBack plans to put back what the work changed or removed, and to remove what it added. What changed between its
// spans, or has changed since in other files, stays.
func TakeBack(blobs blob.Store, work Work) (*Plan, error) {
	t := takingBack{Plan: &Plan{}, Work: work, disk: newDisk()}
	t.edits, t.journeys = map[string][]tree.Edit{}, map[string]journey{}
	for _, span := range slices.Backward(work.Spans) {
		edits, err := tree.Compare(blobs, span)
		if err != nil {
			return nil, err
		}
		t.takeIn(edits)
	}
	t.planMoves()
	t.gitDir = workspace.CommonGitDir(work.Root)
	for _, path := range slices.Sorted(maps.Keys(t.edits)) {
		t.planPath(path, t.edits[path])
	}
	t.spareOpenDatabases()
	t.Conflicts = append(t.Conflicts, t.checkWays(t.disk)...)
	slices.Sort(t.Conflicts)
	t.Conflicts = slices.Compact(t.Conflicts)
	return t.Plan, nil
}

type takingBack struct {
	*Plan
	Work
	disk   *disk
	gitDir string
	// edits has each path's edits, the last one first.
	edits map[string][]tree.Edit
	// journeys has the moves of what no checkpoint holds, by its identity.
	journeys map[string]journey
}

func (t *takingBack) place(name string) string {
	return filepath.Join(t.Root, filepath.FromSlash(name))
}

// takeIn sorts the edits of one span. Only what both checkpoints hold, and the work did not move in, is taken back.
func (t *takingBack) takeIn(edits []tree.Edit) {
	moved := t.findMoves(edits)
	for _, e := range edits {
		path := t.place(e.Path)
		if moved.arrivals[e.Path] {
			e.After = tree.Node{}
		}
		if moved.departures[e.Path] {
			e.Before = tree.Node{}
		}
		others := slices.IndexFunc(t.Others, func(folder string) bool { return workspace.Contains(folder, path) })
		switch {
		case !t.Only.selects(path, e.Before) || e.Before == e.After:
		case others >= 0:
			t.leaveToOthers(t.Others[others])
		case e.IsLeftOut():
			t.noteLeftOut(path, e)
		case e.MovesIn() && e.Before.Kind == tree.Absent:
			if e.After.Kind != tree.Folder && !moved.holds(e.Path) && workspace.Exists(path) {
				t.Left = append(t.Left, Note{path, "was moved here from a place of which there is no record"})
			}
		default:
			t.edits[path] = append(t.edits[path], e)
		}
	}
}

func (t *takingBack) leaveToOthers(folder string) {
	note := Note{folder, "is a workspace in which another agent was at work"}
	if !slices.Contains(t.Left, note) {
		t.Left = append(t.Left, note)
	}
}

// noteLeftOut names an edit that cannot be taken back, unless it has only made or changed output.
func (t *takingBack) noteLeftOut(path string, e tree.Edit) {
	before, after := e.Before.Kind, e.After.Kind
	switch {
	case before == tree.Output && !workspace.Exists(path):
		t.OutputGone = append(t.OutputGone, path)
	case before == tree.Output || after == tree.Output && before == tree.Absent:
	case before == tree.LargeFile:
		t.Lost = append(t.Lost, Note{path, "was too large to be copied"})
	case before == tree.Repository && after != tree.Repository:
		t.Lost = append(t.Lost, Note{path, "is a repository, which no checkpoint holds"})
	case before == tree.Bulk && after != tree.Bulk && (after == tree.Absent || e.After.Ignored):
		t.Lost = append(t.Lost, Note{path, "had too many ignored files to be copied"})
	case before == tree.Uncopied && (after == tree.Absent || after == before && e.After.Content != e.Before.Content):
		t.Lost = append(t.Lost, Note{path, "was ignored by git, and the release that made the run did not copy it"})
	case !workspace.Exists(path) || before.IsLeftOut():
	case after == tree.Repository:
		t.Left = append(t.Left, Note{path, "is a repository, which no checkpoint holds"})
	case before.HasContent() && after != tree.Output:
		const why = "is too large, or unreadable, so what is there could not be saved first"
		t.Spared = append(t.Spared, Note{path, why})
	default:
		t.Left = append(t.Left, Note{path, "could not be recorded"})
	}
}

func (t *takingBack) planPath(path string, edits []tree.Edit) {
	now, err := t.disk.look(path)
	if now.Kind != tree.Absent && !t.disk.isSpeltSo(t.Root, path) {
		now = tree.Node{}
	}
	if err == nil {
		err = readContent(path, &now)
	}
	edits = t.withoutEmptyFolder(path, edits)
	first, last := edits[len(edits)-1].Before, edits[0].After
	want, fits := follow(now, edits)
	isIgnored := last.Ignored || first.Ignored && last.Kind == tree.Absent
	switch {
	case fits && err == nil:
	case !first.Kind.HasContent() && !last.Kind.HasContent(): // What has become of a mere folder is no one's edit.
		return
	case isIgnored:
		t.Spared = append(t.Spared, Note{path, "is ignored by git, and has changed again since"})
		return
	default:
		t.Conflicts = append(t.Conflicts, path)
		if want = first; !t.Force {
			return
		}
	}
	if now.Kind == want.Kind && now.Kind == last.Kind {
		want.Mode = modeBefore(now.Mode, edits)
	}
	now.Ignored = isIgnored
	if !now.SameContent(want) || now.Mode != want.Mode {
		wish := Wish{Path: path, Want: want, GitDir: t.gitDir}
		t.Steps = append(t.Steps, Step{Wish: wish, Now: now, Err: err})
	}
}

// withoutEmptyFolder drops the removal of an empty folder in whose place someone has then put a file, which later work
// has edited. The file is worth more than the folder, so the path goes back only as far as that file.
func (t *takingBack) withoutEmptyFolder(path string, edits []tree.Edit) []tree.Edit {
	removal := len(edits) - 1
	removesFolder := edits[removal].Before.Kind == tree.Folder && edits[removal].After.Kind == tree.Absent
	isReplaced := removesFolder && removal > 0 && edits[removal-1].Before.Kind.HasContent()
	if !isReplaced {
		return edits
	}
	for other := range t.edits {
		if other != path && workspace.Contains(path, other) {
			return edits
		}
	}
	return edits[:removal]
}

// modeBefore takes back the permissions that some edits have changed, the last edit first. Those that someone else
// has set, between the edits or since, stay.
func modeBefore(mode fs.FileMode, edits []tree.Edit) fs.FileMode {
	for _, e := range edits {
		if e.Before.Kind != e.After.Kind {
			mode = e.Before.Mode
			continue
		}
		changed := e.Before.Mode ^ e.After.Mode
		mode = mode&^changed | e.Before.Mode&changed
	}
	return mode
}

// follow takes a file back through its edits, the last one first. Edits that have been taken back already are passed
// over. From the first one that fits, all must fit, or someone else has edited the file between them.
func follow(now tree.Node, edits []tree.Edit) (was tree.Node, fits bool) {
	first, last := edits[len(edits)-1].Before, edits[0].After
	// A file and a folder cannot swap in one step, so a restore that was killed may have left neither.
	isSwap := last.Kind != tree.Absent && (first.Kind == tree.Folder) != (last.Kind == tree.Folder)
	if now.SameContent(first) || isSwap && now.Kind == tree.Absent {
		return first, true
	}
	for _, e := range edits {
		switch {
		case now.SameContent(e.After) || now.SameContent(e.Before):
			now, fits = e.Before, true
		case fits:
			return now, false
		}
	}
	return now, fits
}
