// Package host is all that is known of each agent host: its payloads and replies, its
// transcript, and where its hooks are set and trusted. A host is one file here, and one entry in All.
package host

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// Host is one agent host.
type Host struct {
	Name  string // as given to --host
	Title string
	// CLI is the program that runs the host without a person at its prompt, or "" if there is none.
	CLI   string
	Tools *Tools
	// OwnDirs are globs for the plans and memory that the host keeps, from ~ or from the workspace root.
	OwnDirs   []string
	Setup     Setup
	Sandboxes []Sandbox

	// These keep every hook from running.
	offVariables []string
	hooksOff     func(Site) string

	projectVariable string
	imitator        bool // it runs Claude Code's hooks too

	// detect recognises a payload by keys that no host before it in All sends.
	detect func(p rawjson.Object) bool
	decode func(h *Host, p rawjson.Object) call.Call
	encode func(c call.Call, v call.Verdict) Reply
	// record reads one transcript line, and reports whether it is a message that the user typed.
	record func(line gjson.Result) (call.Message, bool)
}

// Reply is all that the host reads from the hook.
type Reply struct {
	Stdout, Stderr string
	Exit           int
}

// All lists the hosts in the order in which payloads are tested.
var All = []*Host{
	&antigravity, &windsurf, &cline, &cursor, &hermes, &opencode, &kilo, &pi,
	&droid, &gemini, &codex, &qwen, &vscode, &copilot, &devin, &claude,
}

// Named returns the host with that name, or nil.
func Named(name string) *Host {
	if i := slices.IndexFunc(All, func(h *Host) bool { return h.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// Names lists what --host accepts.
func Names() []string {
	var names []string
	for _, h := range All {
		names = append(names, h.Name)
	}
	slices.Sort(names)
	return names
}

// Fallback answers input that says nothing of its host. It is the one host that
// blocks on a reply that it does not know, and the others ignore its pass.
func Fallback() *Host { return &antigravity }

// Decode finds the host of a valid JSON object and decodes it. named, which may be nil, is the host on the hook's line.
func Decode(payload string, named *Host) (*Host, call.Call) {
	p := rawjson.Fields(gjson.Parse(payload))
	h := identify(p, named)
	c := h.decode(h, p)
	// Hosts run each other's hook files, so the name can be wrong. But one stray key does not make it so.
	if named != nil && h != named && !h.isImitating(p, named) {
		if own := named.decode(named, p); named.couldSend(own) && len(own.Actions) >= len(c.Actions) {
			own.Asking = min(own.Asking, c.Asking) // should it be the other after all, that may run what is asked about
			h, c = named, own
		}
	}
	c.OwnDirs = append(c.OwnDirs, h.OwnDirs...)
	return h, c
}

// HookFiles yields each file that may hold the hook.
func (h *Host) HookFiles(yield func(string) bool) {
	for _, files := range [...][]string{{h.Setup.Project, h.Setup.User}, h.Setup.Preferred, h.Setup.Also} {
		for _, file := range files {
			if file != "" && !yield(file) {
				return
			}
		}
	}
}

// identify goes by the payload's keys first.
func identify(p rawjson.Object, named *Host) *Host {
	for _, h := range All {
		if h.detect != nil && h.detect(p) {
			return h
		}
	}
	if p.Has("hook_event_name") || p.Has("tool_name") {
		return cmp.Or(named, &claude)
	}
	return cmp.Or(named, Fallback())
}

// isImitating recognises what an imitator sends to Claude Code's hooks, or to another imitator's.
// It lacks what the real one always sends.
func (h *Host) isImitating(p rawjson.Object, named *Host) bool {
	runsItsHooks := h.imitator && (named == &claude || named.imitator)
	return runsItsHooks && p.Has("hook_event_name") && p.Has("timestamp") && !p.Has("permission_mode")
}

// couldSend reports whether what h's decoder made of a payload is a call of h's.
func (h *Host) couldSend(c call.Call) bool {
	return (c.Tool != "" || c.Message != nil) && (c.EventName == "" || h.Setup.KindOf(c.EventName) != call.Ignored)
}

// Encode is the reply that gives this host the verdict.
func (h *Host) Encode(c call.Call, v call.Verdict) Reply { return h.encode(c, v) }

// Record reads one line of this host's transcript, and reports whether it is a
// message that the user typed.
func (h *Host) Record(line string) (call.Message, bool) {
	record := gjson.Parse(line)
	if h.record != nil {
		if m, ok := h.record(record); ok {
			return m, true
		}
	}
	return plainRecord(record)
}

// ProjectVariables lists the variables by which hosts tell their hooks the workspace.
func ProjectVariables() (names []string) {
	for _, h := range All {
		if h.projectVariable != "" {
			names = append(names, h.projectVariable)
		}
	}
	return names
}

// IsAgent reports whether name is the name or the program of a host that can work without a person at its prompt.
func IsAgent(name string) bool {
	return slices.ContainsFunc(All, func(h *Host) bool { return h.CLI != "" && (name == h.CLI || name == h.Name) })
}
