package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// PrepareCheckout copies into a task's checkout the hosts' project settings that the user's workspace, origin, has and
// the checkout does not track, so that their rules and hooks hold there too. Git ignores the copies, so they are never
// committed and count as no change. dir is the checkout's root, or the folder in it where the agents start.
//
// Call it for each task, after the checkout is cleaned and before noting which ignored files it has. It undoes what an
// earlier worker did to the copies, and removes those whose original has gone.
func PrepareCheckout(origin, dir string) error {
	root := workspace.Root(dir)
	c := checkout{root: root, git: git.In(context.Background(), root).WithEnv("GIT_LITERAL_PATHSPECS=1")}
	originals := c.findOriginals(origin, workspace.Resolve(dir))
	if err := c.replaceCopies(originals); err != nil {
		return fmt.Errorf("copying the agents' project settings into the checkout: %w", err)
	}
	return nil
}

// checkout is the work tree of a task. Its methods name files from its root, with slashes.
type checkout struct {
	root string
	git  git.Git
}

// original is a file of settings in the user's workspace, with the name that its copy gets in the checkout.
type original struct{ path, name string }

// projectSettings lists the files and folders, below a project's folder, from which any host reads rules or hooks.
func projectSettings() (names []string) {
	for _, h := range host.All {
		names = append(names, h.Setup.Project)
		names = slices.Concat(names, h.Setup.Preferred, h.Setup.Also)
	}
	for _, d := range drivers {
		names = append(names, d.projectSettings...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || name[0] == '~' })
	slices.Sort(names)
	return slices.Compact(names)
}

// findOriginals lists the user's files of settings for start, a folder of the checkout, and for each folder above it.
func (c checkout) findOriginals(origin, start string) (found []original) {
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // most of the names are missing, and a host could not read the others either
		}
		if entry.IsDir() && oneOf(entry.Name(), "node_modules", ".git") {
			return fs.SkipDir
		}
		source := filepath.Join(origin, name)
		info, err := os.Stat(source)
		if place, ok := c.placeFor(name); ok && err == nil && info.Mode().IsRegular() {
			found = append(found, original{path: source, name: place})
		}
		return nil
	}
	for folder := range workspace.Upward(start) {
		prefix, isInside := workspace.Relative(c.root, folder)
		if !isInside {
			break
		}
		for _, name := range projectSettings() {
			_ = fs.WalkDir(os.DirFS(origin), path.Join(prefix, name), visit) // visit returns no error
		}
	}
	slices.SortFunc(found, func(a, b original) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(found, func(a, b original) bool { return a.name == b.name })
}

// placeFor follows the links in the folders of a name. It reports false if they lead out of the checkout or into a
// submodule, where nothing may be written, or if the name cannot be put in a rule for git.
func (c checkout) placeFor(name string) (string, bool) {
	target := workspace.ResolveEntry(filepath.Join(c.root, name))
	place, _ := workspace.Relative(c.root, target)
	return place, workspace.Root(filepath.Dir(target)) == c.root && !strings.ContainsAny(place, "\r\n")
}

// replaceCopies makes the checkout's copies match the originals. It starts no git for a project that has none.
func (c checkout) replaceCopies(originals []original) error {
	excludes, err := readExcludes(c.root)
	if err != nil {
		return err
	}
	names := slices.Concat(excludes.copies, namesOf(originals))
	if len(names) == 0 {
		return nil
	}
	tracked, err := c.listFiles(names, "--cached")
	if err != nil {
		return err
	}
	for _, name := range excludes.copies {
		if place, ok := c.placeFor(name); ok && place == name && !slices.Contains(tracked, name) {
			if err := os.RemoveAll(filepath.Join(c.root, name)); err != nil {
				return err
			}
		}
	}
	originals = slices.DeleteFunc(originals, func(o original) bool { return slices.Contains(tracked, o.name) })
	// The rules are written before the copies, so that a kill never leaves a copy that git would commit.
	excludes.copies = namesOf(originals)
	if err := excludes.write(); err != nil {
		return err
	}
	for _, o := range originals {
		if err := c.copyIn(o); err != nil {
			return err
		}
	}
	return c.hideFromGit(excludes)
}

func namesOf(originals []original) (names []string) {
	for _, o := range originals {
		names = append(names, o.name)
	}
	return names
}

// listFiles returns those of the names that git ls-files lists with the given options.
func (c checkout) listFiles(names []string, options ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil // git would list every file
	}
	return c.git.List(nil, slices.Concat([]string{"ls-files", "-z"}, options, []string{"--"}, names)...)
}

// copyIn copies a file's content, and never a link to it, through which a worker would change the user's settings.
func (c checkout) copyIn(o original) error {
	source, info, err := store.Open(o.path)
	if err != nil {
		return err
	}
	defer source.Close()
	target := filepath.Join(c.root, o.name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return workspace.PutFile(target, source, info.Mode().Perm(), true)
}

// hideFromGit deals with the copies that git still sees, because a "!" rule in a .gitignore outranks the exclude file.
// A .gitignore beside such a copy outranks that rule in turn, but one that the project has may not be changed.
func (c checkout) hideFromGit(excludes excludeFile) error {
	seen, err := c.listFiles(excludes.copies, "--others", "--exclude-standard")
	if err != nil || len(seen) == 0 {
		return err
	}
	for _, name := range seen {
		beside := path.Join(path.Dir(name), ".gitignore")
		file := filepath.Join(c.root, beside)
		if !slices.Contains(excludes.copies, beside) && workspace.Exists(file) {
			err := errors.New(name + " is not committed, and a \"!\" rule in a .gitignore would have a task commit it")
			return hint.Add(err, "commit the file, or have git ignore it")
		}
		rules := ignoreRule(".gitignore") + "\n" + ignoreRule(path.Base(name)) + "\n"
		if err := store.Append(file, []byte(rules)); err != nil {
			return err
		}
		excludes.copies = append(excludes.copies, beside)
	}
	return excludes.write()
}
