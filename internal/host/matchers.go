package host

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// Events lists the events that install sets. Where the host has matchers, each tool event gets one, so that the
// hook is not even started for a read.
func (h *Host) Events() []Event {
	events := slices.Clone(h.Setup.Events)
	for i, event := range events {
		isForTools := event.Kind == call.BeforeTool || event.Kind == call.AfterTool
		if h.Setup.HasMatchers && isForTools && event.Matchers == nil && !event.Unmatched {
			events[i].Matchers = []string{h.Tools.Matcher(event.Kind)}
		}
	}
	return events
}

// Matcher returns a pattern for the tools that the hook has a use for at an event. It has no anchors or brackets, since
// the hosts that import Claude Code's hooks split it at each bar.
func (t *Tools) Matcher(event call.Event) string {
	names := t.usedAt(event)
	if t.MCP != "" {
		names = append(names, t.MCP)
	}
	return strings.Join(names, "|")
}

// usedAt lists the tools that the hook has a use for at an event, apart from those of MCP servers.
func (t *Tools) usedAt(event call.Event) []string {
	names := slices.Concat(t.Edit, t.Shell, t.PowerShell, t.Python, t.Schedule, t.Typed, t.Other)
	if event == call.AfterTool {
		names = append(names, t.Wait...)
	}
	return names
}

// Wanted lists the tools that a matcher should send to the hook at an event, with one name for all those of MCP.
func (t *Tools) Wanted(event call.Event) []string {
	names := slices.DeleteFunc(t.usedAt(event), t.isOptional)
	if t.MCP != "" {
		names = append(names, strings.ReplaceAll(t.MCP, ".*", "NAME"))
	}
	return names
}

// Required lists the tools that edit files or run commands, which a matcher must send to the hook before they run.
func (t *Tools) Required() []string {
	return slices.DeleteFunc(slices.Concat(t.Edit, t.Shell), t.isOptional)
}

func (t *Tools) isOptional(name string) bool { return slices.Contains(t.Optional, name) }
