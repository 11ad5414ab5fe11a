package install

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// installation is all that doctor has found of one host's hook, in the project and in the user's home.
type installation struct {
	entries  []entry
	files    []string
	hasSkill bool
	place    place // the first that has the hook
}

// checkHost checks the hook of one host, and reports whether the host has it in any file.
func (d *doctor) checkHost(h *host.Host) bool {
	var i installation
	d.switchedOff = nil
	usersWorks := false
	for _, p := range slices.Backward(places(h, d.root)) {
		i.hasSkill = i.hasSkill || workspace.Exists(skillTargets(p.skillDir())[0].path)
		first := len(d.findings)
		for _, file := range d.filesLoaded(p) {
			if entries := d.checkFile(p, file); len(entries) > 0 {
				i.entries = append(i.entries, entries...)
				i.files = append(i.files, ShortPath(d.root, file))
				i.place = cmp.Or(i.place, p)
			}
		}
		if usersWorks {
			makeNotes(d.findings[first:])
		}
		usersWorks = gapsIn(h, i.entries) == nil && !slices.ContainsFunc(d.findings[first:], isBroken)
	}
	if i.entries == nil {
		return d.checkMisplaced(h)
	}
	if why := (host.Site{Host: h, Dir: d.dir}).HooksOff(); why != "" && d.switchedOff == nil {
		problem, fix, _ := strings.Cut(why, "; ")
		d.add(Broken, h.Name, problem, fix)
	}
	d.findings = append(d.findings, d.switchedOff...)
	d.checkSandbox(h)
	d.checkCompleteness(i)
	d.checkLastCall(h)
	return true
}

func isBroken(f Finding) bool { return f.Level == Broken }

// makeNotes lowers what is broken in a project's hook to notes, since the user's own hook guards the project anyway.
func makeNotes(findings []Finding) {
	for i, f := range findings {
		if isBroken(f) {
			findings[i].Level, findings[i].Message = Note, f.Message+"; your own install guards this folder"
		}
	}
}

// projectFolder returns the folder in which the host, started here, would look for a project's settings.
func (d *doctor) projectFolder(h *host.Host) string {
	if h.Setup.StartFolderOnly {
		return d.dir
	}
	return d.root
}

// filesLoaded lists the files of a place from which the host, started here, would read hooks.
func (d *doctor) filesLoaded(p place) []string {
	files := p.files()
	if !p.inHome() {
		files[0] = place{p.Host, d.projectFolder(p.Host), false}.hookFile()
	}
	return files
}

// checkUnhooked reports a host that has no hook here. That is broken if the host can be started from this shell, or if
// the project has the hook in its main work tree only.
func (d *doctor) checkUnhooked(h *host.Host, seemsInUse bool) {
	fix := place{h, d.root, true}.installCommand()
	mainTree := filepath.Dir(workspace.CommonGitDir(d.root))
	switch {
	case workspace.IsLinkedWorktree(d.root) && IsInProject(mainTree, []*host.Host{h}):
		d.add(Broken, h.Name, "the hook is in the main work tree, and this one has none", fix)
	case h.CLI != "" && child.OnPath(h.CLI):
		d.add(Broken, h.Name, "it is on PATH, but has no hook", fix)
	case seemsInUse:
		d.add(Note, h.Name, "it seems to be in use, but has no hook", fix)
	}
}

// checkMisplaced looks for the hook in the files that the host does not read, and reports whether it found it.
func (d *doctor) checkMisplaced(h *host.Host) bool {
	for _, p := range places(h, d.root) {
		files, why := p.ignoredFiles(), "it reads "+ShortPath(d.root, p.hookFile())+" instead"
		if variable := h.Setup.HomeVariable; p.inHome() && os.Getenv(variable) != "" {
			files = append(files, workspace.Join(d.root, p.Setup.User))
			why = variable + " is set, so " + why
		}
		fix := p.installCommand()
		if !p.inHome() && d.projectFolder(h) != d.root {
			files, why = []string{p.hookFile()}, "it does not read that file when it is started in a subfolder"
			fix = place{h, d.root, true}.installCommand()
		}
		for _, file := range files {
			if len(p.entries(file)) > 0 {
				d.add(Broken, h.Name, ShortPath(d.root, file)+" has the hook, but "+why, fix)
				return true
			}
		}
	}
	return false
}

// checkCompleteness reports a missing skill, event or tool, and a hook that is installed twice.
func (d *doctor) checkCompleteness(i installation) {
	h, install := i.place.Host, i.place.installCommand()
	if !i.hasSkill {
		d.add(Note, h.Name, "the skill is not installed", install)
	}
	for _, problem := range coverageProblems(i.place, i.entries) {
		d.add(Broken, h.Name, problem, install+trustStep(h))
	}
	if !slices.ContainsFunc(i.entries, func(e entry) bool { return kindOf(h, e) == call.Prompt }) {
		d.add(Note, h.Name, "no hook gets its prompts, so the guard may arm late", install)
	}
	if !slices.ContainsFunc(i.entries, func(e entry) bool { return kindOf(h, e) == call.Stop }) {
		d.add(Note, h.Name, "no hook gets the end of a turn, so it lasts until the next prompt", install+trustStep(h))
	}
	tool := h.Tools.Required()[0]
	guarding := slices.DeleteFunc(i.entries, func(e entry) bool { return !guardsTool(h, e, tool) })
	if len(guarding) > 1 {
		d.add(Note, h.Name, "the hook is doubled, so each call starts it twice, and counts once: "+
			strings.Join(i.files, ", "), "")
	}
}

// checkLastCall says when the host last ran the hook, and has its next call recorded.
func (d *doctor) checkLastCall(h *host.Host) {
	if last, ok := h.LastCall(); ok {
		ago := time.Since(last.Time).Round(time.Second)
		d.add(OK, h.Name, fmt.Sprintf("last called %s ago, in %s", ago, last.Workspace), "")
	} else {
		d.add(Note, h.Name, "it has never called the hook", "have it run any command, then run loopguard doctor again")
	}
	_ = h.AwaitCall() // a state folder that cannot be written is reported below
}

// trustStep returns the end of a fix for a host that has to be told to trust each new entry, and "" for any other.
func trustStep(h *host.Host) string {
	if !h.Setup.HashesEntry {
		return ""
	}
	return ", then " + h.Setup.Step
}

// checkFile checks one config file, and returns its entries that run loopguard.
func (d *doctor) checkFile(p place, file string) []entry {
	name := ShortPath(d.root, file)
	entries, err := hookTarget(p.Host, file, "").readEntries()
	text, _, _ := readRaw(file)
	if err != nil && strings.Contains(text, "loopguard") {
		d.add(Broken, p.Name, name+": "+err.Error(), "mend the file")
	}
	for _, problem := range p.whyIgnored(text) {
		finding := Finding{Broken, p.Name, name + ": " + problem, "take that out of the file"}
		d.switchedOff = append(d.switchedOff, finding)
	}
	if entries == nil {
		return nil
	}
	d.checkTrust(p, file, entries)
	if p.isNotAwaited(entries) {
		d.add(Broken, p.Name, name+": "+notAwaited, p.installCommand())
	}
	tried := map[string]bool{}
	for _, e := range entries {
		if kindOf(p.Host, e) == call.BeforeTool && !tried[e.Command] {
			tried[e.Command] = true
			d.trySample(p, name, e)
		}
	}
	return entries
}

// checkTrust reports what would make the host skip a file's entries. If it would skip only the end of a turn, nothing
// is broken, because the next prompt ends the turn instead.
func (d *doctor) checkTrust(p place, file string, entries []entry) {
	name := ShortPath(d.root, file)
	p.root = d.projectFolder(p.Host)
	needed := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return kindOf(p.Host, e) == call.Stop })
	if obstacle := p.obstacle(file, needed); obstacle.Why != "" {
		d.add(Broken, p.Name, name+": "+obstacle.Why, cmp.Or(obstacle.Fix, p.Setup.Step))
	} else if obstacle := p.obstacle(file, entries); obstacle.Why != "" {
		d.add(Note, p.Name, name+": "+obstacle.Why, cmp.Or(obstacle.Fix, p.Setup.Step))
	}
}

// trySample runs an entry's line on a sample edit, which the hook must deny. name is the file that holds the entry.
func (d *doctor) trySample(p place, name string, e entry) {
	install := p.installCommand()
	if !p.mayRun(e) {
		d.add(Note, p.Name, name+": the hook line is the project's own, so it was not run",
			install+" adds the standard one")
		return
	}
	argv, problem := child.Shell(e.Command), ""
	if onWindows {
		argv, problem = windowsArgv(p.Host, e)
	}
	if problem != "" {
		d.add(Broken, p.Name, name+": "+problem, install)
		return
	}
	reply, err := host.RunSample(p.Host, argv)
	switch {
	case strings.Contains(reply, "Blocked"):
		d.add(OK, p.Name, name+": the hook denies a sample edit in a loop", "")
	case e.program == "loopguard" && !child.OnPath(e.program):
		d.add(Broken, p.Name, name+": loopguard is not on PATH, so every call passes",
			"put its folder on PATH, or run "+place{p.Host, p.root, true}.installCommand())
	default:
		why := cmp.Or(text.Clip(strings.TrimSpace(reply), 200), cmp.Or(err, errors.New("no reply")).Error())
		d.add(Broken, p.Name, fmt.Sprintf("%s: %s did not deny a sample edit (%s)", name, e.program, why),
			"run "+install+" again")
	}
}

// mayRun reports whether doctor may run an entry's line. A project's line is run only if it does nothing but call
// a loopguard from outside the project: checking a cloned repository must not run that repository's own code.
func (p place) mayRun(e entry) bool {
	if p.inHome() {
		return true
	}
	isOutside := filepath.IsAbs(e.program) && !workspace.Contains(p.root, workspace.Resolve(e.program))
	return !e.doesMore && (e.program == "loopguard" || isOutside)
}
