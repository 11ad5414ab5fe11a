package install

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/redact"
	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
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
	defer giveStateBack()
	d := &doctor{root: root}
	found, anywhere := DetectHosts(root), false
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
	d.settings()
	return d.findings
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
		d.add(Note, "marker", ShortPath(d.root, m.Path)+" is stale; it blocks nothing",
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

// settings shows each value that a file has set on a line of its own, and the defaults together by their table.
func (d *doctor) settings() {
	var tables []string
	defaults := map[string][]string{}
	for _, s := range config.InEffect(d.root, host.IsAgent) {
		table, key, _ := strings.Cut(s.Key, ".")
		if s.From == nil {
			tables = append(tables, table)
			defaults[table] = append(defaults[table], key+" = "+s.Value)
			continue
		}
		for i, from := range s.From {
			s.From[i] = ShortPath(d.root, from)
		}
		d.add(OK, "config", s.Key+" = "+redact.Secrets(s.Value)+", from "+strings.Join(s.From, " and "), "")
	}
	for _, table := range slices.Compact(tables) {
		d.add(OK, "config", "["+table+"] by default: "+strings.Join(defaults[table], ", "), "")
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
