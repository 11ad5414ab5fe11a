// Package ignore says which files git ignores. It matches the rules itself, since a checkpoint asks about every file
// and must also work where there is no repository. Git is asked only for its settings and for what it tracks.
package ignore

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// FileName is the name of the file that holds a folder's own rules.
const FileName = ".gitignore"

// Folder is the rules that are in force in one folder. It may be used from several goroutines.
type Folder struct {
	// Path is where the folder is.
	Path string
	// Stamp changes whenever the rules do, so that a verdict can be cached.
	Stamp string

	repo     *repository
	dir      string    // from the repository's root, with a final slash unless it is the root
	patterns []pattern // of which the last match wins
	// ignoredBy is the pattern that ignores this folder or one above it. No rule can bring back what is inside.
	ignoredBy *pattern
}

// Top returns the rules at the top of a workspace. A repository that lies above dir has no say in them.
func Top(ctx context.Context, dir string) Folder {
	repo := openRepository(ctx, dir)
	f := Folder{Path: dir, repo: repo}
	if repo.foldsCase {
		f.Stamp = "any case"
	}
	return f.withRules(repo.excludes).withOwnFile()
}

// Below returns the rules of a folder at or below f.
func (f Folder) Below(dir string) Folder {
	names, isBelow := workspace.Relative(f.Path, dir)
	if !isBelow || names == "." {
		return f
	}
	for name := range strings.SplitSeq(names, "/") {
		f = f.Enter(name, func(string) bool { return true })
	}
	return f
}

// Enter returns the rules of the folder of that name in f. mayHold spares it a look for a file that is not there.
func (f Folder) Enter(name string, mayHold func(name string) bool) Folder {
	inner := f
	inner.Path = filepath.Join(f.Path, name)
	inner.dir = f.dir + f.repo.spell(name) + "/"
	inner.ignoredBy = f.match(name, true)
	if inner.ignoredBy != nil {
		inner.Stamp = "all"
	}
	// A nested repository has rules of its own, unless the outer one ignores it whole.
	if mayHold(".git") && workspace.IsRepository(inner.Path) && !f.Ignores(name, true) {
		return Top(f.repo.ctx, inner.Path)
	}
	if inner.ignoredBy == nil && mayHold(FileName) {
		return inner.withOwnFile()
	}
	return inner
}

func (f Folder) withOwnFile() Folder {
	file := filepath.Join(f.Path, FileName)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() { // Git follows no link here.
		return f
	}
	return f.withRules(readRules(file))
}

func (f Folder) withRules(text string) Folder {
	f.patterns = slices.Concat(f.patterns, parse(text, f.dir, f.repo.foldsCase))
	f.Stamp = store.Digest(f.Stamp, f.dir, text)
	return f
}

// match returns the pattern that ignores a name in the folder, or nil.
func (f Folder) match(name string, isFolder bool) *pattern {
	if f.ignoredBy != nil {
		return f.ignoredBy
	}
	name = f.repo.spell(name)
	for i := len(f.patterns) - 1; i >= 0; i-- {
		p := &f.patterns[i]
		if !p.matches(f.dir, name, isFolder) {
			continue
		}
		if p.isNegated {
			return nil
		}
		return p
	}
	return nil
}

// Matches reports whether the rules name a file or folder in f, whether or not git tracks it.
func (f Folder) Matches(name string, isFolder bool) bool { return f.match(name, isFolder) != nil }

// Tracks reports whether git tracks a file in f or, for a folder, any file below it.
func (f Folder) Tracks(name string) bool { return f.repo.tracks(f.dir + f.repo.spell(name)) }

// IndexStamp changes whenever the answers of Tracks may, so that they can be cached. It is "" if git has failed to
// give them.
func (f Folder) IndexStamp() string {
	if f.repo.isUnlisted.Load() {
		return ""
	}
	return store.Digest(f.repo.indexStamp, f.dir)
}

// Ignores reports whether git ignores a file or folder in f. It never ignores what it tracks.
func (f Folder) Ignores(name string, isFolder bool) bool {
	return f.Matches(name, isFolder) && !f.Tracks(name)
}

// InRepository reports whether the folder lies in a git repository.
func (f Folder) InRepository() bool { return f.repo.exists }

// IsSingledOut reports whether a rule that is about this very folder ignores it, or all that is in it. Both "dist/"
// and "dist/*" do. A rule for "data/" says nothing about data/out, and nor does the "*" of a repository of dotfiles.
func (f Folder) IsSingledOut() bool {
	const anyName = "any-name"
	if f.match(anyName, false) == nil {
		return false
	}
	parent, name := path.Split(strings.TrimSuffix(f.dir, "/"))
	return slices.ContainsFunc(f.patterns, func(p pattern) bool {
		switch {
		case p.isNegated:
			return false
		case p.base == f.dir:
			return p.isCatchAll()
		}
		return p.endsIn(name) && (p.matches(parent, name, true) || p.matches(f.dir, anyName, false))
	})
}
