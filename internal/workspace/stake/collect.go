package stake

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/workspace"
	"loopguard/internal/workspace/saves"
)

// certainty is how sure it is that a file would be destroyed. The surest are saved first.
type certainty int

const (
	sure     certainty = iota
	possible           // the command names a folder, and takes a part of it
	guessed            // the command's targets are known only as it runs
)

// A search ends after this many entries, of which git may hold most.
const (
	mostSearched = 200_000
	mostGuessed  = 5 * guessedFiles
)

type candidate struct {
	saves.File
	certainty certainty
	repo      string // the root of the repository that it lies in
	isClean   bool   // git says that it is as in the last commit
}

// collection gathers files, each once.
type collection struct {
	*Survey
	certainty certainty              // of what is added next
	wanted    func(path string) bool // nil for every file
	left      int                    // how many more entries may be looked at
	unplaced  bool                   // not even the folder of what is added next is known

	commits  []saves.Commit
	failure  error
	files    []candidate
	index    map[string]int
	cutShort bool
}

func (s *Survey) collection() *collection {
	return &collection{Survey: s, left: mostSearched, index: map[string]int{}}
}

// Missed lists the files at or below the names that someone would miss. Both are named from root.
func (s *Survey) Missed(root string, names []string) (files []string) {
	c := s.collection()
	for _, name := range names {
		c.add(filepath.Join(root, name), true)
	}
	for _, f := range c.files {
		if name, _ := workspace.Relative(root, string(f.Path)); !f.Mode.IsDir() {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}

func (c *collection) problem(err error) { c.failure = cmp.Or(c.failure, err) }

func (c *collection) goesOn() bool {
	c.left--
	ok := c.left > 0 && c.walking.Err() == nil
	c.cutShort = c.cutShort || !ok
	return ok
}

// add takes what is at a resolved path, and with tree all below it, apart from what no one would miss.
func (c *collection) add(path string, tree bool) {
	info, err := os.Lstat(path)
	switch {
	case err != nil, info.IsDir() && !tree, !info.IsDir() && isLeftover(path):
	case info.IsDir() && c.site.IsInstalled(path) && !c.isInProject(path):
	case c.outputAt(path).is:
		c.addSource(c.outputAt(path).tracked...)
	default:
		c.walk(path, info, false)
	}
}

func (s *Survey) isInProject(path string) bool {
	_, isProject := s.baseOf(path)
	return isProject
}

// addSource takes files that git tracks, whatever they are called.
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
	if !info.IsDir() {
		return
	}
	inGitDir = inGitDir || info.Name() == ".git"
	entries, _ := os.ReadDir(path) // what cannot be listed cannot be removed either
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		switch {
		case entry.Name() == ".git" && c.certainty == guessed:
		case !inGitDir && !entry.IsDir() && isLeftover(below):
		case !inGitDir && entry.IsDir() && c.output(below).is:
			c.addSource(c.output(below).tracked...)
		default:
			if info, err := entry.Info(); err == nil {
				c.walk(below, info, inGitDir)
			}
		}
		if c.left <= 0 {
			return
		}
	}
}

func (c *collection) take(path string, info fs.FileInfo) {
	if i, seen := c.index[path]; seen {
		c.files[i].certainty = min(c.files[i].certainty, c.certainty)
		return
	}
	if f, ok := saves.Describe(path, info); ok && (c.wanted == nil || c.wanted(path)) {
		c.index[path] = len(c.files)
		c.files = append(c.files, candidate{File: f, certainty: c.certainty})
	}
}

// findRepositories notes the repository of each file.
func (c *collection) findRepositories() {
	roots := map[string]string{}
	for i, f := range c.files {
		dir := filepath.Dir(string(f.Path))
		if _, known := roots[dir]; !known {
			roots[dir], _ = workspace.GitRoot(dir)
		}
		c.files[i].repo = roots[dir]
	}
}
