package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

// state is a target's file as it is now.
type state struct {
	content
	style      fileStyle
	text       string // the content, normalized
	receipt    receipt
	hasReceipt bool
	untouched  bool // it is as install left it
}

// readState reads the file, and the receipt of the last install into it.
func (t target) readState() (state, error) {
	data, exists, err := readRaw(t.path)
	s := state{content: content{exists, []byte(data)}, style: styleOf(data)}
	s.text = s.style.normalize(data)
	s.receipt, s.hasReceipt = receipts.Get(t.path)
	s.untouched = exists && s.receipt.Installed == store.Digest(data)
	return s, err
}

// editedByUser reports whether a file that install wrote whole has since been changed by hand. With no receipt, as in a
// clone, it may just be another release's text. It then counts as edited if it adds to today's text, or if git says so.
func (t target) editedByUser(s state) bool {
	whole, isWhole := t.editor.(wholeFile)
	if !isWhole || !s.Exists || s.untouched || s.text == whole.content {
		return false
	}
	if s.hasReceipt || t.obsolete {
		return s.hasReceipt
	}
	text, ours := withoutProgram(s.text), withoutProgram(whole.content)
	if text == ours {
		return false
	}
	isTracked, isModified := stateInGit(t.resolved())
	return isModified || !isTracked && strings.Contains(text, ours)
}

// stateInGit reports whether git tracks a file, and whether it then differs from the last commit.
func stateInGit(path string) (isTracked, isModified bool) {
	g, name := git.In(context.Background(), filepath.Dir(path)), filepath.Base(path)
	if _, err := g.Text("cat-file", "-e", "HEAD:./"+name); err != nil {
		return false, false
	}
	return true, g.Run(nil, nil, "diff", "--quiet", "HEAD", "--", name) != nil
}

// isUpToDate reports whether the file already holds text, and is executable if it has to be.
func (t target) isUpToDate(s state, text string) bool {
	return s.Exists && text == s.text && (!t.executable || isExecutable(t.path))
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o100 != 0 || onWindows)
}

// planInstall returns the changes that install makes for one target: none if it is up to date, and a backup first if
// --replace has to take the place of someone else's work.
func (opts Options) planInstall(t target) ([]Change, error) {
	if t.obsolete {
		return planUninstall(t)
	}
	s, err := t.readState()
	if err != nil {
		return nil, err
	}
	text, err := t.add(s.text, false)
	if err == nil && t.editedByUser(s) {
		err = errTaken
	}
	var changes []Change
	replaces := errors.Is(err, errTaken) && opts.Replace
	if replaces {
		changes, err = backUp(t.path, s.content)
		if err == nil {
			text, err = t.add(s.text, true)
		}
	}
	if err != nil || t.isUpToDate(s, text) {
		return nil, err
	}
	after := contentOf(text)
	if !t.isWholeFile() {
		after = contentOf(s.style.restore(text))
	}
	c, err := newChange(t.path, s.content, after, t.executable)
	digest := store.Digest(string(after.Data))
	c.receipt = &receipt{Path: t.path, Original: t.originalContent(s, replaces), Installed: digest}
	return append(changes, c), err
}

// originalContent returns what the file would hold had loopguard never been installed, for the receipt.
func (t target) originalContent(s state, replaces bool) content {
	if s.untouched {
		return s.receipt.Original
	}
	// A line that the user wrote is part of what they had. One that an install elsewhere wrote is not.
	entries, _ := t.entries(s.text)
	fromInstall := t.isWholeFile() || slices.ContainsFunc(entries, func(e entry) bool { return e.Standard })
	if without, err := t.remove(s.text, ""); err == nil && fromInstall && !replaces {
		return contentOf(s.style.restore(without))
	}
	return s.content
}

// backUp returns the change that copies the file's content beside it. An earlier backup is never overwritten.
func backUp(path string, now content) ([]Change, error) {
	if _, exists, _ := readRaw(path + backupSuffix); exists {
		return nil, fmt.Errorf("an earlier backup, %s, is in the way", path+backupSuffix)
	}
	c, err := newChange(path, content{}, now, false)
	c.Path += backupSuffix
	return []Change{c}, err
}

// emptySettings is what stays in a settings file that may not be deleted. It is valid as JSON and as YAML.
const emptySettings = "{}\n"

// planUninstall returns the changes that take loopguard's part out of one target, and put back any backup.
func planUninstall(t target) ([]Change, error) {
	s, err := t.readState()
	if !s.Exists || err == nil && !strings.Contains(s.text, "loopguard") {
		return nil, nil
	}
	backup, hasBackup, backupErr := readRaw(t.path + backupSuffix)
	if err := errors.Join(err, backupErr); err != nil {
		return nil, err
	}
	text, err := t.remove(s.text, styleOf(backup).normalize(backup))
	if err != nil || text == s.text || t.editedByUser(s) { // the user's edits make it theirs
		return nil, err
	}
	after := t.contentAfterUninstall(s, text, backup)
	// What a link leads to is never deleted, even if install made it: the user has taken it among their dotfiles.
	// Settings are emptied instead, and of a whole file only the link is removed.
	keepsLinkedFile := !after.Exists && t.isLink()
	if keepsLinkedFile && !t.isWholeFile() {
		after = contentOf(s.style.restore(emptySettings))
	}
	c, err := newChange(t.path, s.content, after, false)
	c.onlyLink = keepsLinkedFile && t.isWholeFile()
	if !hasBackup {
		return []Change{c}, err
	}
	if info, err := os.Stat(t.path + backupSuffix); err == nil {
		c.mode = info.Mode().Perm()
	}
	return []Change{c, {Path: t.path + backupSuffix, before: contentOf(backup)}}, err
}

// contentAfterUninstall chooses what the file goes back to. rest is its text without loopguard's part.
func (t target) contentAfterUninstall(s state, rest, backup string) content {
	switch {
	case s.untouched:
		return s.receipt.Original
	case t.isWholeFile():
		return contentOf(backup)
	case rest == "" && s.receipt.Original.Exists: // The user has deleted whatever else was in it.
		return contentOf(s.style.restore(emptySettings))
	}
	return contentOf(s.style.restore(rest))
}
