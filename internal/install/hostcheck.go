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

// installation is where one host has the hook.
type installation struct {
	host     *host.Host
	entries  []entry
	files    []string
	hasSkill bool
	onlyUser bool
}

func (i installation) install() string {
	if i.onlyUser {
		return "loopguard install --host " + i.host.Name + " --user"
	}
	return "loopguard install --host " + i.host.Name
}

// host reports whether h has the hook anywhere.
func (d *doctor) host(h *host.Host) bool {
	i := installation{host: h, onlyUser: true}
	d.off = nil
	for _, p := range places(h, d.root) {
		i.hasSkill = i.hasSkill || workspace.Exists(skillTargets(p.skillDir())[0].path)
		for _, file := range p.files() {
			if entries := d.file(p, file); len(entries) > 0 {
				i.entries, i.files = append(i.entries, entries...), append(i.files, ShortPath(d.root, file))
				i.onlyUser = i.onlyUser && p.user
			}
		}
	}
	if i.entries == nil {
		return d.misplaced(h)
	}
	if why := (host.Site{Host: h, Dir: d.root}).HooksOff(); why != "" && d.off == nil {
		problem, fix, _ := strings.Cut(why, "; ")
		d.add(Broken, h.Name, problem, fix)
	}
	d.findings = append(d.findings, d.off...)
	d.completeness(i)
	d.lastCall(h)
	return true
}

// misplaced reports a hook in a file that the host does not read.
func (d *doctor) misplaced(h *host.Host) bool {
	for _, p := range places(h, d.root) {
		files, why := p.unread(), "it reads "+ShortPath(d.root, p.file())+" instead"
		if variable := h.Setup.HomeVariable; p.inHome() && os.Getenv(variable) != "" {
			files, why = append(files, workspace.Join(d.root, p.Setup.User)), variable+" is set, so "+why
		}
		for _, file := range files {
			if len(p.entries(file)) > 0 {
				fix := installation{host: h, onlyUser: p.user}.install()
				d.add(Broken, h.Name, ShortPath(d.root, file)+" has the hook, but "+why, fix)
				return true
			}
		}
	}
	return false
}

func (d *doctor) completeness(i installation) {
	h, install := i.host, i.install()
	if !i.hasSkill {
		d.add(Note, h.Name, "the skill is not installed", install)
	}
	for _, problem := range coverageProblems(h, i.entries) {
		d.add(Broken, h.Name, problem, install+thenTrust(h))
	}
	if !slices.ContainsFunc(i.entries, func(e entry) bool { return kindOf(h, e) == call.Prompt }) {
		d.add(Note, h.Name, "no hook gets its prompts, so the guard may arm late", install)
	}
	tool := h.Tools.Required()[0]
	if len(slices.DeleteFunc(i.entries, func(e entry) bool { return !covers(h, e, tool) })) > 1 {
		d.add(Note, h.Name, "the hook is doubled, and runs twice for each call: "+strings.Join(i.files, ", "),
			"keep one: loopguard uninstall --host "+h.Name+", with or without --user")
	}
}

func (d *doctor) lastCall(h *host.Host) {
	if last, ok := h.LastCall(); ok {
		ago := time.Since(last.Time).Round(time.Second)
		d.add(OK, h.Name, fmt.Sprintf("last called %s ago, in %s", ago, last.Workspace), "")
	} else {
		d.add(Note, h.Name, "it has never called the hook", "have it run any command, then run loopguard doctor again")
	}
	_ = h.AwaitCall() // a state folder that cannot be written is reported below
}

// thenTrust is for a host that has to be told to trust each new entry.
func thenTrust(h *host.Host) string {
	if !h.Setup.HashesEntry {
		return ""
	}
	return ", then " + h.Setup.Step
}

// file checks one config file, or one folder of scripts, and returns its entries.
func (d *doctor) file(p place, file string) []entry {
	name := ShortPath(d.root, file)
	entries, err := hookTarget(p.Host, file, "").installed()
	text, _, _ := read(file)
	if err != nil && strings.Contains(text, "loopguard") {
		d.add(Broken, p.Name, name+": "+err.Error(), "mend the file")
	}
	for _, problem := range p.dropsFile(text) {
		d.off = append(d.off, Finding{Broken, p.Name, name + ": " + problem, "take that out of the file"})
	}
	if entries == nil {
		return nil
	}
	if obstacle := p.distrust(file, entries); obstacle.Why != "" {
		d.add(Broken, p.Name, name+": "+obstacle.Why, cmp.Or(obstacle.Fix, p.Setup.Step))
	}
	tried := map[string]bool{}
	for _, e := range entries {
		if kindOf(p.Host, e) == call.BeforeTool && !tried[e.Command] {
			tried[e.Command] = true
			d.try(p, name, e)
		}
	}
	return entries
}

func (d *doctor) try(p place, name string, e entry) {
	install := "loopguard install --host " + p.Name
	// A cloned repository must not get a program of its own run by a check.
	isLocal := !filepath.IsAbs(e.program) || workspace.Contains(d.root, workspace.Resolve(e.program))
	if !p.inHome() && (e.foreign || isLocal && e.program != "loopguard") {
		d.add(Note, p.Name, name+": the hook line is the project's own, so it was not run",
			install+" adds the standard one")
		return
	}
	argv, problem := child.Shell(e.Command), ""
	if thisSystem == windows {
		argv, problem = windowsArgv(p.Host, e)
	}
	if problem != "" {
		d.add(Broken, p.Name, name+": "+problem, installation{host: p.Host, onlyUser: p.user}.install())
		return
	}
	reply, err := host.RunSample(p.Host, argv)
	switch {
	case strings.Contains(reply, "Blocked"):
		d.add(OK, p.Name, name+": the hook denies a sample edit in a loop", "")
	case e.program == "loopguard" && !child.OnPath(e.program):
		d.add(Broken, p.Name, name+": loopguard is not on PATH, so every call passes",
			"put its folder on PATH, or use loopguard install --user")
	default:
		why := cmp.Or(text.Clip(strings.TrimSpace(reply), 200), cmp.Or(err, errors.New("no reply")).Error())
		d.add(Broken, p.Name, fmt.Sprintf("%s: %s did not deny a sample edit (%s)", name, e.program, why),
			"run "+install+" again, with --user if that is how it was installed")
	}
}
