package ignore

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// repository is what git has to say about one work tree. For a plain folder it says nothing.
type repository struct {
	ctx       context.Context
	exists    bool
	foldsCase bool
	// excludes is the text of the user's global rules, and then that of the repository's info/exclude.
	excludes string
	// tracked lists the index in sorted order. Git is asked only once a rule has matched something.
	tracked func() []string
}

func openRepository(ctx context.Context, root string) *repository {
	r := &repository{ctx: ctx, tracked: func() []string { return nil }}
	if !workspace.IsRepository(root) {
		return r
	}
	// Naming the folder keeps git from taking the repository above for one that is broken.
	g := git.In(ctx, root).WithEnv("GIT_DIR=" + filepath.Join(root, ".git"))
	r.exists = true
	r.readSettings(g, root)
	r.tracked = sync.OnceValue(func() []string {
		names, _ := g.List(nil, "ls-files", "-z") // A broken repository tracks nothing.
		if r.foldsCase {
			for i, name := range names {
				names[i] = r.fold(name)
			}
			slices.Sort(names)
		}
		return names
	})
	return r
}

func (r *repository) readSettings(g git.Git, root string) {
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(store.Home(), ".config"))
	global := filepath.Join(configHome, "git", "ignore")
	// Git fails if neither key is set, and then the defaults hold.
	records, _ := g.List(nil, "config", "-z", "--path", "--get-regexp", `^core\.(excludesfile|ignorecase)$`)
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		if key == "core.excludesfile" {
			global = workspace.Join(root, value)
		} else {
			r.foldsCase = slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		}
	}
	r.excludes = readRules(global)
	if common := workspace.CommonGitDir(root); common != "" {
		r.excludes += "\n" + readRules(filepath.Join(common, "info", "exclude"))
	}
}

func (r *repository) fold(name string) string {
	if r.foldsCase {
		return strings.ToLower(name)
	}
	return name
}

// tracks reports whether the index has the path, or a file below it.
func (r *repository) tracks(path string) bool {
	names := r.tracked()
	if _, found := slices.BinarySearch(names, path); found {
		return true
	}
	i, _ := slices.BinarySearch(names, path+"/")
	return i < len(names) && strings.HasPrefix(names[i], path+"/")
}
