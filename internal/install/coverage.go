package install

import (
	"regexp"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/host"
)

// coverageProblems says which calls no entry sends to the hook, and what to do about each gap.
func coverageProblems(p place, entries []entry) (problems []string) {
	for _, gap := range gapsIn(p.Host, entries) {
		problems = append(problems, gap+"; widen it, or run "+p.installCommand())
	}
	return problems
}

// gapsIn describes the tools and the events for which no entry calls the hook.
func gapsIn(h *host.Host, entries []entry) (gaps []string) {
	// An edit or a command that goes unguarded matters most, so lesser gaps are not listed beside it.
	if missed := unguardedTools(h, entries, h.Tools.Required()); missed != "" {
		return []string{"no matcher sends " + missed + " to loopguard"}
	}
	if missed := unguardedTools(h, entries, h.Tools.Wanted(call.BeforeTool)); missed != "" {
		gaps = append(gaps, "no matcher sends "+missed+" to loopguard")
	}
	for _, event := range h.Setup.Events {
		if event.Kind != call.AfterTool {
			continue
		}
		missed := missedTools(entries, h.Tools.Wanted(call.AfterTool), func(e entry, tool string) bool {
			return e.Event == event.Name && matcherTakes(h, e, tool)
		})
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.Event == event.Name }) {
			gaps = append(gaps, "no hook gets "+event.Name+", so a stuck agent is not stopped")
		} else if missed != "" {
			gaps = append(gaps, "no matcher of "+event.Name+" sends "+missed+" to loopguard")
		}
	}
	return gaps
}

// unguardedTools names the tools that no entry sends to the hook before they run, or returns "".
func unguardedTools(h *host.Host, entries []entry, tools []string) string {
	return missedTools(entries, tools, func(e entry, tool string) bool { return guardsTool(h, e, tool) })
}

// missedTools names the tools that none of the entries takes, or returns "".
func missedTools(entries []entry, tools []string, takes func(e entry, tool string) bool) string {
	isTaken := func(tool string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return takes(e, tool) })
	}
	return strings.Join(slices.DeleteFunc(tools, isTaken), ", ")
}

// guardsTool reports whether an entry sends a tool to the hook before the tool runs.
func guardsTool(h *host.Host, e entry, tool string) bool {
	if h.Setup.KindOf(tool) == call.BeforeTool { // each tool has an event of its own
		return e.Event == tool
	}
	return kindOf(h, e) == call.BeforeTool && matcherTakes(h, e, tool)
}

// matcherTakes reports whether an entry's matcher accepts a tool, by its name or by an alias.
func matcherTakes(h *host.Host, e entry, tool string) bool {
	if e.Matcher == "" || e.Matcher == "*" || h.Tools.IgnoreMatcher {
		return true
	}
	// The whole name must match, as the strictest hosts demand.
	pattern, err := regexp.Compile("^(?:" + e.Matcher + ")$")
	takesAlias := func(alias [2]string) bool { return alias[0] == tool && pattern.MatchString(alias[1]) }
	return err == nil && (pattern.MatchString(tool) || slices.ContainsFunc(h.Tools.Aliases, takesAlias))
}
