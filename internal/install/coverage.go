package install

import (
	"regexp"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/host"
)

// coverageProblems says which calls no entry sends to the hook, and what to do about each gap.
func coverageProblems(h *host.Host, entries []entry) (problems []string) {
	for _, gap := range gapsIn(h, entries) {
		problems = append(problems, gap+"; widen it, or run loopguard install --host "+h.Name)
	}
	return problems
}

func gapsIn(h *host.Host, entries []entry) (gaps []string) {
	// An edit or a command that goes unguarded matters most, so lesser gaps are not listed beside it.
	if missed := missedTools(h, entries, "", h.Tools.Required()); missed != "" {
		return []string{"no matcher sends " + missed + " to loopguard"}
	}
	if missed := missedTools(h, entries, "", h.Tools.Wanted(call.BeforeTool)); missed != "" {
		gaps = append(gaps, "no matcher sends "+missed+" to loopguard")
	}
	for _, event := range h.Setup.Events {
		if event.Kind != call.AfterTool {
			continue
		}
		missed := missedTools(h, entries, event.Name, h.Tools.Wanted(call.AfterTool))
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.Event == event.Name }) {
			gaps = append(gaps, "no hook gets "+event.Name+", so a stuck agent is not stopped")
		} else if missed != "" {
			gaps = append(gaps, "no matcher of "+event.Name+" sends "+missed+" to loopguard")
		}
	}
	return gaps
}

// missedTools names the tools that no entry takes at an event or, with none named, before they run.
func missedTools(h *host.Host, entries []entry, event string, tools []string) string {
	return strings.Join(slices.DeleteFunc(tools, func(tool string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool {
			return event == "" && covers(h, e, tool) || e.Event == event && matches(h, e, tool)
		})
	}), ", ")
}

// covers reports whether an entry gets a tool before it runs.
func covers(h *host.Host, e entry, tool string) bool {
	if h.Setup.KindOf(tool) == call.BeforeTool { // each tool has an event of its own
		return e.Event == tool
	}
	return kindOf(h, e) == call.BeforeTool && matches(h, e, tool)
}

func matches(h *host.Host, e entry, tool string) bool {
	if e.Matcher == "" || e.Matcher == "*" || h.Tools.IgnoreMatcher {
		return true
	}
	// The whole name must match, as the strictest hosts demand.
	pattern, err := regexp.Compile("^(?:" + e.Matcher + ")$")
	takesAlias := func(alias [2]string) bool { return alias[0] == tool && pattern.MatchString(alias[1]) }
	return err == nil && (pattern.MatchString(tool) || slices.ContainsFunc(h.Tools.Aliases, takesAlias))
}
