// Package install puts the hook and the skill into hosts, takes them out again, and checks them.
//
// A place is one host in a project or in the user's home. It has targets, which are files, and each target has an
// editor for its format. Editors only turn text into text. Their results become Changes, which are all planned before
// any is written, so that a dry run and a real one do the same up to the last step.
package install

import (
	"errors"
	"fmt"
	"slices"
	"syscall"

	"loopguard/internal/host"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Options says what to install or uninstall, and where.
type Options struct {
	Root    string // the workspace
	Hosts   []*host.Host
	User    bool   // use the user's files, and not the project's
	Binary  string // written into the hook line; empty to find it on PATH
	Replace bool   // back up and replace what is in the way
	DryRun  bool
}

// Outcome is what happened for one host. If Err is set, Changes lists the files that were written before the error.
type Outcome struct {
	Host    *host.Host
	Changes []Change
	Notes   []string // what the user would not expect
	Err     error
}

// Install merges the hook and the skill into each host.
func Install(opts Options) []Outcome {
	defer chownStateToUser()
	outcomes := opts.applyToHosts(opts.planInstall, func(p place) []target {
		hook := hookTarget(p.Host, p.hookFile(), opts.Binary)
		sandbox := p.sandboxTargets(opts.Binary)
		return slices.Concat([]target{hook}, p.obsoleteTargets(), sandbox, skillTargets(p.skillDir()))
	})
	for i, o := range outcomes {
		if o.Err != nil || opts.DryRun {
			continue
		}
		_ = o.Host.AwaitCall() // doctor says if the state folder cannot be written
		p := opts.place(o.Host)
		if p.sandboxTargets("") != nil {
			note := o.Host.Title + " runs hooks inside its sandbox. The sandbox may now read the transcripts " +
				"and loopguard's config, and write " + ShortPath(opts.Root, store.StateDir())
			outcomes[i].Notes = append(outcomes[i].Notes, note)
		}
		text, _, _ := readRaw(p.hookFile())
		for _, problem := range p.whyIgnored(text) {
			note := ShortPath(opts.Root, p.hookFile()) + ": " + problem + "; take that out"
			outcomes[i].Notes = append(outcomes[i].Notes, note)
		}
	}
	return outcomes
}

func (opts Options) place(h *host.Host) place { return place{h, opts.Root, opts.User} }

// belongsToUserInstall reports whether the project's file for h is really the user's own, and holds a hook that a
// user-level install wrote. A command that is meant for the project must leave that hook alone.
func (opts Options) belongsToUserInstall(h *host.Host) bool {
	p := opts.place(h)
	return !opts.User && p.isUserLevel() && p.installedBinary() != ""
}

// applyToHosts plans and makes the changes for each host. It plans all of a host's files before it writes any, so that
// a refusal leaves that host as it was.
func (opts Options) applyToHosts(plan func(target) ([]Change, error), targets func(place) []target) []Outcome {
	var outcomes []Outcome
	done := map[string]bool{} // hosts share skill folders, by name or through a link
	for _, h := range opts.Hosts {
		o := Outcome{Host: h}
		if opts.belongsToUserInstall(h) {
			outcomes = append(outcomes, o)
			continue
		}
		left := slices.DeleteFunc(targets(opts.place(h)), func(t target) bool { return done[t.resolved()] })
		changes, err := opts.planAll(plan, left)
		for _, c := range changes {
			if !opts.DryRun {
				err = c.apply()
			}
			if err != nil {
				err = hint.Add(err, writeHint(err))
				break
			}
			o.Changes = append(o.Changes, c)
			done[workspace.Resolve(c.Path)] = true
		}
		o.Err = err
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// writeHint returns the fix for an error in writing a file.
func writeHint(err error) string {
	if errors.Is(err, syscall.ENOSPC) {
		return "free some disk space, and run this again"
	}
	return "make the file and its folder writable, and run this again"
}

// planAll collects the changes for all the targets, or fails at the first file that cannot be changed.
func (opts Options) planAll(plan func(target) ([]Change, error), targets []target) ([]Change, error) {
	var all []Change
	for _, t := range targets {
		changes, err := plan(t)
		if err != nil {
			fix := "put that right, and run this again"
			if errors.Is(err, errTaken) {
				fix = "loopguard install --replace backs it up and takes its place; uninstall brings it back"
			}
			return nil, hint.Add(fmt.Errorf("%s was left alone: %w", ShortPath(opts.Root, t.path), err), fix)
		}
		all = append(all, changes...)
	}
	return all, nil
}
