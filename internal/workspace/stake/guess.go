package stake

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// pattern is what is known of a path that is only partly so.
type pattern struct {
	dir    string // resolved
	start  string // of a name in dir
	ending string // of the path
}

func patternOf(path string) pattern {
	path = strings.Map(func(r rune) rune {
		if r >= call.FirstTag {
			return -1
		}
		return r
	}, path)
	first := strings.IndexAny(path, call.Unknown+"*?")
	dir, start := filepath.Split(path[:first])
	ending := path[first:]
	for _, wild := range []string{call.Unknown, "*", "?", "]", ".."} {
		if i := strings.LastIndex(ending, wild); i >= 0 {
			ending = ending[i+len(wild):]
		}
	}
	start, _, _ = strings.Cut(start, "[")
	// An unknown number is spelt with a leading zero.
	return pattern{workspace.Resolve(dir), strings.TrimRight(start, "0"), strings.TrimRight(ending, "/.")}
}

// covers reports whether a file, or a folder above it, may be what is meant.
func (p pattern) covers(path string) bool {
	name, below := workspace.Relative(p.dir, path)
	return below && strings.Contains("/"+name+"/", p.ending+"/")
}

// addGuess takes what a path may turn out to mean: in a repository, what git could not give back.
func (c *collection) addGuess(op call.Op, path string) {
	p := patternOf(path)
	isOutput := isLeftover(p.ending) || slices.Contains(alwaysOutput, filepath.Base(p.ending))
	if isOutput || !workspace.IsDir(p.dir) || c.IsScratch(p.dir) || c.site.IsTempRoot(p.dir) {
		return
	}
	certainty, left := c.certainty, c.left
	c.certainty, c.wanted, c.left = guessed, p.covers, min(left, mostGuessed)
	defer func() { c.certainty, c.wanted, c.left = certainty, nil, left-mostGuessed/10 }()
	root, inRepository := workspace.GitRoot(p.dir)
	switch {
	case p.start != "":
		c.addStarting(p)
	case inRepository && root != c.site.Home:
		c.addUncommitted(root, p.dir)
		if op == call.Remove || !c.unplaced {
			c.addCommitted(root, op, p)
		}
	case !workspace.Contains(p.dir, c.site.Home):
		c.add(p.dir, true)
	}
}

func (c *collection) addStarting(p pattern) {
	entries, _ := os.ReadDir(p.dir) // the command will find none either
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), p.start) {
			c.add(filepath.Join(p.dir, entry.Name()), true)
		}
	}
}

func (c *collection) addUncommitted(root, dir string) {
	changes, err := c.status(root, dir, []string{"."}, "--untracked-files=all", "--ignored=matching")
	if err != nil {
		c.add(dir, true)
		return
	}
	// In the order of their worth, since the search may be cut short.
	slices.SortStableFunc(changes, func(a, b change) int { return int(a.state) - int(b.state) })
	for _, change := range changes {
		c.addChange(change)
	}
}

// addCommitted names the clean files too, if they are few, so that one restore brings everything back.
func (c *collection) addCommitted(root string, op call.Op, p pattern) {
	paths := slices.DeleteFunc(slices.Collect(maps.Keys(c.committed(root))), func(path string) bool {
		_, seen := c.index[path]
		return seen || !p.covers(path)
	})
	if len(paths) > guessedFiles {
		return
	}
	first := len(c.files)
	c.left += len(paths)
	c.addSource(paths...)
	for i := first; i < len(c.files); i++ {
		c.files[i].isClean, c.files[i].IfMissing = true, op == call.Remove
	}
}
