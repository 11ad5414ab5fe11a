package stake

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"loopguard/internal/history/tree"
	"loopguard/internal/workspace/output"
)

// mostSearched is the number of entries after which a search ends. Git may hold most of them.
const mostSearched = 200_000

// collection gathers what is at stake, each file once.
type collection struct {
	*Survey
	// wanted picks the files to take, and entered the folders to look in. Either is nil to pick all.
	wanted, entered func(path string) bool
	search          search
	left            int // how many more entries may be looked at

	files    []File
	areas    []Area
	commits  []Commit
	taken    map[string]bool
	failure  error
	cutShort bool
}

func (s *Survey) collection() *collection {
	return &collection{Survey: s, left: mostSearched, taken: map[string]bool{}}
}

func (c *collection) problem(err error) { c.failure = cmp.Or(c.failure, err) }

// goesOn counts one more entry, and reports false once the search has run out of entries or of time.
func (c *collection) goesOn() bool {
	c.left--
	c.cutShort = c.cutShort || c.left <= 0 || c.walking.Err() != nil
	return !c.cutShort
}

// add takes what is at a resolved path and, with isTree, all below it, apart from what no one would miss.
func (c *collection) add(path string, isTree bool) {
	info, err := os.Lstat(path)
	switch {
	case err != nil, info.IsDir() && !isTree:
	case info.IsDir() && c.site.IsInstalled(path) && !c.isInProject(path):
	case c.outputAt(path).is:
		c.addSource(c.outputAt(path).tracked...)
	case info.IsDir() || !c.isLeftover(path):
		c.walk(path, info, false)
	}
}

func (s *Survey) isInProject(path string) bool {
	_, isProject := s.baseOf(path)
	return isProject
}

// isLeftover reports whether a file is a log or a temporary file. What git tracks is neither, whatever it is called.
func (s *Survey) isLeftover(path string) bool {
	return output.IsLeftover(path) && !s.rulesIn(filepath.Dir(path)).Tracks(filepath.Base(path))
}

// addSource takes files that git tracks, whatever they are called and wherever they are.
func (c *collection) addSource(paths ...string) {
	for _, path := range paths {
		info, err := os.Lstat(path)
		if err == nil && !info.IsDir() && c.goesOn() {
			c.take(path, info)
		}
	}
}

func (c *collection) walk(path string, info fs.FileInfo, inGitDir bool) {
	if !c.goesOn() {
		return
	}
	c.take(path, info)
	if !info.IsDir() || c.entered != nil && !c.entered(path) {
		return
	}
	inGitDir = inGitDir || info.Name() == ".git"
	entries, _ := os.ReadDir(path) // What cannot be listed cannot be removed either.
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		switch {
		case c.cutShort:
			return
		case !inGitDir && !entry.IsDir() && c.isLeftover(below):
		case !inGitDir && entry.IsDir() && c.output(below).is:
			c.addSource(c.output(below).tracked...)
		default:
			if info, err := entry.Info(); err == nil {
				c.walk(below, info, inGitDir)
			}
		}
	}
}

func (c *collection) take(path string, info fs.FileInfo) {
	node := tree.NodeOf(info)
	if c.taken[path] || node.Kind.IsLeftOut() || c.wanted != nil && !c.wanted(path) {
		return
	}
	c.taken[path] = true
	c.files = append(c.files, File{Path: path, Node: node})
	if node.Kind == tree.Folder && info.Name() == "objects" {
		c.doomedObjects[path] = true
	}
}
