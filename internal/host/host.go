// Package host is all that is known of each agent host: its payloads and replies, its transcript, and where its hooks
// are set and trusted. A host is one file here, and one entry in All.
//
// Decode turns any host's payload into a call.Call, and Encode turns a verdict into that host's reply, so the rest of
// the hook never needs to know which host it is serving. Both run on every tool call, so they must be cheap.
package host

import (
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// Host describes one agent host: its tools, where its hook is installed, and how to read its payloads and answer them.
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

	// offVariables, if set in the environment, keep every hook from running.
	offVariables []string
	// hooksOff finds a setting that does the same. See Site.HooksOff.
	hooksOff func(Site) string

	projectVariable string // the variable in which the host tells a hook the workspace
	runsClaudeHooks bool   // the host also runs the hooks in Claude Code's files

	// detect recognises a payload by keys that no host before it in All sends.
	detect func(p rawjson.Object) bool
	decode func(h *Host, p rawjson.Object) call.Call
	encode func(c call.Call, v call.Verdict) Reply
	// record reads one transcript line, and reports whether it is a message that the user typed.
	record func(line gjson.Result) (call.Message, bool)
	// isStopReason is set for a host that sends another hook's words as a prompt. See IsStopReason.
	isStopReason func(c *call.Call, last LastTurn) bool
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

// Encode returns the reply that gives this host the verdict.
func (h *Host) Encode(c call.Call, v call.Verdict) Reply { return h.encode(c, v) }

// Record reads one line of this host's transcript, and reports whether it is a message that the user typed.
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
