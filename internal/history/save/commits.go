package save

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/stake"
)

// This file keeps the objects of commits that are about to lose their names, since git prunes such commits.

// keepCommits records each commit. One whose objects cannot be copied is still named, as git keeps it for a while.
func (s *Save) keepCommits() {
	for _, c := range s.Plan.Commits {
		kept := timeline.Commit{Repo: s.entry.Name(c.Repo), ID: c.ID, Stash: c.IsStash, Branch: c.Branch}
		if s.writing != nil {
			var err error
			if kept.Pack, err = s.pack(c); err != nil {
				s.Err, s.entry.Partial = cmp.Or(s.Err, err), true
			}
		}
		s.entry.Commits = append(s.entry.Commits, kept)
	}
}

// pack stores the objects that only the commit leads to, once the call has run.
func (s *Save) pack(c stake.Commit) (tree.Node, error) {
	g := git.In(s.ctx, c.Repo)
	staying, err := s.stayingRefs(g, c)
	if err != nil {
		return tree.Node{}, err
	}
	path := s.history.Path("staged", "pack-"+strconv.Itoa(os.Getpid()))
	_ = os.Remove(path) // Only a hook that was killed leaves one.
	file, err := store.Create(path)
	if err != nil {
		return tree.Node{}, err
	}
	defer os.Remove(path)
	revisions := strings.Join(slices.Concat([]string{c.ID, "--not"}, staying), "\n") + "\n"
	limited := &limitedWriter{to: file, left: min(stake.CallLimit.Bytes, s.history.Settings.MaxSize)}
	err = g.Run(strings.NewReader(revisions), limited, "pack-objects", "--revs", "--stdout", "--quiet")
	if err := errors.Join(err, file.Close()); err != nil {
		return tree.Node{}, err
	}
	pack := tree.Node{Kind: tree.File}
	if err := tree.Copy(s.ctx, s.writing.Writer, path, &pack); err != nil {
		return tree.Node{}, err
	}
	return pack, nil
}

// stayingRefs lists the commits of the branches, tags and remote branches that the call leaves where they are.
func (s *Save) stayingRefs(g git.Git, c stake.Commit) (ids []string, err error) {
	lines, err := g.Lines("for-each-ref", "--format=%(objectname) %(refname) %(HEAD)",
		"refs/heads", "refs/tags", "refs/remotes")
	for _, line := range lines {
		fields := strings.Fields(line)
		isCurrent := len(fields) > 2
		goes := func(other stake.Commit) bool {
			return other.Repo == c.Repo && (fields[1] == "refs/heads/"+other.Branch || other.IsHead && isCurrent)
		}
		if !slices.ContainsFunc(s.Plan.Commits, goes) {
			ids = append(ids, fields[0])
		}
	}
	if c.Target != "" {
		ids = append(ids, c.Target)
	}
	return ids, err
}

// limitedWriter fails once more than a number of bytes have been written to it.
type limitedWriter struct {
	to   io.Writer
	left int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.left -= int64(len(p)); w.left < 0 {
		return 0, errTooLarge
	}
	return w.to.Write(p)
}
