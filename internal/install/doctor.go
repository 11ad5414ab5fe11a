package install

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/redact"
	"loopguard/internal/history"
	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/hint"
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

// doctor collects the findings about one workspace.
type doctor struct {
	root     string
	dir      string // where a host would be started
	findings []Finding
	// switchedOff holds the settings that switch off the hooks of the host that is being checked. Such a setting
	// may be in a file with no hook, so it is reported only once some file is known to have one.
	switchedOff []Finding
}

func (d *doctor) add(level Level, subject, message, fix string) {
	d.findings = append(d.findings, Finding{level, subject, message, fix})
}

// Doctor finds out whether the guards are really on for a host that is started in dir, in the workspace root.
func Doctor(root, dir string) []Finding {
	defer chownStateToUser()
	d := &doctor{root: root, dir: dir}
	inUse := DetectHosts(root)
	installedAnywhere := false
	for _, name := range host.Names() {
		h := host.Named(name)
		if d.checkHost(h) {
			installedAnywhere = true
		} else {
			d.checkUnhooked(h, slices.Contains(inUse, h))
		}
	}
	if !installedAnywhere {
		d.add(Broken, "hook", "it is installed for no host", "loopguard install")
	}
	d.checkWorkspace()
	d.checkConfig()
	d.checkState()
	d.listSettings()
	return d.findings
}

// checkWorkspace reports what keeps the guards or run_loop from working here, whatever the host.
func (d *doctor) checkWorkspace() {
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
}

// checkConfig reports the problems in loopguard's own config files.
func (d *doctor) checkConfig() {
	_ = config.KeepLastGood() // checkState reports a state folder that cannot be written.
	_, problems := config.Load(d.root, host.IsAgent)
	for _, problem := range problems {
		level := Note
		if problem.WeakensGuards() {
			level = Broken
		}
		d.add(level, "config", problem.String(), "correct that line")
	}
}

// checkState reports a state folder that this version cannot read or write.
func (d *doctor) checkState() {
	for _, file := range store.NewerRecords() {
		d.add(Broken, "state", file+": "+store.ErrNewer.Error(), "upgrade loopguard")
	}
	if err := stateWritable(); err != nil {
		d.add(Broken, "state", err.Error(), "make the folder writable, or point XDG_STATE_HOME at one that is")
		return
	}
	d.checkHistory()
}

// checkHistory reports a history in which nothing could be saved now, unless the user has turned saves off.
func (d *doctor) checkHistory() {
	c, _ := config.Load(d.root, host.IsAgent) // checkConfig has reported the problems.
	if !c.Saves.Enabled {
		return
	}
	h, err := history.Open(d.root, c.Saves)
	if err == nil {
		err = h.CheckRoom()
	}
	if err != nil {
		d.add(Broken, "history", "saves and checkpoints will fail: "+err.Error(), hint.Of(err))
	}
}

// listSettings lists the config in effect: each value that a file has set on its own line, and the defaults on one line
// for each table.
func (d *doctor) listSettings() {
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

// stateWritable tries to write a file in the state folder.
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
