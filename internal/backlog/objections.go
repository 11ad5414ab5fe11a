package backlog

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// This file finds what a commit should not hold without a person's word.

// largestFile is the size above which a new file belongs in LFS.
const largestFile = 10 << 20

// privateKey matches the start of a key in PEM, OpenSSH or PGP form, also inside a JSON string. It asks for a line of
// the key itself, so code that only names the heading does not match.
var privateKey = lazy.Regexp(
	`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[A-Z][\w-]*: [^\n]*)+[A-Za-z0-9+/]{40,}`)

// Objections says what is wrong with committing a task's changes, in one line for each kind of fault.
func (t *task) Objections(own *journal.Run, changes []tree.Change) (objections []string) {
	var copies, keys, links, large []string
	dependencies := t.unignoredDependencies(own)
	for _, c := range changes {
		if c.Ignored || c.Kind == tree.Removed {
			continue
		}
		isNew := c.Kind == tree.Added
		switch folder := dependencyFolderOf(c.Path); {
		case c.Withheld:
			copies = append(copies, c.Path)
		case isNew && folder != "":
			dependencies = append(dependencies, folder)
		case c.After.Kind == tree.Link && t.leadsOut(c.Path):
			links = append(links, c.Path)
		case isNew && c.After.Size > largestFile && !t.checkout.IsInLFS(c.Path):
			large = append(large, c.Path)
		case c.After.Kind == tree.File && t.gainsPrivateKey(own, c):
			keys = append(keys, c.Path)
		}
	}
	object := func(paths []string, why string) {
		if len(paths) > 0 {
			objections = append(objections, text.Line(text.Few(slices.Compact(paths), 5))+" "+why)
		}
	}
	object(copies, "was copied or moved here from where git does not look. It may be secret, so remove the copy or "+
		"move the file back, and write anew whatever the task needs")
	object(keys, "holds a private key: remove it, or have git ignore the file")
	object(dependencies, "is a dependency folder: have git ignore it")
	object(links, "is a link that leads out of the repository: remove it, or make it relative")
	object(large, "is new and over 10 MiB: remove it, have git ignore it, or store it in LFS")
	return objections
}

// dependencyFolderOf returns the node_modules folder that a file lies in, or "".
func dependencyFolderOf(file string) string {
	const name = "/node_modules/"
	if above, _, found := strings.Cut("/"+file, name); found {
		return strings.Trim(above+name, "/")
	}
	return ""
}

// unignoredDependencies lists the dependency folders that a worker has made and git does not ignore. No checkpoint
// holds their files, so they are not among the changes.
func (t *task) unignoredDependencies(own *journal.Run) []string {
	folders, _ := own.UnrecordedOutput() // The landing reads the same checkpoints, and reports a failure.
	return slices.DeleteFunc(folders, func(folder string) bool {
		return !checkout.IsDependencies(filepath.Join(t.checkout.Dir, folder))
	})
}

// leadsOut reports whether a link would lead out of a clone that lies anywhere else.
func (t *task) leadsOut(link string) bool {
	place := filepath.Join(t.checkout.Dir, link)
	target, err := os.Readlink(place)
	if err != nil {
		return false
	}
	isRooted := filepath.IsAbs(target) || path.IsAbs(target)
	climbsOut := !filepath.IsLocal(filepath.Join(filepath.Dir(link), target))
	return isRooted || climbsOut || !workspace.Contains(t.checkout.Dir, workspace.Resolve(place))
}

// gainsPrivateKey reports whether a file holds a key that it did not hold before.
func (t *task) gainsPrivateKey(own *journal.Run, c tree.Change) bool {
	after, _ := store.ReadFile(filepath.Join(t.checkout.Dir, c.Path), largestFile) // A larger file is no key.
	keys := privateKey().FindAllString(string(after), -1)
	if len(keys) == 0 {
		return false
	}
	before, _, _ := own.Recorder().Contents().Texts(t.ctx, tree.Change{Before: c.Before}) // Then every key is new.
	return slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(before, key) })
}
