package stake

import (
	"cmp"
	"path/filepath"
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

var (
	// CallLimit bounds what one call may have copied.
	CallLimit = tree.Amount{Files: 20_000, Bytes: 256 << 20}
	// reachLimit is the same for targets that are known only at run time.
	reachLimit = tree.Amount{Files: 2000, Bytes: tree.MaxFile}
	// worthAsking is where asking git what it holds starts to cost less than copying.
	worthAsking = tree.Amount{Files: 200, Bytes: 8 << 20}
)

// File is a file, a link or a folder that a call would destroy.
type File struct {
	Path string // resolved
	tree.Node
	// GitDir is the repository whose last commit has its very bytes. Content is set only then.
	GitDir string
}

// NeedsCopy reports whether the file has a content that git does not hold.
func (f File) NeedsCopy() bool { return f.Kind.HasContent() && f.GitDir == "" }

// Plan is what to save before a call runs.
type Plan struct {
	// Files is what fits in one save, the smallest first. TooLarge is the rest.
	Files, TooLarge []File
	Areas           []Area
	Commits         []Commit
	// IsCutShort means that there was no time to find all that the call would destroy.
	IsCutShort bool
	// Problem is why git could not be asked.
	Problem error
}

// IsEmpty reports whether nothing is at stake. Bare folders are not worth a save.
func (p Plan) IsEmpty() bool {
	hasContent := func(f File) bool { return f.Kind.HasContent() }
	return len(p.TooLarge)+len(p.Areas)+len(p.Commits) == 0 && !p.IsCutShort &&
		!slices.ContainsFunc(p.Files, hasContent)
}

// Plan finds what the effects would destroy. capacity is the most bytes that the history takes, or 0 if saves are off.
// It is asked only if the effects name something.
func (s *Survey) Plan(e *call.Effects, capacity func() int64) Plan {
	writes := slices.DeleteFunc(append(destroying(e), listedWrites(e)...), func(w call.Write) bool {
		return isKnown(w.Path) && !workspace.IsGlob(w.Path) && !workspace.Exists(w.Path)
	})
	if len(writes)+len(e.Discards)+len(e.Unplaced) == 0 || capacity() == 0 {
		return Plan{}
	}
	c := s.collection()
	c.search = searchOf(e)
	for _, w := range writes {
		if isKnown(w.Path) {
			c.addWrite(w)
		} else {
			c.addPattern(w)
		}
	}
	for i := range e.Discards {
		c.addDiscard(&e.Discards[i], e)
	}
	for _, u := range e.Unplaced {
		c.addArea(Area{Dir: workspace.Resolve(cmp.Or(u.Dir, s.site.Roots[0])), OnlyRemoves: u.Op == call.Remove})
	}
	return c.plan(CallLimit, capacity())
}

func (c *collection) plan(limit tree.Amount, capacity int64) Plan {
	limit.Bytes = min(limit.Bytes, capacity)
	if amountToCopy(c.files).Exceeds(worthAsking) || amountToCopy(c.files).Exceeds(limit) {
		c.LeaveToGit(c.files)
	}
	if amountToCopy(c.files).Exceeds(limit) {
		c.dropPushed()
	}
	plan := Plan{Areas: c.areas, Commits: c.commits, Problem: c.failure}
	plan.IsCutShort = c.cutShort || c.failure != nil && c.ctx.Err() != nil
	slices.SortStableFunc(c.files, func(a, b File) int { return cmp.Compare(a.Size, b.Size) })
	var taken tree.Amount
	for _, f := range c.files {
		if f.NeedsCopy() {
			taken = tree.Amount{Files: taken.Files + 1, Bytes: taken.Bytes + f.Size}
		}
		if f.NeedsCopy() && taken.Exceeds(limit) {
			plan.TooLarge = append(plan.TooLarge, f)
		} else {
			plan.Files = append(plan.Files, f)
		}
	}
	return plan
}

func amountToCopy(files []File) (total tree.Amount) {
	for _, f := range files {
		if f.NeedsCopy() {
			total.Files++
			total.Bytes += f.Size
		}
	}
	return total
}

// LeaveToGit marks the files whose very bytes are in the last commit of a repository that will outlast the call. It
// compares the bytes, since git calls a file clean that a filter changes, or that it was told to overlook.
func (s *Survey) LeaveToGit(files []File) {
	for i := range files {
		f := &files[i]
		if f.Kind != tree.File || f.Size > CallLimit.Bytes || s.walking.Err() != nil {
			continue
		}
		path := s.lastingPath(f.Path)
		repo := s.repositoryOf(path)
		committed := s.committed(repo, path)
		if committed.IsZero() || s.lastingGitDir(repo) == "" {
			continue
		}
		if id, size, err := blob.OfFile(f.Path); err == nil && id == committed {
			f.Content, f.Size, f.GitDir = id, size, s.lastingGitDir(repo)
		}
	}
}

// lastingPath returns the place in the user's workspace of a file in a task's checkout, and any other path as it is. A
// checkout's repository is made anew for the next task, so a save can rely only on what the user's holds.
func (s *Survey) lastingPath(path string) string {
	if !workspace.Contains(s.Checkout, path) {
		return path
	}
	name, _ := workspace.Relative(s.Checkout, path)
	return filepath.Join(s.Origin, name)
}

// repositoryOf returns the root of the repository that a file lies in, or "".
func (s *Survey) repositoryOf(path string) string {
	dir := filepath.Dir(path)
	if _, isKnown := s.roots[dir]; !isKnown {
		s.roots[dir], _ = workspace.GitRoot(dir)
	}
	return s.roots[dir]
}

// committed returns the content that a repository's last commit has for a file, or the zero ID.
func (s *Survey) committed(root, path string) blob.ID {
	if root == "" {
		return blob.ID{}
	}
	if _, isKnown := s.trees[root]; !isKnown {
		s.trees[root] = tree.Committed(git.In(s.ctx, root))
	}
	name, _ := workspace.Relative(root, path)
	return s.trees[root][name]
}

// lastingGitDir returns the folder that holds a repository's objects, or "" if the call destroys that too.
func (s *Survey) lastingGitDir(root string) string {
	if _, isKnown := s.gitDirs[root]; !isKnown {
		s.gitDirs[root] = workspace.CommonGitDir(root)
	}
	if s.doomedObjects[filepath.Join(s.gitDirs[root], "objects")] {
		return ""
	}
	return s.gitDirs[root]
}

// dropPushed leaves out what cloning a removed repository again would bring back.
func (c *collection) dropPushed() {
	pushed := map[string]bool{}
	for _, f := range c.files {
		if filepath.Base(f.Path) == ".git" && f.Kind == tree.Folder {
			work, err := c.workIn(Repository{Root: filepath.Dir(f.Path)})
			pushed[filepath.Dir(f.Path)] = err == nil && work == ""
		}
	}
	c.files = slices.DeleteFunc(c.files, func(f File) bool {
		repo := c.repositoryOf(f.Path)
		isHistory := workspace.Contains(filepath.Join(repo, ".git"), f.Path)
		return pushed[repo] && (isHistory || !c.committed(repo, f.Path).IsZero())
	})
}
