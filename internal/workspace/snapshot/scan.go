package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/marker"
)

// survey is how the workspace differs from the private index.
type survey struct {
	stale   []string // in the index, and perhaps changed or gone
	unknown []string // not in the index; a wholly unknown folder is one path
	rules   string   // a digest of the user's excludes and tracked files
}

// survey runs the two halves of "git status" side by side. It applies no ignore
// rules, so that one walk finds both the new files and those that are left out.
func (s *Store) survey(g git.Git) (survey, error) {
	var (
		found survey
		errs  [3]error
		wg    sync.WaitGroup
	)
	wg.Go(func() { found.stale, errs[0] = g.List(nil, "diff-files", "-z", "--name-only") })
	wg.Go(func() { found.unknown, errs[1] = g.List(nil, "ls-files", "-z", "--others", "--directory") })
	found.rules, errs[2] = s.askUser(g.Ctx)
	wg.Wait()
	for i, name := range found.unknown {
		found.unknown[i] = strings.TrimSuffix(name, "/")
	}
	found.unknown = slices.DeleteFunc(found.unknown, func(name string) bool { return name == marker.Dir })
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

// scan sorts paths into what the index must gain and lose.
type scan struct {
	git     git.Git
	disk    disk
	tracked tracked

	record  []string // files and symlinks to read
	gone    []string // entries with nothing at their path
	drop    []string // entries to take out whatever is at their path
	leftOut pathSet
	private pathSet
}

// newlyIgnored lists the entries of the index that no longer count.
func (c *scan) newlyIgnored() ([]string, error) {
	names, err := c.git.List(nil, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	return slices.DeleteFunc(names, c.tracked.has), err
}

// sortStale handles entries of the index. It returns those that are now folders.
func (c *scan) sortStale(names []string) (folders []string) {
	for _, name := range names {
		info, err := c.disk.lstat(name)
		switch {
		case err == nil && info.IsDir():
			folders = append(folders, name)
			c.drop = append(c.drop, name)
		case err == nil && c.keep(name, info):
		case errors.Is(err, errBehindFile) || !store.Missing(err):
			c.drop = append(c.drop, name)
		default:
			c.gone = append(c.gone, name)
		}
	}
	return folders
}

// sortUnknown walks new paths one level at a time. Git's own walk would stop at
// a nested repository.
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
	case err != nil:
		c.leftOut[name], c.leftOut[name+"/"] = true, true
	case info.IsDir() && ignored && !c.tracked.hasBelow(name):
		c.leftOut[name+"/"] = true
	case info.IsDir():
		return c.children(name)
	case ignored && !c.tracked.has(name):
		c.leftOut[name] = true
	default:
		c.keep(name, info)
	}
	return nil
}

func (c *scan) children(dir string) []string {
	entries, err := os.ReadDir(c.disk.place(dir))
	if err != nil && !store.Missing(err) {
		c.leftOut[dir+"/"] = true
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() != ".git" {
			names = append(names, dir+"/"+entry.Name())
		}
	}
	return names
}

// keep records a file if git will be able to read it, and reports whether it did.
func (c *scan) keep(name string, info fs.FileInfo) bool {
	if !isLink(info) {
		f, _, err := store.Open(c.disk.place(name))
		if err != nil {
			c.leftOut[name] = true
			return false
		}
		_ = f.Close() // nothing was written
		c.private[name] = info.Mode().Perm()&0o077 == 0
	}
	c.record = append(c.record, name)
	return true
}

func (c *scan) ignored(names []string) (pathSet, error) {
	literal := make([]string, len(names))
	for i, name := range names {
		literal[i] = "./" + name // a leading colon would be pathspec magic
	}
	matches, err := c.git.List(literal, "check-ignore", "-z", "--stdin", "--no-index")
	if err != nil && !git.AnsweredNo(err) {
		return nil, fmt.Errorf("reading the ignore rules: %w", err)
	}
	set := pathSet{}
	for _, name := range matches {
		set[strings.TrimPrefix(name, "./")] = true
	}
	return set, nil
}
