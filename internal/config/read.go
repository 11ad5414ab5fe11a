package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// read applies a file's top-level table to c.
func (c *Config) read(top table) {
	c.readRules(top) // A rule that has strayed into another table must be taken out before that is read.
	top.table("delegation", c.Delegation.read)
	top.table("lifecycle", func(t table) { c.Lifecycle.Services = t.list("services", "a quoted name", anything) })
	top.table("stuck", func(t table) {
		t.count("note", &c.Stuck.Note, 0)
		t.count("deny", &c.Stuck.Deny, 0)
	})
	if top.file.inWorkspace {
		refuseUserOnly(top)
	}
	top.table("approvals", c.Approvals.read)
	top.tables("observers", c.readObserver)
	top.table("agents", c.readAgents)
	top.table("loop", c.readLoop)
	top.table("saves", c.Saves.read)
	top.table("restarts", func(t table) {
		t.count("max", &c.Restarts.Max, 0)
		t.duration("window", &c.Restarts.Window, 1)
	})
}

// userOnlyTables are the tables that only the user's own file may have. A cloned repository must not be able to make
// the hook run a command, or to switch approvals or saves off.
var userOnlyTables = []string{"approvals", "observers", "agents", "restarts", "saves"}

// refuseUserOnly reports and removes the tables that a workspace's file may not have.
func refuseUserOnly(top table) {
	for _, name := range slices.Sorted(maps.Keys(top.values)) {
		if slices.Contains(userOnlyTables, strings.ToLower(name)) {
			top.report(name, name+" is not allowed in a workspace's file and is skipped; move it to "+UserFile())
			delete(top.values, name)
		}
	}
}

func (a *Approvals) read(t table) {
	choose(t, "mode", &a.Mode, Manual, Smart, Off)
	choose(t, "surface", &a.Surface, Auto, CLI, Gateway)
	t.text("guardian", &a.Guardian)
	t.count("denial_breaker_threshold", &a.DenialThreshold, 0)
	t.duration("wait", &a.Wait, 0)
	if a.Wait > maxWait {
		t.report("wait", `approvals.wait must be at most "4m", which is used instead`)
		a.Wait = maxWait
	}
}

func (c *Config) readObserver(t table) {
	var o Observer
	t.text("command", &o.Command)
	known := []Event{PreApproval, PostApproval, StepFinished, RunFinished}
	for _, name := range t.list("events", "a quoted name", anything) {
		o.Events = append(o.Events, Event(name))
	}
	switch {
	case strings.TrimSpace(o.Command) == "":
		t.reportBadValue("", "an observer needs a command")
	case slices.ContainsFunc(o.Events, func(e Event) bool { return !slices.Contains(known, e) }):
		t.reportBadValue("events", fmt.Sprintf("an observer's events are %s", known))
	default:
		c.Observers = append(c.Observers, o)
	}
}

func (c *Config) readAgents(agents table) {
	c.Agents = map[string]Agent{}
	for _, name := range slices.Sorted(maps.Keys(agents.values)) {
		agents.table(name, func(t table) {
			a := Agent{Args: t.list("args", "a quoted string", anything)}
			t.text("command", &a.Command)
			c.Agents[name] = a
		})
	}
}

// readLoop applies the [loop] table. A workspace's file may name an agent that is built in or that the user has
// defined, but may not give a command of its own as one.
func (c *Config) readLoop(t table) {
	want, isAgent := "a quoted string", anything
	if t.file.inWorkspace {
		want = "an agent's name in a workspace's file, not a command"
		isAgent = func(spec string) bool {
			name, isWord := AgentName(spec)
			return isWord && (spec == "" || spec == none || t.file.isBuiltin(name) || c.Agents[name].Command != "")
		}
	}
	l := &c.Loop
	set(t, "worker", &l.Worker, want, isAgent)
	set(t, "planner", &l.Planner, want, isAgent)
	var first string
	set(t, "reviewer", &first, want, isAgent)
	reviewers := t.list("reviewers", want, isAgent)
	if first != "" {
		reviewers = slices.Insert(reviewers, 0, first)
	}
	l.Reviewers = reviewers
	t.text("verify", &l.Verify)
	t.text("setup", &l.Setup)
	t.count("max_rounds", &l.MaxRounds, 1)
	t.amount("max_cost", &l.MaxCost)
	t.duration("timeout", &l.Timeout, 1)
	t.duration("max_time", &l.MaxTime, 1)
	t.duration("idle_timeout", &l.IdleTimeout, 1)
	l.Protect = t.list("protect", "a valid glob", IsGlob)
	l.readAllow(t)
}

// readAllow applies loop.allow, which may be one choice or a list of them.
func (l *Loop) readAllow(t table) {
	name := t.spelling("allow")
	if lone, ok := t.values[name].(string); ok {
		t.values[name] = []any{lone}
	}
	isChoice := func(choice string) bool { return strings.TrimSpace(choice) != "" }
	if allow := t.list(name, `"all", "verify" or a command`, isChoice); allow != nil {
		l.Allow = atLeastVerify(allow)
	}
}

// atLeastVerify turns an empty list into one that allows only the verify command. Left empty, it would look like no
// setting at all.
func atLeastVerify(allow []string) []string {
	if len(allow) == 0 {
		return []string{AllowVerify}
	}
	return allow
}
