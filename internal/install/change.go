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

// contentOf returns the content of a file that holds text. Empty text means that there is no file.
func contentOf(text string) content { return content{text != "", []byte(text)} }

// receipt lets uninstall give back the very bytes that were there, as long as the file has not changed since the
// install. Without a receipt, uninstall edits loopguard's part out.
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

// Diff returns the change as a unified diff, in which the file is called name.
func (c Change) Diff(name string) string {
	return string(diff.Diff(name, c.before.Data, name, c.after.Data))
}

// newChange plans to write a file, and keeps the file's mode. It refuses a file that its owner has made read-only,
// although a rename could replace it.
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

// apply makes the change and keeps its receipt. It writes through a symlink, so that a link into a dotfiles repository
// stays a link.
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
		// An error is harmless: a receipt that stays matches no later file, and there may be no state folder.
		_ = receipts.Delete(c.Path)
		return nil
	}
	// The records of folders and the receipt only make a later uninstall exact, so their errors are ignored.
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
		isOurs := made || inSkill
		if !isOurs || os.Remove(folder) != nil {
			return
		}
		_ = madeFolders.Delete(folder) // a note for a folder that is gone does no harm
	}
}
