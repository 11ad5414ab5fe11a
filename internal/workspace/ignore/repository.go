package ignore

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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
	// tracked lists the index in sorted order. Git is asked only when the answer is first needed.
	tracked func() []string
	// indexStamp changes whenever the index does, and isUnlisted is set once git has failed to list the index.
	indexStamp string
	isUnlisted atomic.Bool
}

func openRepository(ctx context.Context, root string) *repository {
	r := &repository{ctx: ctx, indexStamp: "none", tracked: func() []string { return nil }}
	if !workspace.IsRepository(root) {
		return r
	}
	// Naming the folder keeps git from taking the repository above for one that is broken.
	g := git.In(ctx, root).WithEnv("GIT_DIR=" + filepath.Join(root, ".git"))
	r.exists = true
	r.readSettings(g, root)
	r.indexStamp = fmt.Sprint(r.foldsCase, store.StampOf(filepath.Join(workspace.GitDir(root), "index")))
	r.tracked = sync.OnceValue(func() []string {
		names, err := g.List(nil, "ls-files", "-z")
		r.isUnlisted.Store(err != nil) // A broken repository tracks nothing.
		for i, name := range names {
			names[i] = r.spell(name)
		}
		slices.Sort(names)
		return names
	})
	return r
}

func (r *repository) readSettings(g git.Git, root string) {
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(store.Home(), ".config"))
	global := filepath.Join(configHome, "git", "ignore")
	// Git fails if neither key is set, and then the defaults hold.
	records, _ := g.List(nil, "config", "-z", "--get-regexp", `^core\.(excludesfile|ignorecase)$`)
	for _, record := range records {
		key, value, hasValue := strings.Cut(record, "\n")
		if key == "core.excludesfile" {
			if strings.HasPrefix(value, "~") || strings.HasPrefix(value, "%") {
				value, _ = g.Text("config", "--path", key) // A path that git cannot expand names no file.
			}
			global = workspace.Join(root, value)
		} else {
			r.foldsCase = !hasValue || slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		}
	}
	r.excludes = readRules(global)
	if common := workspace.CommonGitDir(root); common != "" {
		r.excludes += readRules(filepath.Join(common, "info", "exclude"))
	}
}

func (r *repository) spell(name string) string { return spell(name, r.foldsCase) }

// tracks reports whether the index has the path, or a file below it.
func (r *repository) tracks(path string) bool {
	names := r.tracked()
	if _, found := slices.BinarySearch(names, path); found {
		return true
	}
	i, _ := slices.BinarySearch(names, path+"/")
	return i < len(names) && strings.HasPrefix(names[i], path+"/")
}
