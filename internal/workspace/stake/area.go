package stake

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/output"
)

// This file deals with targets that are known only at run time. Their folder gets a checkpoint, so no one has to guess
// which files they will be.

// Area is a folder in which a call destroys files that cannot be named beforehand.
type Area struct {
	Dir string // resolved
	// OnlyRemoves means that the call cannot change a file there, other than by removing it.
	OnlyRemoves bool
	// IsAimed means that the call itself names a glob or a folder, so what that reaches is really at stake.
	IsAimed bool

	ending string // of each target's path
	// isDeep means that a target may lie at any depth, and isTree that all below a target goes with it.
	isDeep, isTree bool
	// search is what the command that lists the targets is known to pass over.
	search search
}

// splitPattern takes apart a path that is only partly known: its last known folder, the known start of the name in
// that folder, and the known end of the whole.
func splitPattern(path string) (dir, start, ending string) {
	path = strings.Map(func(r rune) rune {
		if r >= call.FirstTag {
			return -1
		}
		return r
	}, path)
	first := strings.IndexAny(path, call.Unknown+"*?")
	dir, start = filepath.Split(path[:first])
	ending = path[first:]
	for _, wild := range []string{call.Unknown, "*", "?", "]", ".."} {
		if i := strings.LastIndex(ending, wild); i >= 0 {
			ending = ending[i+len(wild):]
		}
	}
	start, _, _ = strings.Cut(start, "[")
	start = strings.TrimRight(start, "0") // The analyser spells an unknown number with a leading zero.
	return workspace.Resolve(dir), start, filepath.ToSlash(strings.TrimRight(ending, `/\.`))
}

// addPattern takes a write whose path is only partly known.
func (c *collection) addPattern(w call.Write) {
	dir, start, ending := splitPattern(w.Path)
	if output.IsLeftover(ending) || output.IsToolsName(filepath.Base(ending)) {
		return
	}
	area := Area{
		Dir: dir, OnlyRemoves: w.Op == call.Remove, IsAimed: w.Op != call.Replace || ending != "",
		ending: ending, isTree: w.Tree || w.Some,
		isDeep: strings.Contains(w.Path, "**") || c.search.isDeep, search: c.search,
	}
	if start == "" {
		c.addArea(area)
		return
	}
	// A name with a known start is as good as a glob, and most often matches nothing.
	entries, _ := os.ReadDir(dir) // The command will find none either.
	c.wanted = area.covers
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), start) {
			c.add(filepath.Join(dir, entry.Name()), true)
		}
	}
	c.wanted = nil
}

// addArea takes a folder for a checkpoint, unless no one would miss what is in it.
func (c *collection) addArea(a Area) {
	isInstalled := c.site.IsInstalled(a.Dir) && !c.isInProject(a.Dir)
	if !workspace.IsDir(a.Dir) || c.IsScratch(a.Dir) || c.site.IsTempRoot(a.Dir) || isInstalled {
		return
	}
	a.IsAimed = a.IsAimed && !a.search.isUnpredictable
	a.isDeep = a.isDeep || !a.IsAimed
	if !slices.Contains(c.areas, a) {
		c.areas = append(c.areas, a)
	}
}

// covers reports whether a file may be one of the call's targets, or lie in one.
func (a Area) covers(path string) bool {
	name, isBelow := workspace.Relative(a.Dir, path)
	parts := strings.Split(name, "/")
	depth := strings.Count(a.ending, "/") + 1
	for n := 1; isBelow && n <= len(parts) && a.search.mayList(parts[:n]); n++ {
		isTarget := strings.HasSuffix("/"+strings.Join(parts[:n], "/"), a.ending) && (a.isDeep || n == depth)
		if isTarget && (a.isTree || n == len(parts)) {
			return true
		}
	}
	return false
}

// mayHold reports whether a search for the call's targets has to enter a folder.
func (a Area) mayHold(dir string) bool {
	name, _ := workspace.Relative(a.Dir, dir)
	isAboveTargets := name == "." || strings.Count(name, "/") < strings.Count(a.ending, "/")
	isSearched := name == "." || a.search.mayList(strings.Split(name, "/")) || a.covers(dir)
	return filepath.Base(dir) != ".git" && isSearched && (a.isDeep || isAboveTargets || a.covers(dir))
}

// Reach plans to save the files that an area's targets may be, at or below some paths. It is for what the area's
// checkpoint does not hold. Most such searches are for nothing and the agent waits for each, so the limit is low.
func (s *Survey) Reach(a Area, paths []string, capacity int64) Plan {
	c := s.collection()
	c.wanted, c.entered = a.covers, a.mayHold
	for _, path := range paths {
		c.add(path, true)
	}
	c.files = slices.DeleteFunc(c.files, func(f File) bool {
		return !f.Kind.HasContent() || a.search.skipsIgnored && s.IsIgnored(f.Path)
	})
	return c.plan(reachLimit, capacity)
}
