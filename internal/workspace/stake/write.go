package stake

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/history/restore"
	"loopguard/internal/workspace"
)

// mostEarlier bounds how many of a call's writes are weighed against each later one.
const mostEarlier = 64

// destroying lists the writes that destroy something here and now. What git does is left to its Discard.
func destroying(e *call.Effects) (writes []call.Write) {
	var moves []move
	for i, w := range e.Writes {
		isGits := func(d call.Discard) bool { return d.By == w.By }
		if mayCollide(w, e) {
			writes = append(writes, call.Write{Op: call.Mirror, Path: w.Path})
		}
		if !w.Op.Destroys() || w.Remote || w.Later || slices.ContainsFunc(e.Discards, isGits) {
			continue
		}
		first := len(writes)
		writes = append(writes, w)
		if e.DotGlob && hidden(w.Path) != w.Path {
			dotted := w
			dotted.Path, dotted.From = hidden(w.Path), hidden(w.From)
			writes = append(writes, dotted)
		}
		if copiesUnseen(w, e.Writes[max(0, i-mostEarlier):i]) {
			writes = append(writes, call.Write{Op: call.Replace, Path: anyOfCopy(w.Path)})
		}
		// What the call moves and then destroys is still at its old place.
		for _, m := range slices.Backward(moves) {
			writes = append(writes[:first], m.traceBack(writes[first:])...)
		}
		if w.Entry && filepath.IsAbs(w.From) && len(moves) < mostEarlier {
			moves = append(moves, move{from: filepath.Clean(w.From), to: filepath.Clean(w.Path)})
		}
	}
	return writes
}

// move is a rename that the call makes.
type move struct{ from, to string }

// traceBack adds to some later writes the places at which their targets are before the move.
func (m move) traceBack(later []call.Write) []call.Write {
	all := slices.Clone(later)
	for _, w := range later {
		if rest, isBelow := workspace.Relative(m.to, filepath.Clean(w.Path)); isBelow {
			all = append(all, removal(filepath.Join(m.from, rest)))
		} else if reaches(w, m.to) {
			all = append(all, removal(m.from))
		}
	}
	return all[:min(len(all), mostEarlier)]
}

// mayCollide reports whether a write moves a glob's files to names that are computed. If two get the same name, as in
// a loop with a wrong substitution, one overwrites the other.
func mayCollide(w call.Write, e *call.Effects) bool {
	if w.Op != call.Move || w.Remote || w.Later || isKnown(w.Path) {
		return false
	}
	keepsName := func(to call.Write) bool {
		_, _, ending := splitPattern(w.Path)
		return to.By == w.By && to.Op != call.Move && ending != "" && strings.HasSuffix(to.Path, ending)
	}
	replaces := func(to call.Write) bool { return to.By == w.By && to.Op == call.Replace }
	return !slices.ContainsFunc(e.Writes, keepsName) && (len(e.Unplaced) > 0 || slices.ContainsFunc(e.Writes, replaces))
}

// reaches reports whether a write takes a path, as its glob's match or as a part of its tree.
func reaches(w call.Write, path string) bool {
	target := filepath.Clean(w.Path)
	for place := range workspace.Upward(path) {
		if isMatch, _ := filepath.Match(target, place); isMatch || place == target {
			return w.Tree || place == path
		}
	}
	return false
}

// copiesUnseen reports whether a copy takes files that are not there yet: its glob matches nothing,
// or an earlier command writes where it reads.
func copiesUnseen(w call.Write, earlier []call.Write) bool {
	from := filepath.Clean(w.From)
	isGlob := workspace.IsGlob(filepath.Base(from))
	if !filepath.IsAbs(from) || !isKnown(w.Path) || !isGlob && (w.Entry || !workspace.IsDir(w.Path)) {
		return false
	}
	if isGlob {
		from = filepath.Dir(from)
	}
	fills := func(e call.Write) bool {
		place := filepath.Clean(e.Path)
		adds := e.By != w.By && e.Op != call.Remove && e.Op != call.Move && e.Op != call.Metadata
		return adds && (workspace.Contains(from, place) || workspace.Contains(place, from))
	}
	isEmpty := isGlob && !slices.ContainsFunc(workspace.Expand(w.From), workspace.Exists)
	return isEmpty || slices.ContainsFunc(earlier, fills)
}

// anyOfCopy is the path of some file that a copy to target, a glob or a folder, may write.
func anyOfCopy(target string) string {
	if dir, name := filepath.Split(target); workspace.IsGlob(name) {
		return dir + call.Unknown + name
	}
	return filepath.Join(target, call.Unknown)
}

// hidden turns a last name that begins with a star into the glob for its matches that begin with a dot.
func hidden(path string) string {
	if dir, name := filepath.Split(path); strings.HasPrefix(name, "*") {
		return dir + "." + name
	}
	return path
}

func removal(path string) call.Write {
	return call.Write{Op: call.Remove, Path: path, Entry: true, Tree: true}
}

// MayDestroy reports, from the effects alone, whether there could be anything to survey.
func MayDestroy(e *call.Effects) bool {
	destroys := func(w call.Write) bool { return w.Op.Destroys() }
	return len(e.Discards)+len(e.Unplaced) > 0 || slices.ContainsFunc(e.Writes, destroys)
}

// isKnown takes "**" as unknown, since only some shells give it a meaning of its own.
func isKnown(path string) bool { return call.Known(path) && !strings.Contains(path, "**") }

// targets lists the resolved paths of a write whose path is known.
func targets(w call.Write) (paths []string) {
	for _, path := range workspace.Expand(w.Path) {
		if w.Entry {
			paths = append(paths, workspace.ResolveEntry(path))
		} else {
			paths = append(paths, workspace.Resolve(path))
		}
	}
	return paths
}

func (c *collection) addWrite(w call.Write) {
	if w.Op == call.Remove {
		for _, path := range targets(w) {
			if w.Some && w.Tree && workspace.IsDir(path) {
				c.addArea(Area{Dir: path, OnlyRemoves: true, IsAimed: true, isDeep: true, search: c.search})
			} else {
				c.add(path, w.Tree)
				c.addLogsOf(path)
			}
		}
		return
	}
	// In "cp *.md docs", the target is docs/*.md, which means no more than the sources' names.
	if name := filepath.Base(w.Path); workspace.IsGlob(name) && name == filepath.Base(w.From) {
		for _, from := range workspace.Expand(w.From) {
			c.addReplaced(w, from, filepath.Join(filepath.Dir(w.Path), filepath.Base(from)))
		}
		return
	}
	for _, path := range workspace.Expand(w.Path) {
		c.addReplaced(w, w.From, path)
	}
}

func (c *collection) addReplaced(w call.Write, from, typed string) {
	info, err := os.Lstat(typed)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return
	}
	path := workspace.ResolveEntry(typed)
	if info.Mode().Type() == fs.ModeSymlink {
		c.add(path, false) // some programs replace the link, and others what it leads to
		if w.Entry {
			return
		}
		path = workspace.Resolve(path)
	}
	switch {
	case !workspace.IsDir(path):
		c.add(path, false)
		c.addLogsOf(path)
	case w.Entry || c.IsScratch(path): // a move never lands on a folder that holds anything
	case filepath.IsAbs(from) && workspace.IsDir(from):
		c.addOverlaid(w.Op, from, path)
	case w.Op == call.Mirror:
		c.addArea(Area{Dir: path, IsAimed: true, isDeep: true})
	case w.Some || from != "" && !workspace.Exists(from):
		c.addArea(Area{Dir: path})
	}
}

// addLogsOf takes the logs of a database. They hold its latest rows, and the next program to open it may empty them.
func (c *collection) addLogsOf(path string) {
	for _, log := range restore.LogsOf(path) {
		c.add(log, false)
	}
}

// addOverlaid takes what copying one folder onto another would replace and, for a Mirror, what it would remove.
func (c *collection) addOverlaid(op call.Op, from, dir string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is left alone
	for _, entry := range entries {
		if !c.goesOn() {
			return
		}
		source, path := filepath.Join(from, entry.Name()), filepath.Join(dir, entry.Name())
		theirs, err := os.Lstat(source)
		ours, _ := entry.Info()
		switch {
		case ours == nil || err != nil && op != call.Mirror:
		case err != nil || !ours.IsDir() && !looksSame(ours, theirs) || ours.IsDir() && !theirs.IsDir():
			c.add(path, op == call.Mirror)
		case ours.IsDir() && !c.output(path).is:
			c.addOverlaid(op, source, path)
		}
	}
}

// looksSame is rsync's own test, which keeps a second run over a large folder cheap. Only a large file gets it.
func looksSame(a, b fs.FileInfo) bool {
	const large = 64 << 10
	return a.Size() > large && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
