package stake

import (
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace/git"
)

// Commit is one that a call would leave without a name.
type Commit struct {
	Repo, ID string
	IsStash  bool
	// Branch is the one that is deleted or moved, if the call names it.
	Branch string
	// IsHead means that the current branch is moved away from it. Target is where to, if that is known.
	IsHead bool
	Target string
}

// commitsOf lists the commits that a discard would leave without a name.
func (s *Survey) commitsOf(d *call.Discard, root, dir string) (commits []Commit) {
	g := git.In(s.ctx, dir)
	switch d.Kind {
	case call.Stashes:
		for i, id := range s.stashes(dir) {
			if len(d.Names) == 0 || meansStash(d.Names[0], i) {
				commits = append(commits, Commit{Repo: root, ID: id, IsStash: true})
			}
		}
	case call.Branches:
		lines, _ := g.Lines("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
		for _, line := range lines {
			id, branch, _ := strings.Cut(line, " ")
			if slices.Contains(d.Names, branch) || !call.Known(strings.Join(d.Names, "")) {
				commits = append(commits, Commit{Repo: root, ID: id, Branch: branch})
			}
		}
	case call.Commits:
		c := Commit{Repo: root, IsHead: true}
		args := []string{"rev-list", "-n1", "HEAD"}
		if isRevision(d.Source) {
			c.Target, args = d.Source, append(args, "^"+d.Source)
		}
		if c.ID, _ = g.Text(append(args, "--")...); c.ID != "" { // If git fails here, so will the call.
			commits = append(commits, c)
		}
	}
	return commits
}

// stashes lists their commits, newest first.
func (s *Survey) stashes(dir string) []string {
	ids, _ := git.In(s.ctx, dir).Lines("rev-list", "--walk-reflogs", "refs/stash", "--") // It fails if there is none.
	return ids
}

func stashName(i int) string { return "stash@{" + strconv.Itoa(i) + "}" }

func meansStash(name string, i int) bool {
	return name == stashName(i) || name == "refs/"+stashName(i) || name == strconv.Itoa(i) || !call.Known(name)
}
