package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/backlog/difference"
	"loopguard/internal/event/redact"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/checks"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// Role sorts a task's files into the order in which a person should read them.
type Role int

// A check comes first, since a pass means only as much as the checks do.
const (
	Check Role = iota
	Source
	Lockfile
)

// File is what a task has done to one file.
type File struct {
	Path           string
	Kind           tree.ChangeKind
	Role           Role
	Added, Removed int
	// Patch is the file's hunks, in git's format. Note says why there are none, and IsCut that the last are missing.
	Patch string
	Note  string
	IsCut bool
}

// IsCheck reports whether the file is a test, or decides what verify runs.
func (f File) IsCheck() bool { return f.Role == Check }

// IsLockfile reports whether a package manager writes the file.
func (f File) IsLockfile() bool { return f.Role == Lockfile }

// Size is how much some work has changed.
type Size struct{ Files, Added, Removed int }

func sizeOf(files []File) (size Size) {
	paths := map[string]bool{}
	for _, f := range files {
		paths[f.Path] = true
		size.Added, size.Removed = size.Added+f.Added, size.Removed+f.Removed
	}
	size.Files = len(paths)
	return size
}

func sizeOfChanges(changes []tree.Change) (size Size) {
	for _, c := range changes {
		size = Size{size.Files + 1, size.Added + c.Added, size.Removed + c.Removed}
	}
	return size
}

// noteWithheld remembers which of a run's files are copies of ignored ones. Git does not know that, and such a file is
// in a commit once a person has accepted it. Any later task's patch could then show it too.
func (g *gatherer) noteWithheld(own *journal.Run) {
	if own == nil {
		return
	}
	for _, c := range own.Changes {
		if c.Withheld && !c.Ignored {
			g.withheld[c.Path] = true
		}
	}
}

// files lists a task's changed files in the order for reading. The note says what could not be read.
func (g *gatherer) files(s source) (files []File, note string) {
	if s.own == nil && s.Commit == "" {
		return nil, ""
	}
	changes, patches, note := g.readWork(s)
	for _, c := range changes {
		f := File{Path: text.Line(redact.Secrets(c.Path)), Kind: c.Kind, Role: roleOf(c.Path, s.Checks)}
		switch patch := patches[c.Path]; {
		case c.Ignored:
			f.Note = "Git ignores this file, so its content is not shown."
		case c.Withheld || g.withheld[c.Path]:
			f.Note = "Its content came from where git does not look, so it is not shown."
		case patch == nil:
			f.Added, f.Removed, f.Note = c.Added, c.Removed, "Its content cannot be shown."
		default:
			f.Added, f.Removed = c.Added, c.Removed
			patch.fill(&f)
		}
		files = append(files, f)
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Role, b.Role) })
	return files, g.line(note)
}

// readWork finds a task's work. Once that has expired, the run's record still has the names of its files.
func (g *gatherer) readWork(s source) (changes []tree.Change, patches map[string]*filePatch, note string) {
	work, err := g.findWork(s)
	if err == nil {
		changes, err = work.Changes()
	}
	if err == nil && g.depth == WithPatches && len(changes) > 0 {
		patches, err = readPatches(work.Patch)
	}
	if err == nil {
		return changes, patches, work.Warning
	}
	if s.own != nil {
		changes = s.own.Changes
	}
	return changes, nil, "the diff cannot be read: " + err.Error()
}

func (g *gatherer) findWork(s source) (difference.Difference, error) {
	if g.run.Backlog == nil {
		return difference.InEffect(g.run)
	}
	return difference.OfTask(g.run, s.Task, s.own)
}

var lockfiles = []string{
	"*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lock.hcl", "go.sum",
	"go.work.sum", "npm-shrinkwrap.json", "Package.resolved", "pylock.toml",
}

// roleOf tells what a file is. changed, which may be nil, names the checks that only the verify command makes such, and
// may name a whole folder.
func roleOf(file string, changed *journal.ChangedChecks) Role {
	isLockfile := func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(file)) // The patterns are well formed.
		return matches
	}
	holdsFile := func(check string) bool { return file == check || strings.HasPrefix(file, check+"/") }
	switch {
	case slices.ContainsFunc(lockfiles, isLockfile):
		return Lockfile
	case checks.IsTest(file), changed != nil && slices.ContainsFunc(changed.Files, holdsFile):
		return Check
	}
	return Source
}
