package install

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"loopguard/internal/host"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Options is what install or uninstall was asked to do.
type Options struct {
	Root    string
	Hosts   []*host.Host
	User    bool
	Binary  string // written into the hook line; empty to find it on PATH
	Replace bool
	DryRun  bool
}

// Outcome is what happened for one host. With Err, the host's files were left alone, apart from Changes.
type Outcome struct {
	Host    *host.Host
	Changes []Change
	Notes   []string // what the user would not expect
	Err     error
}

// Install merges the hook and the skill into each host.
func Install(r Options) []Outcome {
	defer giveStateBack()
	outcomes := r.each(r.installIn, func(p place) []target {
		hook := hookTarget(p.Host, p.file(), r.Binary)
		return slices.Concat([]target{hook}, p.obsoleteTargets(), skillTargets(p.skillDir()))
	})
	for i, o := range outcomes {
		if o.Err != nil || r.DryRun {
			continue
		}
		_ = o.Host.AwaitCall() // doctor says if the state folder cannot be written
		p := r.place(o.Host)
		text, _, _ := read(p.file())
		for _, problem := range p.dropsFile(text) {
			outcomes[i].Notes = append(outcomes[i].Notes, ShortPath(r.Root, p.file())+": "+problem+"; take that out")
		}
	}
	return outcomes
}

// Uninstall takes out what Install put in.
func Uninstall(r Options) []Outcome {
	defer giveStateBack()
	r.Hosts = r.installedFirst()
	edited := map[*host.Host][]string{}
	named := map[string]bool{} // hosts share skills
	outcomes := r.each(uninstallFrom, func(p place) []target {
		targets := r.leaving(p)
		edited[p.Host] = r.editedNotes(targets, named)
		return targets
	})
	for i, o := range outcomes {
		if !r.User && o.Changes != nil && r.place(o.Host).isUsers() {
			o.Notes = []string{"that is its file for every project"}
		}
		outcomes[i].Notes = append(o.Notes, edited[o.Host]...)
	}
	return outcomes
}

// installedFirst orders the hosts so that a skill which they share goes with one that was installed.
func (r Options) installedFirst() []*host.Host {
	var installed, others []*host.Host
	for _, h := range r.Hosts {
		if p := r.place(h); len(p.entries(p.file())) > 0 {
			installed = append(installed, h)
		} else {
			others = append(others, h)
		}
	}
	return append(installed, others...)
}

// editedNotes names the targets that stay because the user has edited them, unless they are named already.
func (r Options) editedNotes(targets []target, named map[string]bool) (notes []string) {
	for _, t := range targets {
		if s, _ := t.state(); t.editedByUser(s) && !named[t.resolved()] {
			named[t.resolved()] = true
			notes = append(notes, ShortPath(r.Root, t.path)+" stays in use, since you have edited it; delete it yourself")
		}
	}
	return notes
}

func (r Options) place(h *host.Host) place { return place{h, r.Root, r.User} }

// leaving lists the files that an uninstall takes its part out of.
func (r Options) leaving(p place) []target {
	targets := p.obsoleteTargets()
	for _, file := range append(p.unread(), p.file()) {
		targets = append(targets, hookTarget(p.Host, file, ""))
	}
	if !r.skillStillUsed(p) {
		targets = append(targets, skillTargets(p.skillDir())...)
	}
	return targets
}

// skillStillUsed reports whether a host that keeps its hook reads the same skill folder.
func (r Options) skillStillUsed(p place) bool {
	skill := skillTargets(p.skillDir())[0].resolved()
	for _, h := range host.All {
		for _, other := range places(h, r.Root) {
			isLeaving := slices.Contains(r.Hosts, h) && other.inHome() == r.place(h).isUsers() && !r.spares(h)
			isShared := skillTargets(other.skillDir())[0].resolved() == skill
			if !isLeaving && isShared && len(other.entries(other.file())) > 0 {
				return true
			}
		}
	}
	return false
}

// spares is true where a project's file is the user's, and --user has written it. A project must then leave it be.
func (r Options) spares(h *host.Host) bool {
	p := r.place(h)
	if r.User || !p.isUsers() {
		return false
	}
	return slices.ContainsFunc(p.entries(p.file()), func(e entry) bool {
		return e.Standard && e.program != "loopguard"
	})
}

// each plans all of a host's files before it writes one, so that a refusal leaves that host as it was.
func (r Options) each(plan func(target) ([]Change, error), targets func(place) []target) []Outcome {
	var outcomes []Outcome
	done := map[string]bool{} // hosts share skill folders, by name or through a link
	for _, h := range r.Hosts {
		o := Outcome{Host: h}
		if r.spares(h) {
			outcomes = append(outcomes, o)
			continue
		}
		left := slices.DeleteFunc(targets(r.place(h)), func(t target) bool { return done[t.resolved()] })
		changes, err := r.planAll(plan, left)
		for _, c := range changes {
			if !r.DryRun {
				err = c.apply()
			}
			if err != nil {
				err = hint.Add(err, writeHint(err))
				break
			}
			o.Changes, done[workspace.Resolve(c.Path)] = append(o.Changes, c), true
		}
		o.Err = err
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func writeHint(err error) string {
	if errors.Is(err, syscall.ENOSPC) {
		return "free some disk space, and run this again"
	}
	return "make the file and its folder writable, and run this again"
}

func (r Options) planAll(plan func(target) ([]Change, error), targets []target) ([]Change, error) {
	var all []Change
	for _, t := range targets {
		changes, err := plan(t)
		if err != nil {
			fix := "put that right, and run this again"
			if errors.Is(err, errTaken) {
				fix = "loopguard install --replace backs it up and takes its place; uninstall brings it back"
			}
			return nil, hint.Add(fmt.Errorf("%s was left alone: %w", ShortPath(r.Root, t.path), err), fix)
		}
		all = append(all, changes...)
	}
	return all, nil
}

// state is a target's file as it is now.
type state struct {
	content
	style
	text       string
	receipt    receipt
	hasReceipt bool
	untouched  bool // it is as install left it
}

func (t target) resolved() string { return workspace.Resolve(t.path) }

func (t target) isLink() bool { return t.resolved() != workspace.ResolveEntry(t.path) }

// emptySettings is valid as JSON and as YAML.
const emptySettings = "{}\n"

func (t target) state() (state, error) {
	data, exists, err := read(t.path)
	s := state{content: content{exists, []byte(data)}, style: styleOf(data)}
	s.text = s.strip(data)
	s.receipt, s.hasReceipt = receipts.Get(t.path)
	s.untouched = exists && s.receipt.Installed == store.Digest(data)
	return s, err
}

// editedByUser reports whether a file that is wholly ours has been changed by hand.
func (t target) editedByUser(s state) bool {
	whole, ok := t.editor.(wholeFile)
	return ok && s.Exists && s.hasReceipt && !s.untouched && s.text != whole.content
}

func (r Options) installIn(t target) ([]Change, error) {
	if t.obsolete {
		return uninstallFrom(t)
	}
	s, err := t.state()
	if err != nil {
		return nil, err
	}
	text, err := t.add(s.text, false)
	if err == nil && t.editedByUser(s) {
		err = errTaken
	}
	var changes []Change
	replaces := errors.Is(err, errTaken) && r.Replace
	if replaces {
		changes, err = backUp(t.path, s.content)
		if err == nil {
			text, err = t.add(s.text, true)
		}
	}
	if err != nil || text == s.text && s.Exists && (!t.executable || isExecutable(t.path)) {
		return nil, err
	}
	after := holding(text)
	if _, whole := t.editor.(wholeFile); !whole {
		after = holding(s.apply(text))
	}
	c, err := newChange(t.path, s.content, after, t.executable)
	c.receipt = &receipt{Path: t.path, Original: t.original(s, replaces), Installed: store.Digest(string(after.Data))}
	return append(changes, c), err
}

// original is what the file would be had loopguard never been installed.
func (t target) original(s state, replaces bool) content {
	if s.untouched {
		return s.receipt.Original
	}
	// A line that the user wrote is part of what they had. One that an install elsewhere wrote is not.
	entries, _ := t.entries(s.text)
	_, whole := t.editor.(wholeFile)
	fromInstall := whole || slices.ContainsFunc(entries, func(e entry) bool { return e.Standard })
	if without, err := t.remove(s.text, ""); err == nil && fromInstall && !replaces {
		return holding(s.apply(without))
	}
	return s.content
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

func backUp(path string, now content) ([]Change, error) {
	if _, exists, _ := read(path + backupSuffix); exists {
		return nil, fmt.Errorf("an earlier backup, %s, is in the way", path+backupSuffix)
	}
	c, err := newChange(path, content{}, now, false)
	c.Path += backupSuffix
	return []Change{c}, err
}

func uninstallFrom(t target) ([]Change, error) {
	s, err := t.state()
	if !s.Exists || err == nil && !strings.Contains(s.text, "loopguard") {
		return nil, nil
	}
	backup, hasBackup, backupErr := read(t.path + backupSuffix)
	if err := errors.Join(err, backupErr); err != nil {
		return nil, err
	}
	text, err := t.remove(s.text, styleOf(backup).strip(backup))
	if err != nil || text == s.text || t.editedByUser(s) { // the user's edits make it theirs
		return nil, err
	}
	after := holding(s.apply(text))
	if s.untouched {
		after = s.receipt.Original
	} else if _, whole := t.editor.(wholeFile); whole {
		after = holding(backup)
	} else if text == "" && s.receipt.Original.Exists {
		after = s.receipt.Original
	}
	// What a link leads to is the user's, even if install made it: they have taken it among their dotfiles.
	isTheirs := !after.Exists && t.isLink()
	if _, whole := t.editor.(wholeFile); isTheirs && !whole {
		after = holding(s.apply(emptySettings))
	}
	c, err := newChange(t.path, s.content, after, false)
	c.onlyLink = isTheirs && !after.Exists
	if !hasBackup {
		return []Change{c}, err
	}
	if info, err := os.Stat(t.path + backupSuffix); err == nil {
		c.mode = info.Mode().Perm()
	}
	return []Change{c, {Path: t.path + backupSuffix, before: holding(backup)}}, err
}
