package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// read applies a file's top-level table to c.
//
// A cloned repository must not be able to make the hook run a command, or to switch approvals off, so a workspace's
// file may set only some tables. Its delegation.allow can still cover every file, so that case is reported.
func (c *Config) read(top table) {
	top.table("delegation", c.Delegation.read)
	top.table("lifecycle", func(t table) {
		c.Lifecycle.Services = append(c.Lifecycle.Services, t.list("services", "a quoted name", anything)...)
	})
	top.table("stuck", func(t table) {
		t.count("note", &c.Stuck.Note, 0)
		t.count("deny", &c.Stuck.Deny, 0)
	})
	top.tables("rules", c.readRule)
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

// refuseUserOnly reports and removes the tables that only the user's own file may have.
func refuseUserOnly(top table) {
	for _, name := range slices.Sorted(maps.Keys(top.values)) {
		if slices.Contains([]string{"approvals", "observers", "agents", "restarts", "saves"}, strings.ToLower(name)) {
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

func (c *Config) readRule(t table) {
	var r Rule
	t.text("match", &r.Match)
	t.text("reason", &r.Reason)
	choose(t, "action", &r.Action, Ask, Deny, Pass)
	switch {
	case strings.TrimSpace(r.Match) == "" || r.Action == "":
		t.report("", "a rule needs words to match, and an action: ask, deny or pass; it is skipped")
	case t.file.inWorkspace && r.Action == Pass:
		t.report("action", fmt.Sprintf("the pass rule for %q is not allowed in a workspace's file", r.Match))
	default:
		c.Rules = append(c.Rules, r)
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
			return isWord && (spec == "" || spec == "none" || t.file.isBuiltin(name) || c.Agents[name].Command != "")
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
	if reviewers != nil { // unlike other lists, the reviewers replace the earlier file's
		l.Reviewers = reviewers
	}
	t.text("verify", &l.Verify)
	l.readSetup(t)
	t.count("max_rounds", &l.MaxRounds, 1)
	t.amount("max_cost", &l.MaxCost)
	t.duration("timeout", &l.Timeout, 1)
	t.duration("max_time", &l.MaxTime, 1)
	t.duration("idle_timeout", &l.IdleTimeout, 1)
	l.Protect = append(l.Protect, t.list("protect", "a valid glob", IsGlob)...)
	l.readAllow(t)
}

// readSetup applies loop.setup. Only the user may turn set-up off, because their commit hooks may depend on it.
func (l *Loop) readSetup(t table) {
	if !t.file.inWorkspace {
		t.text("setup", &l.Setup)
		return
	}
	isCommand := func(command string) bool { return strings.TrimSpace(command) != NoSetup }
	set(t, "setup", &l.Setup, `a command in a workspace's file, not "none"`, isCommand)
}

// readAllow applies loop.allow. A workspace's list is kept apart, in Narrow, since it may only reduce what the user
// allows.
func (l *Loop) readAllow(t table) {
	name := t.spelling("allow")
	if lone, ok := t.values[name].(string); ok {
		t.values[name] = []any{lone}
	}
	isChoice := func(choice string) bool { return strings.TrimSpace(choice) != "" }
	allow := t.list(name, `"all", "verify" or a command`, isChoice)
	switch {
	case allow == nil:
	case !t.file.inWorkspace:
		l.Allow = atLeastVerify(allow)
	case slices.Contains(allow, AllowAll):
		t.report(name, `loop.allow = "all" is not allowed in a workspace's file, which may only narrow; it is skipped`)
	default:
		l.Narrow = atLeastVerify(allow)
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
