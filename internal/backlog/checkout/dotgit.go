package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// This file writes a checkout's own repository. A few small files make one, which is much quicker than git clone.

// writeRepository replaces the checkout's repository by a new one, with HEAD at a commit and with run_loop's index.
func (c Checkout) writeRepository(head string) error {
	if err := c.emptyRepository(); err != nil {
		return err
	}
	return errors.Join(
		writeFile(c.dotGit("config"), c.repo.settings.config),
		os.MkdirAll(c.dotGit("hooks"), 0o700),
		c.borrowObjects(),
		c.copyRefs(),
		c.copyUsersFiles(),
		c.ignoreIncluded(),
		c.Show(head),
	)
}

// emptyRepository removes all of the checkout's repository but its submodules, which set-up has fetched.
func (c Checkout) emptyRepository() (err error) {
	if info, statErr := os.Lstat(c.dotGit()); statErr != nil || !info.IsDir() {
		return store.Remove(c.dotGit())
	}
	entries, err := os.ReadDir(c.dotGit())
	for _, entry := range entries {
		if entry.Name() != "modules" {
			err = errors.Join(err, removeAll(c.dotGit(entry.Name())))
		}
	}
	return err
}

func (c Checkout) borrowObjects() error {
	alternates := c.repo.objects() + "\n" + filepath.ToSlash(c.private("objects")) + "\n"
	return writeFile(c.dotGit("objects", "info", "alternates"), alternates)
}

// copyRefs copies the user's branches, tags and remote-tracking refs. They are read each time, since a copy of a ref
// that the user has deleted would come to name a commit that is gone.
func (c Checkout) copyRefs() error {
	lines, err := c.repo.git().Lines("for-each-ref", "--format=%(objectname) %(refname) %(symref)",
		"refs/heads", "refs/remotes", "refs/tags")
	var packed strings.Builder
	for _, line := range lines {
		switch fields := strings.Fields(line); {
		case len(fields) == 3:
			err = errors.Join(err, writeFile(c.dotGit(fields[1]), "ref: "+fields[2]+"\n"))
		case len(fields) == 2 && !strings.HasPrefix(fields[1], heads+"loop/"):
			packed.WriteString(fields[0] + " " + fields[1] + "\n")
		}
	}
	return errors.Join(err, os.MkdirAll(c.dotGit("refs"), 0o700), writeFile(c.dotGit("packed-refs"), packed.String()))
}

// copyUsersFiles copies what else git needs to see the files as the user's git does, git-crypt's keys among it.
func (c Checkout) copyUsersFiles() (err error) {
	common := workspace.CommonGitDir(c.repo.Root)
	names := []string{"shallow", "info/exclude", "info/attributes"}
	keys, _ := os.ReadDir(filepath.Join(common, "git-crypt", "keys")) // Most repositories have none.
	for _, key := range keys {
		names = append(names, "git-crypt/keys/"+key.Name())
	}
	for _, name := range names {
		if content, readErr := os.ReadFile(filepath.Join(common, name)); readErr == nil {
			err = errors.Join(err, writeFile(c.dotGit(name), string(content)))
		}
	}
	return err
}

// Show makes the checkout's repository show HEAD at a commit, with what run_loop has staged as its index.
func (c Checkout) Show(head string) error {
	return errors.Join(writeFile(c.dotGit("HEAD"), head+"\n"), copyIndex(c.private("index"), c.dotGit("index")))
}

// copyIndex keeps the index's time, by which git knows the files that may have changed again within the same second.
func copyIndex(from, to string) error {
	content, info, err := store.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := workspace.PutFile(to, content, 0o600, true); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// MessageFile is where git would put a commit's message for the commit-msg hook.
func (c Checkout) MessageFile() string { return c.dotGit("COMMIT_EDITMSG") }

// Edited lists the tracked files that are not as run_loop has staged them, on disk or in the checkout's own index.
func (c Checkout) Edited() ([]string, error) {
	tree, err := c.git().Text("write-tree")
	if err != nil {
		return nil, err
	}
	g := c.repo.in(c.Dir).WithEnv("GIT_DIR="+c.dotGit()).With("core.safecrlf=false", "diff.autoRefreshIndex=true")
	return g.List(nil, "diff", "-z", "--name-only", "--no-renames", "--ignore-submodules", tree, "--")
}
