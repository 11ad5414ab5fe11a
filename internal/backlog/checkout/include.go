package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// included lists the user's ignored files that .worktreeinclude names.
func (r *Repo) included() ([]string, error) {
	const rules = ".worktreeinclude"
	if !workspace.Exists(filepath.Join(r.Root, rules)) {
		return nil, nil
	}
	names, err := r.git().List(nil, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+rules)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	for i, name := range names {
		names[i] = "./" + name // A leading colon would be pathspec magic.
	}
	ignored, err := r.git().List(names, "check-ignore", "-z", "--stdin")
	if git.AnsweredNo(err) {
		return nil, nil
	}
	return ignored, err
}

// Includes reports whether each checkout gets a copy of the user's ignored file at a path.
func (c Checkout) Includes(path string) bool {
	return c.repo.read() == nil && slices.Contains(c.repo.settings.included, "./"+path)
}

// ignoreIncluded keeps the copies of the user's files ignored in the checkout, whatever a task does to .gitignore.
func (c Checkout) ignoreIncluded() error {
	if len(c.repo.settings.included) == 0 {
		return nil
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace
	rules, _ := os.ReadFile(c.dotGit("info", "exclude")) // The user may have none.
	for _, name := range c.repo.settings.included {
		rules = append(rules, "\n"+escape(strings.TrimPrefix(name, "."))...)
	}
	return writeFile(c.dotGit("info", "exclude"), string(rules)+"\n")
}

// include copies in the files that .worktreeinclude names. It leaves a file that the commit has, and one that has
// survived the cleaning as a dependency.
func (c Checkout) include() (err error) {
	for _, name := range c.repo.settings.included {
		if !workspace.Exists(filepath.Join(c.Dir, name)) {
			err = errors.Join(err, copyEntry(filepath.Join(c.repo.Root, name), c.Dir, name))
		}
	}
	return err
}

// copyEntry copies a file or a link to a name in dir. It passes over anything else, and what would end up outside dir.
func copyEntry(from, dir, name string) error {
	to := filepath.Join(dir, name)
	info, err := os.Lstat(from)
	if err != nil || workspace.ResolveEntry(to) != to || strings.HasPrefix(name, "./.mam/") {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return workspace.PutLink(to, target)
	}
	content, _, err := store.Open(from)
	if errors.Is(err, store.ErrNotRegular) {
		return nil
	}
	if err != nil {
		return err
	}
	defer content.Close()
	return workspace.PutFile(to, content, info.Mode().Perm(), true)
}
