package stake

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/ignore"
)

// discarded is the work that a Discard of Changes or of Untracked files reaches.
type discarded struct {
	changes []change
	err     error
}

// where finds the folder that git would run in, and its repository. exists is false if the call is yet to make it.
func where(d *call.Discard) (root, dir string, exists bool) {
	if d.Repo == "" || d.Apart {
		return "", "", false
	}
	for dir = range workspace.Upward(workspace.Resolve(d.Repo)) {
		if workspace.IsDir(dir) {
			break
		}
	}
	root, _ = workspace.GitRoot(dir)
	return root, dir, workspace.IsDir(d.Repo)
}

// Lost lists the work that a discard would lose: files, as they are named from the root, or stashes.
// It reports false if git cannot tell.
func (s *Survey) Lost(d *call.Discard) (names []string, known bool) {
	if d.Apart {
		return nil, s.IsScratch(workspace.Resolve(d.Repo))
	}
	root, dir, exists := where(d)
	if !exists || root == "" || s.IsScratch(root) {
		return nil, d.Repo != ""
	}
	if d.Kind == call.Stashes {
		for i := range s.stashes(dir) {
			names = append(names, stashName(i))
		}
		return names, s.ctx.Err() == nil
	}
	found := s.reached(d)
	files := s.collection()
	for _, change := range found.changes {
		if !selects(d.Kept, root, change) {
			files.addChange(change)
		}
	}
	for _, f := range files.files {
		name, _ := workspace.Relative(root, f.Path)
		// What a merge or a patch leaves behind is saved, but is worth no question.
		if ending := path.Ext(name); f.Kind.HasContent() && ending != ".orig" && ending != ".rej" {
			names = append(names, name)
		}
	}
	return names, found.err == nil
}

func (c *collection) addChange(change change) {
	if change.state&(call.New|call.Excluded) != 0 {
		c.add(change.path, true)
	} else {
		c.addSource(change.path)
	}
}

func (s *Survey) reached(d *call.Discard) discarded {
	found, known := s.discarded[d]
	if known {
		return found
	}
	switch root, dir, exists := where(d); {
	case d.Kind == call.Changes:
		found.changes, found.err = s.changesReached(d, root, dir)
	case exists:
		found.changes, found.err = s.untrackedReached(d, root, dir)
		found.changes = append(found.changes, s.newlyUntracked(d, root, dir)...)
	}
	s.discarded[d] = found
	return found
}

func (s *Survey) changesReached(d *call.Discard, root, dir string) ([]change, error) {
	untracked := "--untracked-files=no"
	if len(d.Added) > 0 {
		untracked = "--untracked-files=all"
	}
	changes, err := s.status(root, dir, pathspecs(d.Names), untracked)
	return slices.DeleteFunc(changes, func(c change) bool {
		staysStaged := c.state == call.Staged && d.Source == "" && (c.isAdded || !selects(d.Unstaged, root, c))
		return c.state == call.New && !selects(d.Added, root, c) || staysStaged
	}), err
}

// newlyUntracked lists the new files that git clean will find only once an earlier command has unstaged them.
func (s *Survey) newlyUntracked(d *call.Discard, root, dir string) (found []change) {
	if len(d.Unstaged) == 0 || slices.Contains(d.Options, "-X") {
		return nil
	}
	specs := pathspecs(d.Names)
	if len(specs) == 0 {
		specs = []string{"."}
	}
	changes, _ := s.status(root, dir, specs, "--untracked-files=no") // the dry run has had the same failure
	for _, c := range changes {
		if c.isAdded && selects(d.Unstaged, root, c) {
			found = append(found, change{path: c.path, state: call.New})
		}
	}
	return found
}

func (s *Survey) untrackedReached(d *call.Discard, root, dir string) (changes []change, err error) {
	specs := pathspecs(d.Names)
	paths, err := s.wouldClean(dir, d.Options, specs)
	if len(d.Kept) == 0 || err != nil {
		for _, path := range paths {
			changes = append(changes, change{path: path, state: call.New})
		}
		return changes, err
	}
	// What an earlier command keeps depends on each file's state, which git clean does not give.
	changes, err = s.status(root, dir, specs, "--untracked-files=all", "--ignored=matching")
	cleaned := map[string]bool{}
	for _, path := range paths {
		cleaned[path] = true
	}
	return slices.DeleteFunc(changes, func(c change) bool {
		return !slices.ContainsFunc(slices.Collect(workspace.Upward(c.path)), func(p string) bool { return cleaned[p] })
	}), err
}

// selects reports whether any of the selections takes a file of the repository at root.
func selects(selections []call.Selection, root string, c change) bool {
	return slices.ContainsFunc(selections, func(s call.Selection) bool {
		dir := workspace.Resolve(s.Dir)
		fits := func(spec string) bool { return matches(root, dir, spec, c.path) }
		isNamed := len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, fits)
		return s.States&c.state != 0 && isNamed && workspace.Root(dir) == root
	})
}

// matches is git's matching of a plain pathspec, in which a star takes slashes too.
func matches(root, dir, spec, file string) bool {
	if rest, fromTop := strings.CutPrefix(spec, ":/"); fromTop {
		dir, spec = root, rest
	}
	spec = filepath.Clean(workspace.Join(dir, spec))
	flat := strings.NewReplacer(string(filepath.Separator), "\x00")
	isMatch, _ := path.Match(flat.Replace(spec), flat.Replace(file))
	return isMatch || workspace.Contains(spec, file)
}

// addDiscard takes all that a discard reaches, kept or not: the commit or the stash before it may fail.
func (c *collection) addDiscard(d *call.Discard, e *call.Effects) {
	if d.Apart && d.Kind <= call.Tracked {
		c.addArea(Area{Dir: workspace.Resolve(d.Repo)})
	}
	root, dir, exists := where(d)
	if root == "" && exists && d.Kind == call.Untracked { // the call may make the repository first
		c.addArea(Area{Dir: dir, OnlyRemoves: true})
	}
	if root == "" || c.IsScratch(root) && d.Kind != call.Worktree {
		return
	}
	switch d.Kind {
	case call.Changes, call.Untracked:
		found := c.reached(d)
		c.problem(found.err)
		for _, change := range found.changes {
			c.addChange(change)
		}
		if exists && d.Kind == call.Untracked {
			c.addUncovered(d, e, root, dir)
		}
		if exists && d.Kind == call.Changes {
			c.addSource(c.overlooked(root, dir, pathspecs(d.Names))...)
		}
		if exists && d.Source != "HEAD" && isRevision(d.Source) {
			args := []string{"diff-tree", "-r", "-z", "--name-only", "HEAD", d.Source}
			c.addSource(c.names(root, dir, pathspecs(d.Names), args...)...)
		}
	case call.Tracked:
		c.addSource(c.names(root, dir, pathspecs(d.Names), "ls-files", "-z", "--full-name")...)
		c.addSubmodules(root, dir, pathspecs(d.Names))
	case call.Submodules:
		c.addSubmodules(root, root, nil)
	case call.InTheWay:
		c.addInTheWay(root, dir, d.Source)
	case call.Worktree:
		c.addWorktree(dir, d.Names[0])
	default:
		c.commits = append(c.commits, c.commitsOf(d, root, dir)...)
	}
}

// addUncovered takes the files that are ignored now, but that git clean will remove if an earlier command of the call
// changes the rules, as git stash does to a .gitignore that is not committed.
func (c *collection) addUncovered(d *call.Discard, e *call.Effects, root, dir string) {
	isEarlier := func(w call.Write) bool { return w.By != d.By }
	takesIgnored := slices.Contains(d.Options, "-x") || slices.Contains(d.Options, "-X")
	if takesIgnored || len(d.Kept) == 0 && !slices.ContainsFunc(e.Writes, isEarlier) {
		return
	}
	writesRules := func(w call.Write) bool { return filepath.Base(w.Path) == ignore.FileName }
	edited, _ := c.status(root, root, []string{":(glob)**/" + ignore.FileName}, "--untracked-files=normal")
	if len(edited) == 0 && !slices.ContainsFunc(e.Writes, writesRules) {
		// Another commit may have other rules, and there is no telling what they uncover.
		c.addArea(Area{Dir: dir, OnlyRemoves: true})
		return
	}
	paths, err := c.wouldClean(dir, append(slices.Clone(d.Options), "-x"), pathspecs(d.Names))
	c.problem(err)
	for _, path := range paths {
		c.add(path, true)
	}
}

// addUncommitted takes all that git could not give back in the repository at root.
func (c *collection) addUncommitted(root string) {
	changes, err := c.status(root, root, nil, "--untracked-files=all", "--ignored=matching")
	c.problem(err)
	for _, change := range changes {
		c.addChange(change)
	}
}

// addInTheWay takes what stands where a commit would put a new file, or one of its folders.
func (c *collection) addInTheWay(root, dir, commit string) {
	if !isRevision(commit) {
		return
	}
	args := []string{"diff-tree", "-r", "-t", "-z", "--name-only", "--diff-filter=A", "HEAD"}
	names, err := git.In(c.ctx, dir).List(nil, append(args, commit, "--")...)
	if err != nil { // a checkout takes the name of a remote's branch too
		names, _ = git.In(c.ctx, dir).List(nil, append(args, "origin/"+commit, "--")...)
	}
	for _, name := range names {
		c.add(workspace.ResolveEntry(filepath.Join(root, name)), false)
	}
}

// addWorktree leaves out its .git, which will lead nowhere.
func (c *collection) addWorktree(dir, name string) {
	lines, err := git.In(c.ctx, dir).Lines("worktree", "list", "--porcelain")
	c.problem(err)
	for _, line := range lines {
		tree, ok := strings.CutPrefix(line, "worktree ")
		tree = workspace.Resolve(filepath.FromSlash(tree))
		isMeant := tree == workspace.Resolve(workspace.Join(dir, name)) || strings.HasSuffix(line, "/"+name)
		if !ok || !workspace.IsLinkedWorktree(tree) || !isMeant && call.Known(name) {
			continue
		}
		// Even in a temporary folder, it is a part of the project.
		roots := c.site.Roots
		c.site.Roots = append([]string{tree}, roots...)
		c.wanted = func(path string) bool { return path != filepath.Join(tree, ".git") }
		c.add(tree, true)
		c.site.Roots, c.wanted = roots, nil
	}
}

// addSubmodules takes what git could not give back in each submodule under the pathspecs, and in theirs.
func (c *collection) addSubmodules(root, dir string, specs []string) {
	if !workspace.Exists(filepath.Join(root, ".gitmodules")) {
		return
	}
	args := append([]string{"ls-files", "-z", "--full-name", "--stage", "--"}, specs...)
	records, err := git.In(c.ctx, dir).List(nil, args...)
	c.problem(err)
	for _, record := range records {
		_, name, _ := strings.Cut(record, "\t")
		sub := filepath.Join(root, name)
		if strings.HasPrefix(record, "160000 ") && workspace.Resolve(sub) == sub && workspace.Root(sub) == sub {
			c.addUncommitted(sub)
			c.addSubmodules(sub, sub, nil)
		}
	}
}
