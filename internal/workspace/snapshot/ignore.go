package snapshot

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// This file decides what is left out. A path is judged by its own repository, as the user's git would judge it.

// repoOf is the nested repository that holds name, with its slash; or "" for the workspace's own.
func (c *scan) repoOf(name string) string {
	dir := path.Dir(name)
	if dir == "." {
		return ""
	}
	repo, known := c.repos[dir]
	if !known {
		repo = dir + "/"
		if !workspace.IsRepository(c.disk.place(dir)) {
			repo = c.repoOf(dir)
		}
		c.repos[dir] = repo
	}
	return repo
}

// isTracked reports whether name's repository tracks it, or something below it.
func (c *scan) isTracked(name string) bool {
	repo := c.repoOf(name)
	t, known := c.nested[repo]
	if repo == "" {
		t = c.tracked
	} else if !known {
		t.paths, _ = c.userGit(c.git.Ctx, repo).List(nil, "ls-files", "-z") // a broken one tracks nothing
		c.nested[repo] = t
	}
	name = strings.TrimPrefix(name, repo)
	return t.has(name) || t.hasBelow(name)
}

// ignoring is the private repository with the one setting of the user's that bears on the rules.
func (c *scan) ignoring() git.Git { return c.git.With("core.ignoreCase=" + c.ignoreCase) }

// newlyIgnored lists the entries of the index that may no longer count.
func (c *scan) newlyIgnored() ([]string, error) {
	names, err := c.ignoring().List(nil, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	return slices.DeleteFunc(names, c.isTracked), err
}

// ignored picks out the names that are ignored and not tracked.
func (c *scan) ignored(names []string) (map[string]bool, error) {
	byRepo := map[string][]string{}
	for _, name := range names {
		if !c.isTracked(name) {
			byRepo[c.repoOf(name)] = append(byRepo[c.repoOf(name)], name)
		}
	}
	set, rest := map[string]bool{}, byRepo[""]
	for repo, names := range byRepo {
		if repo != "" && addIgnored(set, c.userGit(c.git.Ctx, repo), repo, names) != nil {
			rest = append(rest, names...) // it is broken, so the workspace's rules will do
		}
	}
	if err := addIgnored(set, c.ignoring(), "", rest); err != nil {
		return nil, fmt.Errorf("reading the ignore rules: %w", err)
	}
	return set, nil
}

func addIgnored(set map[string]bool, g git.Git, repo string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	literal := make([]string, len(names))
	for i, name := range names {
		literal[i] = "./" + strings.TrimPrefix(name, repo) // a leading colon would be pathspec magic
	}
	matches, err := g.List(literal, "check-ignore", "-z", "--stdin", "--no-index")
	for _, name := range matches {
		set[repo+strings.TrimPrefix(name, "./")] = true
	}
	if git.AnsweredNo(err) {
		return nil
	}
	return err
}
