// Package host speaks each agent host's dialect: it tells whose payload this is,
// decodes it into a call.Call, and encodes the reply that this host obeys.
// A host is one file here, and one entry in All.
package host

import (
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

// Host is one agent host.
type Host struct {
	Name  string // as given to --host
	Title string
	Tools *Tools
	// OwnDirs are globs for the plans and memory that the host keeps, from ~ or from the workspace root.
	OwnDirs []string
	Setup   Setup

	// detect recognises a payload by keys that no host before it in All sends.
	detect func(p object) bool
	decode func(h *Host, p object) call.Call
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
	&antigravity, &windsurf, &cline, &cursor, &hermes, &opencode, &droid, &gemini, &codex, &qwen, &vscode, &copilot, &claude,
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

// Decode finds the host of a valid JSON object and decodes it. Distinctive keys
// outrank named, which may be nil, because hosts run each other's hook files.
func Decode(payload string, named *Host) (*Host, call.Call) {
	p := fields(gjson.Parse(payload))
	h := identify(p, named)
	c := h.decode(h, p)
	c.OwnDirs = append(c.OwnDirs, h.OwnDirs...)
	return h, c
}

func identify(p object, named *Host) *Host {
	for _, h := range All {
		if h.detect != nil && h.detect(p) {
			return h
		}
	}
	switch {
	case named != nil:
		return named
	case p.has("hook_event_name") || p.has("tool_name"):
		return &claude
	}
	return Fallback()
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

// IsAgent reports whether a program is a host that can be run headless.
func IsAgent(program string) bool {
	return oneOf(program, "claude", "codex", "gemini", "copilot", "qwen", "opencode", "agy")
}
