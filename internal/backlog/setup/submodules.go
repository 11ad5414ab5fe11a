package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

const (
	updateSubmodules = "git submodule update --init --recursive"
	// noPush is a push address that git cannot reach, and that explains itself in git's error.
	noPush = "a-backlog-checkout-cannot-push://"
	// seededMark is a file in a git folder whose submodules have all been seeded. It holds the .gitmodules of the time.
	seededMark = "loopguard-submodules"
)

// submodule is an entry of .gitmodules.
type submodule struct{ name, path string }

// submodulesOf lists the submodules of the work tree at root, less any whose name or path would lead out of it.
func submodulesOf(root string) []submodule {
	if !has(root, ".gitmodules") {
		return nil
	}
	// If git cannot read the file, the set-up command says so.
	records, _ := git.In(context.Background(), root).
		List(nil, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	var submodules []submodule
	for _, record := range records {
		key, path, _ := strings.Cut(record, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if filepath.IsLocal(name) && filepath.IsLocal(path) {
			submodules = append(submodules, submodule{name, path})
		}
	}
	return submodules
}

func (s submodule) isCheckedOutIn(root string) bool {
	return workspace.IsRepository(filepath.Join(root, s.path))
}

func (t trees) submoduleSteps() []step {
	if strings.TrimSpace(read(t.root, ".gitmodules")) == "" {
		return nil
	}
	submodules := submodulesOf(t.root)
	args := []string{"ls-files", "-z", "--stage", "--", ".gitmodules"}
	for _, s := range submodules {
		args = append(args, ":(literal)"+s.path)
	}
	commits, _ := git.In(context.Background(), t.root).List(nil, args...) // A broken index fails the command too.
	command := updateSubmodules
	// A user who has checked out none may have just cloned, or may have no access to them. Verify tells which.
	if !slices.ContainsFunc(submodules, func(s submodule) bool { return s.isCheckedOutIn(t.userRoot) }) {
		command = "{ " + command + " || true; }"
	}
	return []step{{folder: t.root, command: command, inputs: append(commits, read(t.root, ".gitmodules"))}}
}

// seedSubmodules copies the repository of each submodule of the user's work tree into the checkout's git folder, where
// "git submodule update" looks before it goes to the network.
func seedSubmodules(userTree, gitDir string) error {
	listed := read(userTree, ".gitmodules")
	if listed == "" || listed == read(gitDir, seededMark) {
		return nil
	}
	submodules := submodulesOf(userTree)
	hasSome := slices.ContainsFunc(submodules, func(s submodule) bool { return s.isCheckedOutIn(userTree) })
	for _, s := range submodules {
		var err error
		switch {
		case s.isCheckedOutIn(userTree):
			err = seed(filepath.Join(userTree, s.path), filepath.Join(gitDir, "modules", s.name))
		case hasSome: // the user has chosen to do without this submodule
			err = git.In(context.Background(), gitDir).
				Run(nil, nil, "config", "--file", "config", "submodule."+s.name+".update", "none")
		}
		if err != nil {
			return fmt.Errorf("copying the submodule %s: %w", s.path, err)
		}
	}
	return os.WriteFile(filepath.Join(gitDir, seededMark), []byte(listed), 0o644)
}

// seed makes gitDir a copy of the repository of one of the user's submodules, and of those inside it. The copy is
// built beside its place, so that a kill leaves no half of one.
func seed(userTree, gitDir string) error {
	if workspace.Exists(gitDir) {
		return seedSubmodules(userTree, gitDir)
	}
	draft := gitDir + ".loopguard-draft"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	g := git.In(context.Background(), userTree).WithEnv("GIT_ALLOW_PROTOCOL=file")
	// The copy fetches from where the user's submodule does, or from that submodule itself if it has no remote.
	upstream, err := g.Text("config", "--default", userTree, "remote.origin.url")
	if err != nil {
		return err
	}
	inDraft := "--git-dir=" + draft
	for _, args := range [][]string{
		{"clone", "--quiet", "--bare", "--no-hardlinks", "--origin=origin", "--", userTree, draft},
		// Git fetches a commit that no ref leads to, even if it has the commit.
		{inDraft, "fetch", "--quiet", "--update-shallow", "--no-recurse-submodules", "origin",
			"+refs/remotes/*:refs/remotes/*", "+HEAD:refs/loopguard/seed"},
		{inDraft, "config", "remote.origin.url", upstream},
		{inDraft, "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"},
		{inDraft, "config", "core.bare", "false"},
	} {
		if err := g.Run(nil, nil, args...); err != nil {
			return err
		}
	}
	if err := seedSubmodules(userTree, draft); err != nil {
		return err
	}
	return os.Rename(draft, gitDir)
}

// forbidPushes keeps each submodule's repository below dir from pushing, whether it was seeded or git has cloned it.
func forbidPushes(dir string) (err error) {
	// Every address starts with the empty text.
	const setting = "[url \"" + noPush + "\"]\n\tpushInsteadOf =\n"
	if config := read(dir, "config"); config != "" && has(dir, "HEAD") {
		if !strings.Contains(config, setting) {
			err = store.WriteFile(filepath.Join(dir, "config"), []byte(config+"\n"+setting), 0o644)
		}
		return errors.Join(err, forbidPushes(filepath.Join(dir, "modules")))
	}
	// A submodule's name may have slashes. Most projects have no such folder at all.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, forbidPushes(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
