package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/pause"
)

// Level is how much a Finding matters.
type Level string

// Only Broken means that something which should guard does not.
const (
	OK     Level = "ok"
	Note   Level = "note"
	Broken Level = "broken"
)

// Finding is one thing that Doctor looked at.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

type doctor struct {
	root     string
	findings []Finding
	// off is what switches the host's hooks off. It may stand in a file that has none,
	// and matters only if another has.
	off []Finding
}

func (d *doctor) add(level Level, subject, message, fix string) {
	d.findings = append(d.findings, Finding{level, subject, message, fix})
}

// Doctor finds out whether the guards are really on in a workspace.
func Doctor(root string) []Finding {
	d := &doctor{root: root}
	found, anywhere := Found(root), false
	for _, name := range host.Names() {
		h := host.Named(name)
		if d.host(h) {
			anywhere = true
		} else if slices.Contains(found, h) {
			d.add(Note, name, "it seems to be in use, but has no hook", "loopguard install --host "+name)
		}
	}
	if !anywhere {
		d.add(Broken, "hook", "it is installed for no host", "loopguard install")
	}
	d.workspace()
	return d.findings
}

// host reports whether h has the hook anywhere.
func (d *doctor) host(h *host.Host) bool {
	var all []entry
	var files []string
	hasSkill, onlyUser := false, true
	d.off = nil
	for _, p := range places(h, d.root) {
		hasSkill = hasSkill || workspace.Exists(skillTargets(p.skillDir())[0].path)
		for _, file := range p.files() {
			if entries := d.file(p, file); len(entries) > 0 {
				all, files = append(all, entries...), append(files, Short(d.root, file))
				onlyUser = onlyUser && p.user
			}
		}
	}
	if all == nil {
		return false
	}
	d.findings = append(d.findings, d.off...)
	install := "loopguard install --host " + h.Name
	if onlyUser {
		install += " --user"
	}
	problems, note := coverage(h, all)
	for _, problem := range problems {
		d.add(Broken, h.Name, problem, install)
	}
	if note != "" {
		d.add(Note, h.Name, note, install+thenTrust(h))
	}
	if !slices.ContainsFunc(all, func(e entry) bool { return kindOf(h, e) == call.Prompt }) {
		d.add(Note, h.Name, "no hook gets its prompts, so the guard may arm late", install)
	}
	tool := h.Tools.Required()[0]
	if len(slices.DeleteFunc(all, func(e entry) bool { return !covers(h, e, tool) })) > 1 {
		d.add(Note, h.Name, "the hook is doubled, and runs twice for each call: "+strings.Join(files, ", "),
			"keep one: loopguard uninstall --host "+h.Name+", with or without --user")
	}
	if !hasSkill {
		d.add(Note, h.Name, "the skill is not installed", install)
	}
	if last, ok := h.LastCall(); ok {
		ago := time.Since(last.Time).Round(time.Second)
		d.add(OK, h.Name, fmt.Sprintf("last called %s ago, in %s", ago, last.Workspace), "")
	} else {
		d.add(Note, h.Name, "it has never called the hook", "send it any message, then run loopguard doctor again")
	}
	return true
}

// thenTrust is for a host that has to be told to trust each new entry.
func thenTrust(h *host.Host) string {
	if h.Setup.Distrust == nil || h.Setup.ProjectStep {
		return ""
	}
	return ", then " + h.Setup.Step
}

// file checks one config file, or one folder of scripts, and returns its entries.
func (d *doctor) file(p place, file string) (entries []entry) {
	name := Short(d.root, file)
	for _, t := range hookTargets(p.Host, file, "") {
		found, err := t.installed()
		text, _, _ := read(t.path)
		if err != nil && strings.Contains(text, "loopguard") {
			d.add(Broken, p.Name, name+": "+err.Error(), "mend the file")
		}
		if len(found) > 0 && t.executable && !isExecutable(t.path) {
			d.add(Broken, p.Name, Short(d.root, t.path)+" is not executable", "loopguard install --host "+p.Name)
		}
		for _, problem := range p.dropsFile(text) {
			d.off = append(d.off, Finding{Broken, p.Name, name + ": " + problem, "take that out of the file"})
		}
		entries = append(entries, found...)
	}
	if entries == nil {
		return nil
	}
	if why := p.distrust(file, entries); why != "" {
		d.add(Broken, p.Name, name+": "+why, p.Setup.Step)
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
	reply, err := runSample(p.Host, e.Command)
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

// runSample runs a hook line on an edit in a scratch workspace, in which this process poses as a loop.
func runSample(h *host.Host, line string) (string, error) {
	dir, err := os.MkdirTemp("", "loopguard-doctor")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "marker")
	if err := os.WriteFile(file, fmt.Appendf(nil, "pid=%d\n", os.Getpid()), 0o600); err != nil {
		return "", err
	}
	lock, err := store.Lock(file+".lock", 0)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	argv := child.Shell(line)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(cmd.Environ(), marker.Env+"="+file, "LOOPGUARD_OFF=")
	for _, name := range append(host.ProjectVariables(), "XDG_STATE_HOME", "XDG_CONFIG_HOME") {
		cmd.Env = append(cmd.Env, name+"="+dir)
	}
	cmd.Stdin = strings.NewReader(cmp.Or(h.Setup.Sample, `{"tool_name":`+text.Quote(h.Tools.Edit[0])+`}`))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (d *doctor) workspace() {
	if os.Getenv("LOOPGUARD_OFF") == "1" {
		d.add(Broken, "hook", "LOOPGUARD_OFF=1 makes it pass everything",
			"unset LOOPGUARD_OFF before you start the host")
	}
	if !child.OnPath("run_loop") {
		d.add(Note, "run_loop", "it is not on PATH", "put the folder that holds it on PATH")
	}
	if m, ok := marker.Read(d.root); ok && !m.Live() {
		d.add(Note, "marker", Short(d.root, m.Path)+" is stale; it blocks nothing",
			"delete it, or let the next loop replace it")
	}
	if until, paused := pause.Until(d.root); paused {
		d.add(Note, "pause", "the delegation guard is paused until "+until.Local().Format(time.TimeOnly),
			"loopguard unpause")
	}
	_, problems := config.Load(d.root, host.IsAgent)
	for _, problem := range problems {
		level := Note
		if problem.Fatal || problem.Unguards {
			level = Broken
		}
		d.add(level, "config", problem.String(), "correct that line")
	}
	for _, file := range store.NewerRecords() {
		d.add(Broken, "state", file+": "+store.ErrNewer.Error(), "upgrade loopguard")
	}
	if err := stateWritable(); err != nil {
		d.add(Broken, "state", err.Error(), "make the folder writable, or point XDG_STATE_HOME at one that is")
	}
}

func stateWritable() error {
	path, err := store.StatePath("doctor")
	if err == nil {
		err = store.WriteFile(path, []byte("{}"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("prompts, approvals and the log cannot be stored: %w", err)
	}
	return os.Remove(path)
}
