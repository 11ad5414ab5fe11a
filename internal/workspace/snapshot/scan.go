package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/runs"
)

// scan sorts paths into what the index must gain and lose, and brings the layout up to date.
type scan struct {
	*Store
	git      git.Git
	disk     disk
	previous progress
	before   layout
	hasIndex bool
	repos    map[string]string // the nested repository of each folder that was asked about

	nested     map[string]tracked // by repository
	leftOutIDs map[string]bool    // of before

	record   []string // files and symlinks to read
	bytes    int64    // in those
	gone     []string // entries with nothing at their path
	drop     []string // entries to take out whatever is at their path
	large    []string
	standIns []string // for those
	older    []string // new paths of files that are older than the last Take
	layout   layout
}

func (s *Store) newScan(g git.Git, usual fs.FileMode) *scan {
	c := &scan{Store: s, git: g, disk: newDisk(s.root), previous: s.loadProgress()}
	c.repos, c.nested = map[string]string{}, map[string]tracked{}
	var err error
	c.before, err = s.layoutOf(State{Layout: c.previous.layout})
	if err != nil || !c.before.isKnown() { // without it the folders are not known, so all is looked at again
		c.before, s.last = layout{}, taken{}
		_ = store.Remove(s.own("index")) // git will say what is wrong with it
	}
	c.hasIndex = workspace.Exists(s.own("index"))
	if !c.hasIndex { // then every file is new to it, and its age says nothing
		c.previous.began = time.Unix(0, 0)
	}
	c.layout = layout{{usualMode, ""}: {mode: usual}}
	for at, f := range c.before {
		if at.kind == oddMode || at.kind == foreign {
			c.layout[at] = f
		}
	}
	return c
}

// run returns the stamp of the ignore rules that it used.
func (c *scan) run() (rules string, err error) {
	found, err := c.survey()
	if err != nil {
		return "", err
	}
	rules = found.rulesStamp(c.disk)
	// Matching every entry against the rules is slow, so it waits for them to change.
	if c.hasIndex && (rules != c.last.rules || slices.ContainsFunc(found.stale, isIgnoreFile)) {
		c.drop, err = c.newlyIgnored()
		if err != nil {
			return "", err
		}
		found.unknown = append(found.unknown, c.drop...)
		found.stale = slices.DeleteFunc(found.stale, func(name string) bool {
			_, dropped := slices.BinarySearch(c.drop, name)
			if dropped {
				c.noteLastVersion(name)
			}
			return dropped
		})
	}
	c.noteOverlookedModes()
	folders := c.sortStale(found.stale)
	if err := c.sortUnknown(append(found.unknown, folders...)); err != nil {
		return "", err
	}
	c.noteKnownFolders()
	if workspace.Exists(c.disk.place(".git")) {
		c.note(unrecorded, ".git", 0)
	}
	return rules, c.findForeign()
}

// survey is how the workspace differs from the private index.
type survey struct {
	stale   []string // in the index, and perhaps changed or gone
	unknown []string // not in the index; a wholly unknown folder is one path
	rules   string   // a digest of the user's excludes and tracked files
}

// survey runs the two halves of "git status" side by side. It applies no ignore
// rules, so that one walk finds both the new files and those that are left out.
func (c *scan) survey() (survey, error) {
	var (
		found survey
		errs  [3]error
		wg    sync.WaitGroup
	)
	if c.hasIndex {
		wg.Go(func() { found.stale, errs[0] = c.git.List(nil, "diff-files", "-z", "--name-only") })
	}
	wg.Go(func() { found.unknown, errs[1] = c.git.List(nil, "ls-files", "-z", "--others", "--directory") })
	found.rules, errs[2] = c.askUser(c.git.Ctx)
	wg.Wait()
	for i, name := range found.unknown {
		found.unknown[i] = strings.TrimSuffix(name, "/")
	}
	found.unknown = slices.DeleteFunc(found.unknown, func(name string) bool { return name == runs.InTreeDir })
	return found, errors.Join(errs[:]...)
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// rulesStamp changes when something outside the index changes what is ignored.
// That includes a .gitignore that ignores itself.
func (v survey) rulesStamp(d disk) string {
	parts := []string{v.rules}
	for _, name := range v.unknown {
		if isIgnoreFile(name) {
			parts = append(parts, name, readExcludes(d.place(name)))
		}
	}
	return store.Digest(parts...)
}

// sortStale handles entries of the index. It returns those that are now folders.
func (c *scan) sortStale(names []string) (folders []string) {
	for _, name := range names {
		info, err := c.disk.lstat(name)
		switch {
		case err == nil && info.IsDir():
			folders = append(folders, name)
			c.drop = append(c.drop, name)
		case err == nil && c.keep(name, info, false):
			continue
		case errors.Is(err, errBehindFile) || !store.Missing(err):
			c.drop = append(c.drop, name)
		default:
			c.gone = append(c.gone, name)
		}
		c.forget(name)
	}
	return folders
}

func (c *scan) forget(name string) {
	delete(c.layout, spot{oddMode, name})
	delete(c.layout, spot{foreign, name})
}

// sortUnknown walks new paths one level at a time. Git's own walk would stop at a nested repository.
func (c *scan) sortUnknown(names []string) error {
	for len(names) > 0 {
		ignored, err := c.ignored(names)
		if err != nil {
			return err
		}
		var below []string
		for _, name := range names {
			below = append(below, c.visit(name, ignored[name])...)
		}
		names = below
	}
	return nil
}

// visit handles one new path, and returns the paths in it that are still to visit.
func (c *scan) visit(name string, ignored bool) []string {
	info, err := c.disk.lstat(name)
	switch {
	case store.Missing(err):
	case err != nil || ignored:
		c.forget(name)
		c.noteLeftOut(name, info)
	case info.IsDir():
		return c.children(name, info)
	default:
		c.keep(name, info, true)
	}
	return nil
}

func (c *scan) children(dir string, info fs.FileInfo) []string {
	entries, err := os.ReadDir(c.disk.place(dir))
	if err != nil && !store.Missing(err) {
		c.note(leftOut, dir, 0)
		return nil
	}
	c.noteFolder(dir, info)
	var names []string
	for _, entry := range entries {
		if entry.Name() != ".git" {
			names = append(names, dir+"/"+entry.Name())
		}
	}
	return names
}

// keep records a file if git will be able to read it, and reports whether it did.
func (c *scan) keep(name string, info fs.FileInfo, isNew bool) bool {
	if !isLink(info) {
		f, _, err := store.Open(c.disk.place(name))
		if err != nil {
			c.note(leftOut, name, 0)
			return false
		}
		_ = f.Close() // nothing was written
	}
	c.noteMode(name, info)
	c.noteAge(name, isNew)
	if info.Size() > MaxCopied {
		c.large = append(c.large, name)
		c.standIns = append(c.standIns, standIn(info).entry(name))
		c.note(unrecorded, name, 0)
		return true
	}
	c.record, c.bytes = append(c.record, name), c.bytes+info.Size()
	return true
}
