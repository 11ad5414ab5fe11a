package stake

import (
	"os"
	"path/filepath"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// Repository is one that a call would remove.
type Repository struct {
	Root        string
	HistoryOnly bool // just its .git goes
	// Work names what it holds that no remote has. It is empty if there is none.
	Work string
}

// Repositories lists those that a write removes, as far as git can tell of them.
func (s *Survey) Repositories(w call.Write) (found []Repository) {
	if w.Op != call.Remove || !w.Tree || w.Some || w.Remote || !isKnown(w.Path) {
		return nil
	}
	left := mostSearched / 10
	var search func(dir string)
	search = func(dir string) {
		entries, _ := os.ReadDir(dir) // what cannot be listed cannot be removed either
		for _, entry := range entries {
			below := filepath.Join(dir, entry.Name())
			if entry.Name() == ".git" {
				found = s.appendRepository(found, Repository{Root: dir})
			} else if entry.IsDir() && left > 0 && s.ctx.Err() == nil && !s.output(below).is {
				left--
				search(below)
			}
		}
	}
	for _, path := range targets(w) {
		switch {
		case !workspace.HoldsFiles(path) || s.IsScratch(path) || s.site.IsInstalled(path) && !s.isInProject(path):
		case filepath.Base(path) == ".git":
			found = s.appendRepository(found, Repository{Root: filepath.Dir(path), HistoryOnly: true})
		default:
			search(path)
		}
	}
	return found
}

func (s *Survey) appendRepository(found []Repository, r Repository) []Repository {
	var err error
	r.Work, err = s.workIn(r)
	if err != nil {
		return found
	}
	return append(found, r)
}

func (s *Survey) workIn(r Repository) (string, error) {
	// Naming it keeps git from taking the repository above for a broken one. The history of a submodule
	// or a worktree is kept elsewhere.
	if gitDir := filepath.Join(r.Root, ".git"); workspace.IsDir(gitDir) {
		g := git.In(s.ctx, r.Root).WithEnv("GIT_DIR=" + gitDir)
		for _, question := range []struct {
			work string
			args []string
		}{
			{"commits", []string{"--branches", "--not", "--remotes"}},
			{"commits", []string{"HEAD", "--not", "--remotes", "--tags"}},
			{"a stash", []string{"refs/stash"}},
		} {
			id, err := g.Text(append([]string{"rev-list", "-n1", "--ignore-missing"}, question.args...)...)
			if err != nil || id != "" {
				return question.work, err
			}
		}
	}
	if r.HistoryOnly {
		return "", nil
	}
	changes, err := s.status(r.Root, r.Root, nil, "--untracked-files=normal")
	files := s.collection()
	for _, change := range changes {
		files.addChange(change)
	}
	if len(files.files) > 0 {
		return "uncommitted changes", err
	}
	return "", err
}
