package stake

import (
	"cmp"
	"path/filepath"
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/saves"
)

// amount is a number of files that need a copy, and their size.
type amount struct {
	files int
	bytes int64
}

func (a amount) plus(f candidate) amount {
	if f.NeedsCopy() {
		return amount{a.files + 1, a.bytes + f.Size}
	}
	return a
}

func (a amount) exceeds(limit amount) bool { return a.files > limit.files || a.bytes > limit.bytes }

const guessedFiles = 2000

var (
	callLimit = amount{20_000, 256 << 20}
	// guessLimit is lower, since most guesses are for nothing and the agent waits for each.
	guessLimit = amount{guessedFiles, 64 << 20}
	// worthAsking is where asking git what it holds starts to cost less than copying.
	worthAsking = amount{200, 8 << 20}
)

// Plan is what to save before a call runs.
type Plan struct {
	saves.Save
	// TooLarge means that not all of what is sure to be destroyed fits in one save.
	TooLarge bool
	// Problem is why git could not be asked.
	Problem error
}

// Plan finds what the effects would destroy. capacity is the most bytes that the store takes, or 0 if saves are off;
// it is asked only if the effects name something.
func (s *Survey) Plan(e *call.Effects, capacity func() int64) Plan {
	writes := slices.DeleteFunc(destroying(e), func(w call.Write) bool {
		return isKnown(w.Path) && !workspace.IsGlob(w.Path) && !workspace.Exists(w.Path)
	})
	if len(writes)+len(e.Discards)+len(e.Unplaced) == 0 || capacity() == 0 {
		return Plan{}
	}
	c := s.collection()
	c.addAll(writes, e)
	limit := amount{callLimit.files, min(callLimit.bytes, capacity())}
	c.leaveToGit()
	if c.total(sure).exceeds(limit) {
		c.dropPushed()
	}
	plan := Plan{TooLarge: c.total(sure).exceeds(limit), Problem: cmp.Or(c.failure, s.ctx.Err())}
	plan.Files, plan.Partial = c.fit(limit)
	plan.Commits = c.commits
	return plan
}

func (c *collection) addAll(writes []call.Write, e *call.Effects) {
	guesses := map[call.Write]bool{}
	for _, w := range writes {
		if isKnown(w.Path) {
			c.addWrite(w)
		}
	}
	for i := range e.Discards {
		c.addDiscard(&e.Discards[i])
	}
	for _, w := range writes {
		if guess := (call.Write{Op: w.Op, Path: w.Path}); !isKnown(w.Path) && !guesses[guess] {
			guesses[guess] = true
			c.addGuess(w.Op, w.Path)
		}
	}
	c.unplaced = true
	for _, op := range e.Unplaced {
		c.addGuess(op, filepath.Join(c.site.Roots[0], call.Unknown))
	}
}

func (c *collection) total(least certainty) (total amount) {
	for _, f := range c.files {
		if f.certainty <= least {
			total = total.plus(f)
		}
	}
	return total
}

// leaveToGit finds the files whose very bytes are in the last commit of a repository that will outlast the call.
func (c *collection) leaveToGit() {
	isMany := c.total(possible).exceeds(worthAsking)
	if !isMany && !slices.ContainsFunc(c.files, func(f candidate) bool { return f.isClean }) {
		return
	}
	c.findRepositories()
	gitDirs := map[string]string{"": ""}
	for i := range c.files {
		f := &c.files[i]
		if !f.NeedsCopy() || !f.isClean && (!isMany || f.certainty == guessed) {
			continue
		}
		if _, known := gitDirs[f.repo]; !known {
			gitDirs[f.repo] = c.lastingGitDir(f.repo)
		}
		if gitDirs[f.repo] != "" && c.isCommitted(*f) {
			f.GitDir, f.Blob = store.Name(gitDirs[f.repo]), c.committed(f.repo)[string(f.Path)]
		}
	}
}

func (c *collection) lastingGitDir(root string) string {
	dir, err := git.In(c.ctx, root).Text("rev-parse", "--path-format=absolute", "--git-common-dir")
	if _, doomed := c.index[filepath.Join(dir, "objects")]; err != nil || doomed {
		return ""
	}
	return dir
}

// isCommitted compares the bytes, since git calls a file clean that a filter changes, or that it was told to overlook.
func (c *collection) isCommitted(f candidate) bool {
	blob := c.committed(f.repo)[string(f.Path)]
	if blob == "" || f.Size > callLimit.bytes || c.ctx.Err() != nil {
		return false
	}
	content, _, err := store.Open(string(f.Path))
	if err != nil {
		return false
	}
	defer content.Close()
	id, err := git.BlobID(content, f.Size, blob)
	return err == nil && id == blob
}

// dropPushed leaves out what cloning a removed repository again would bring back.
func (c *collection) dropPushed() {
	c.findRepositories()
	pushed := map[string]bool{}
	for _, f := range c.files {
		if path := string(f.Path); filepath.Base(path) == ".git" && f.Mode.IsDir() {
			work, err := c.workIn(Repository{Root: filepath.Dir(path)})
			pushed[filepath.Dir(path)] = err == nil && work == ""
		}
	}
	c.files = slices.DeleteFunc(c.files, func(f candidate) bool {
		path := string(f.Path)
		isHistory := workspace.Contains(filepath.Join(f.repo, ".git"), path)
		return pushed[f.repo] && (isHistory || c.committed(f.repo)[path] != "")
	})
}

// fit takes the surest files first and, of those, the smallest.
func (c *collection) fit(limit amount) (files []saves.File, partial bool) {
	slices.SortStableFunc(c.files, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.certainty, b.certainty), cmp.Compare(a.Size, b.Size))
	})
	var taken, guesses amount
	for _, f := range c.files {
		if taken.plus(f).exceeds(limit) || f.certainty == guessed && guesses.plus(f).exceeds(guessLimit) {
			partial = true
			continue
		}
		taken = taken.plus(f)
		if f.certainty == guessed {
			guesses = guesses.plus(f)
		}
		files = append(files, f.File)
	}
	return files, partial || c.cutShort
}
