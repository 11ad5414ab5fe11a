package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/config"
	"loopguard/internal/history/timeline"
	"loopguard/internal/hook/approval"
	"loopguard/internal/hook/session"
	"loopguard/internal/host"
	"loopguard/internal/loop/restarts"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/pause"
)

// statusReport is what loopguard status shows. Its JSON names are a promise to programs.
type statusReport struct {
	Workspace   string           `json:"workspace"`
	Loop        loopStatus       `json:"loop"`
	Invoked     []time.Time      `json:"skill_invoked"`
	PausedUntil time.Time        `json:"paused_until,omitzero"`
	Pending     int              `json:"pending"`
	Grants      []approval.Grant `json:"grants"`
	Denials     []denialStatus   `json:"denials"`
	Restarts    []restartStatus  `json:"restarts"`
	Saves       []savedJSON      `json:"saves"`
	// Checkpoints says why turns get no checkpoint here, or a reduced one.
	Checkpoints string           `json:"checkpoints,omitempty"`
	Problems    []config.Problem `json:"config_problems,omitempty"`

	// saves are the entries behind Saves, and archive is the history that they are from.
	saves   []timeline.Entry
	archive archive
}

// denialStatus is one conversation's denial breaker. Count is its denials in a row.
type denialStatus struct {
	Conversation string `json:"conversation"`
	Count        int    `json:"count"`
	Open         bool   `json:"open"`
}

// loopStatus is what the workspace's marker says. A stale marker's process has ended.
type loopStatus struct {
	Live    bool      `json:"live"`
	Stale   bool      `json:"stale_marker"`
	Run     string    `json:"run,omitempty"`
	PID     int       `json:"pid,omitempty"`
	Started time.Time `json:"started,omitzero"`
}

// showStatus gathers what governs the current workspace, and prints it. A part that cannot be read is left out, so that
// the rest is still shown.
func showStatus(_ []string, asJSON bool) error {
	root, err := guardedRoot()
	if err != nil {
		return err
	}
	r := statusReport{Workspace: root, Invoked: session.Invoked(root)}
	if m, found := marker.Read(root); found {
		live := m.Live()
		r.Loop = loopStatus{Live: live, Stale: !live, Run: m.Run, PID: m.PID, Started: m.Started}
	}
	r.PausedUntil, _ = pause.Until(root)
	c, problems := config.Load(root, host.IsAgent)
	r.Problems = problems
	r.addApprovals()
	r.addBreakers(&c)
	r.addHistory(c.Saves)
	if asJSON {
		r.Saves = r.archive.savesAsJSON(r.saves)
		return ui.JSON(r)
	}
	r.print()
	return nil
}

// addApprovals adds the number of open requests, and the grants of this workspace.
func (r *statusReport) addApprovals() {
	requests, grants, err := ledger().Standing()
	if err != nil {
		ui.Warn(program, err.Error())
	}
	r.Pending = len(requests)
	elsewhere := func(g approval.Grant) bool { return g.Workspace != r.Workspace }
	r.Grants = slices.DeleteFunc(append([]approval.Grant{}, grants...), elsewhere)
}

// addBreakers adds the denial and restart breakers that have counted anything lately.
func (r *statusReport) addBreakers(c *config.Config) {
	// The lists are empty and not nil, so that JSON has arrays.
	r.Denials, r.Restarts = []denialStatus{}, []restartStatus{}
	for _, s := range session.All() {
		if count := s.Denials.InARow(time.Now()); count > 0 {
			open := s.Denials.Warning(c.Approvals.DenialThreshold) != ""
			r.Denials = append(r.Denials, denialStatus{s.Conversation, count, open})
		}
	}
	for _, record := range restarts.All() {
		s := breakerOf(record.Name, record, c.Restarts, time.Now())
		if s.Open || s.Boots > 0 {
			r.Restarts = append(r.Restarts, s)
		}
	}
}

// addHistory adds this workspace's newest saves, and what its checkpoints lack.
func (r *statusReport) addHistory(settings config.Saves) {
	const newest = 3
	h, err := openHistory(r.Workspace, settings)
	if err != nil {
		return
	}
	r.archive = archive{h, workingFolder()}
	entries, _ := h.All() // The history and saves commands report those that cannot be read.
	r.saves = r.archive.savesHere(entries)
	r.saves = r.saves[:min(newest, len(r.saves))]

	r.Checkpoints = r.archive.whyNoCheckpoints()
	last := slices.IndexFunc(entries, r.archive.isOwnTurn)
	if r.Checkpoints == "" && last >= 0 && entries[last].Turn.Shortfall != "" {
		r.Checkpoints = "the last turn got " + entries[last].Turn.Shortfall
	}
}

// print prints the workspace and its loop, and then only the parts that have something to say.
func (r *statusReport) print() {
	printRow("workspace", r.Workspace)
	printRow("loop", r.Loop.String())
	for _, at := range r.Invoked {
		printRow("invoked", text.Length(time.Since(at))+
			" ago; that conversation's edits are denied until a loop has run, or until its next message")
	}
	if !r.PausedUntil.IsZero() {
		printRow("paused", "the delegation guard, until "+r.PausedUntil.Local().Format(time.TimeOnly))
	}
	if r.Pending > 0 {
		printRow("pending", text.Count(r.Pending, "request")+"; loopguard pending lists them")
	}
	for _, g := range r.Grants {
		printRow("grant", strings.TrimSpace(fmt.Sprintf("%s, %s %s", g.Key, g.Scope, g.Conversation)))
	}
	for _, d := range r.Denials {
		if d.Open {
			printRow("breaker", fmt.Sprintf("%d denials in a row in conversation %s", d.Count, d.Conversation))
		}
	}
	for _, s := range r.Restarts {
		printRow("restarts", s.String())
	}
	if r.Checkpoints != "" {
		printRow("history", r.Checkpoints)
	}
	for _, s := range r.saves {
		age := text.Length(time.Since(s.Time).Round(time.Second))
		printRow("save", fmt.Sprintf("%s, %s ago: %s", s.ID, age, r.archive.heldBy(s)))
	}
	for _, problem := range r.Problems {
		printRow("config", problem.String())
	}
}

func (l loopStatus) String() string {
	switch {
	case l.Live && l.Run != "":
		return fmt.Sprintf("live: run %s, pid %d", l.Run, l.PID)
	case l.Live:
		return fmt.Sprintf("live: pid %d", l.PID)
	case l.Stale:
		return "none (a stale marker is left, which blocks nothing)"
	}
	return "none"
}

// printRow prints one labelled line of status or explain. The value is escaped, since it may come from an agent.
func printRow(label, value string) { fmt.Printf("%-10s %s\n", label, text.Line(value)) }
