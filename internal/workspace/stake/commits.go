package stake

import (
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/saves"
)

// commitsOf lists the commits that a discard would leave without a name.
func (s *Survey) commitsOf(d *call.Discard, root, dir string) (commits []saves.Commit) {
	add := func(c saves.Commit) {
		c.Repo = store.Name(root)
		commits = append(commits, c)
	}
	g := git.In(s.ctx, dir)
	switch d.Kind {
	case call.Stashes:
		for i, id := range s.stashes(dir) {
			if len(d.Names) == 0 || meansStash(d.Names[0], i) {
				add(saves.Commit{ID: id, Stash: true})
			}
		}
	case call.Branches:
		lines, _ := g.Lines("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
		for _, line := range lines {
			id, branch, _ := strings.Cut(line, " ")
			if slices.Contains(d.Names, branch) || !call.Known(strings.Join(d.Names, "")) {
				add(saves.Commit{ID: id, Branch: branch})
			}
		}
	case call.Commits:
		args := []string{"rev-list", "-n1", "HEAD"}
		if isRevision(d.Source) {
			args = append(args, "^"+d.Source)
		}
		if id, err := g.Text(append(args, "--")...); err == nil && id != "" {
			add(saves.Commit{ID: id})
		}
	}
	return commits
}

// stashes lists their commits, newest first.
func (s *Survey) stashes(dir string) []string {
	ids, _ := git.In(s.ctx, dir).Lines("rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there is none
	return ids
}

func stashName(i int) string { return "stash@{" + strconv.Itoa(i) + "}" }

func meansStash(name string, i int) bool {
	return name == stashName(i) || name == "refs/"+stashName(i) || name == strconv.Itoa(i) || !call.Known(name)
}
