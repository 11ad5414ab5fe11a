package install

import (
	"slices"

	"loopguard/internal/host"
)

// Uninstall takes out what Install put in.
func Uninstall(opts Options) []Outcome {
	defer chownStateToUser()
	opts.Hosts = opts.installedFirst()
	edited := map[*host.Host][]string{}
	named := map[string]bool{} // hosts share skills
	outcomes := opts.applyToHosts(planUninstall, func(p place) []target {
		targets := opts.uninstallTargets(p)
		edited[p.Host] = opts.editedNotes(targets, named)
		return targets
	})
	for i, o := range outcomes {
		if !opts.User && o.Changes != nil && opts.place(o.Host).isUserLevel() {
			o.Notes = []string{"that is its file for every project"}
		}
		outcomes[i].Notes = append(o.Notes, edited[o.Host]...)
	}
	return outcomes
}

// IsInProject reports whether any of the hosts has the hook in the files of the project at root.
func IsInProject(root string, hosts []*host.Host) bool {
	return slices.ContainsFunc(hosts, func(h *host.Host) bool {
		p := place{h, root, false}
		return !p.isUserLevel() && p.mayHaveHook()
	})
}

// IsInHome reports whether any of the hosts has the hook in the user's own files.
func IsInHome(root string, hosts []*host.Host) bool {
	return slices.ContainsFunc(hosts, func(h *host.Host) bool { return place{h, root, true}.mayHaveHook() })
}

// mayHaveHook counts a file that cannot be read or parsed too, unless it plainly says nothing of loopguard.
func (p place) mayHaveHook() bool {
	return slices.ContainsFunc(p.hookTargets(), func(t target) bool {
		changes, err := planUninstall(t)
		entries, _ := t.readEntries()
		return len(changes) > 0 || err != nil || len(entries) > 0
	})
}

// hookTargets lists the files that an install may have put the hook in.
func (p place) hookTargets() []target {
	targets := p.obsoleteTargets()
	for _, file := range append(p.ignoredFiles(), p.hookFile()) {
		targets = append(targets, hookTarget(p.Host, file, ""))
	}
	return targets
}

// installedFirst puts the hosts that have the hook first. Hosts share skill folders, and the removal of a skill should
// be reported under a host that was really installed.
func (opts Options) installedFirst() []*host.Host {
	var installed, others []*host.Host
	for _, h := range opts.Hosts {
		if p := opts.place(h); len(p.entries(p.hookFile())) > 0 {
			installed = append(installed, h)
		} else {
			others = append(others, h)
		}
	}
	return append(installed, others...)
}

// editedNotes returns a note for each target that stays because the user has edited it. named holds the files that have
// a note already, and is added to.
func (opts Options) editedNotes(targets []target, named map[string]bool) (notes []string) {
	for _, t := range targets {
		if s, _ := t.readState(); t.editedByUser(s) && !named[t.resolved()] {
			named[t.resolved()] = true
			name := ShortPath(opts.Root, t.path)
			notes = append(notes, name+" stays in use, since you have edited it; delete it yourself")
		}
	}
	return notes
}

// uninstallTargets lists the files that an uninstall takes loopguard's part out of.
func (opts Options) uninstallTargets(p place) []target {
	targets := append(p.hookTargets(), p.sandboxTargets(p.installedBinary())...)
	if !opts.skillStillUsed(p) {
		targets = append(targets, skillTargets(p.skillDir())...)
	}
	return targets
}

// skillStillUsed reports whether a host that keeps its hook reads the same skill folder.
func (opts Options) skillStillUsed(p place) bool {
	skill := skillTargets(p.skillDir())[0].resolved()
	for _, h := range host.All {
		for _, other := range places(h, opts.Root) {
			isShared := skillTargets(other.skillDir())[0].resolved() == skill
			if isShared && !opts.uninstalls(other) && len(other.entries(other.hookFile())) > 0 {
				return true
			}
		}
	}
	return false
}

// uninstalls reports whether this uninstall takes the hook out of p.
func (opts Options) uninstalls(p place) bool {
	isAtSameLevel := p.inHome() == opts.place(p.Host).isUserLevel()
	return slices.Contains(opts.Hosts, p.Host) && isAtSameLevel && !opts.belongsToUserInstall(p.Host)
}
