package checkout

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file asks what the user's repository holds, and changes nothing there.

// Commit is one commit of a log.
type Commit struct {
	ID      string
	Parents []string
	Message string
}

// Log lists the commits that to has gained since from, newest first.
func (r *Repo) Log(from, to string) ([]Commit, error) { return r.log("--end-of-options", to, "^"+from) }

// Search lists the commits in the history of some tips whose messages hold any of the phrases, newest first.
func (r *Repo) Search(phrases []string, tips ...string) ([]Commit, error) {
	args := []string{"--fixed-strings", "--ignore-missing"}
	for _, phrase := range phrases {
		args = append(args, "--grep="+phrase)
	}
	return r.log(slices.Concat(args, []string{"--end-of-options"}, tips)...)
}

// log uses rev-list, since the user's settings change what git log prints.
func (r *Repo) log(args ...string) (commits []Commit, err error) {
	format := []string{"rev-list", "--date-order", "--encoding=UTF-8", "--format=%P%n%B%x00"}
	records, err := r.git().List(nil, slices.Concat(format, args, []string{"--"})...)
	for _, record := range records {
		header, rest, isCommit := strings.Cut(strings.TrimLeft(record, "\n"), "\n")
		parents, message, _ := strings.Cut(rest, "\n")
		if isCommit {
			commits = append(commits, Commit{strings.TrimPrefix(header, "commit "), strings.Fields(parents), message})
		}
	}
	return commits, err
}

// Find returns those of the named commits that the repository has.
func (r *Repo) Find(names []string) ([]Commit, error) {
	if len(names) == 0 {
		return nil, nil
	}
	return r.log(append([]string{"--no-walk", "--ignore-missing", "--end-of-options"}, names...)...)
}

// FileAt returns the text of a file in a commit, or "" if it has no such file.
func (r *Repo) FileAt(commit, path string) string {
	text, _ := r.git().Text("cat-file", "blob", commit+":"+path)
	return text
}

// CurrentBranch names the branch that the user is on, or returns "".
func (r *Repo) CurrentBranch() string {
	ref, _ := r.git().Text("symbolic-ref", "--quiet", "HEAD") // It fails if HEAD is detached.
	return strings.TrimPrefix(ref, heads)
}

// HasChange reports whether the files of a commit have some work in them, however it got there. It tries whether the
// work could be taken back. Work that changed nothing is in no commit.
func (r *Repo) HasChange(commit string, work Work) bool {
	scratch, err := os.MkdirTemp("", "run_loop")
	if err != nil {
		return false
	}
	defer os.RemoveAll(scratch)
	g := r.git().With("core.splitIndex=false").WithEnv("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	diff := []string{"diff-tree", "-r", "--patch", "--binary", "--end-of-options", work.Base, work.Commit, "--"}
	if r.List != "" {
		diff = append(diff, ":(exclude,literal)"+r.List)
	}
	var patch bytes.Buffer
	if err := g.Run(nil, &patch, diff...); err != nil || patch.Len() == 0 {
		return false
	}
	if _, err := g.Text("read-tree", commit); err != nil {
		return false
	}
	return g.Run(&patch, nil, "apply", "--cached", "--reverse", "--check", "--whitespace=nowarn", "-C1") == nil
}

// IsUnedited reports whether the user's copy of a file is as it was where their HEAD and tip parted. Only then can a
// change to that file on tip's side be merged without trouble.
func (r *Repo) IsUnedited(path, tip string) bool {
	shared, err := r.git().Text("merge-base", "--end-of-options", "HEAD", tip)
	if err != nil {
		return false
	}
	committed, err := r.git().Text("rev-parse", "--quiet", "--verify", shared+":"+path)
	if err != nil {
		return false
	}
	onDisk, err := r.git().With("core.safecrlf=false").Text("hash-object", "--", path)
	if err == nil && onDisk != committed { // A file that was committed with CRLF keeps it, whatever core.autocrlf says.
		onDisk, err = r.git().Text("hash-object", "--no-filters", "--", path)
	}
	return err == nil && onDisk == committed
}
