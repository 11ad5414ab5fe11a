package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// backupSuffix names the copy of what --replace replaced. It lies beside the
// file, so that it can be restored on any machine.
const backupSuffix = ".loopguard-backup"

// content is what a file holds, or that there is none.
type content struct {
	Exists bool   `json:"exists"`
	Data   []byte `json:"data,omitempty"`
}

func holding(text string) content { return content{text != "", []byte(text)} }

// receipt lets uninstall give back the very bytes that were there, as long as
// the file has not changed since. Without one, it takes our part out by structure.
type receipt struct {
	V         store.Version `json:"v"`
	Path      string        `json:"path"`
	Original  content       `json:"original"`
	Installed string        `json:"installed"` // a digest
}

// madeFolder notes that install made a folder, which uninstall may therefore remove.
type madeFolder struct {
	V    store.Version `json:"v"`
	Path string        `json:"path"`
}

var (
	receipts    = store.Records[receipt]{Folder: "installs"}
	madeFolders = store.Records[madeFolder]{Folder: "folders"}
)

// Change is one file's part in an install or an uninstall.
type Change struct {
	Path          string
	before, after content
	mode          fs.FileMode
	onlyLink      bool     // a removal takes the link, and leaves what it leads to
	receipt       *receipt // to keep; without one, any old one is dropped
}

// Verb says what happens to the file.
func (c Change) Verb() string {
	switch {
	case !c.before.Exists:
		return "create"
	case !c.after.Exists:
		return "remove"
	}
	return "update"
}

// Diff shows the change, with the file called name.
func (c Change) Diff(name string) string {
	return string(diff.Diff(name, c.before.Data, name, c.after.Data))
}

// newChange refuses a file that its owner has made read-only, though a rename could replace it.
func newChange(path string, before, after content, executable bool) (Change, error) {
	c := Change{Path: path, before: before, after: after, mode: 0o644}
	if info, err := os.Stat(path); err == nil {
		c.mode = info.Mode().Perm()
	}
	if c.mode&0o200 == 0 {
		return c, errors.New("it is read-only")
	}
	if executable && c.mode&0o100 == 0 {
		c.mode |= 0o111
	}
	for dir := range workspace.Upward(filepath.Dir(path)) {
		if workspace.Exists(dir) && !workspace.IsDir(dir) {
			return c, fmt.Errorf("%s is in the way: it is not a folder", dir)
		}
	}
	return c, nil
}

// apply writes through a symlink, so that a link into a dotfiles repository stays one.
func (c Change) apply() error {
	file := workspace.Resolve(c.Path)
	if c.onlyLink {
		file = workspace.ResolveEntry(c.Path)
	}
	if !c.after.Exists {
		if err := os.Remove(file); err != nil {
			return err
		}
		removeFolders(filepath.Dir(file))
		_ = receipts.Delete(c.Path) // one that stays matches no later file, and there may be no state folder
		return nil
	}
	// The notes below only make a later uninstall exact, so the install goes on without them.
	for dir := range workspace.Upward(filepath.Dir(file)) {
		if workspace.Exists(dir) {
			break
		}
		_ = madeFolders.Put(dir, madeFolder{Path: dir})
	}
	restoreOwner := keepOwner(file)
	if err := store.WriteFile(file, c.after.Data, c.mode); err != nil {
		return err
	}
	if err := restoreOwner(); err != nil {
		return err
	}
	if c.receipt != nil {
		_ = receipts.Put(c.Path, *c.receipt)
	} else {
		_ = receipts.Delete(c.Path)
	}
	return nil
}

// removeFolders removes the empty folders, from dir upwards, that install made or that are the skill's own.
func removeFolders(dir string) {
	for folder := range workspace.Upward(dir) {
		_, made := madeFolders.Get(folder)
		inSkill := filepath.Base(strings.TrimSuffix(folder, string(filepath.Separator)+"scripts")) == call.Skill
		if !made && !inSkill || os.Remove(folder) != nil {
			return
		}
		_ = madeFolders.Delete(folder) // a note for a folder that is gone does no harm
	}
}
