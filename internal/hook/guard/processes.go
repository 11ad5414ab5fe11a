package guard

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/proc"
)

// selector tests processes against a selection, as pgrep would.
type selector struct {
	call.Processes
	uids     []int
	patterns []*regexp.Regexp
}

// newSelector compiles a selection. It reports false if a pattern is too long or does not compile, and so selects
// nothing.
func newSelector(targets call.Processes, system System) (selector, bool) {
	const longestPattern = 4 << 10
	s := selector{Processes: targets}
	for _, user := range targets.Users {
		if uid, ok := system.UID(user); ok {
			s.uids = append(s.uids, uid)
		}
	}
	for _, filter := range targets.Filters {
		if len(filter.Pattern) > longestPattern {
			return s, false
		}
		pattern, err := regexp.Compile(filter.Pattern)
		if err != nil {
			return s, false
		}
		s.patterns = append(s.patterns, pattern)
	}
	return s, true
}

func (s selector) selects(p proc.Described) bool {
	among := func(list []int, n int) bool { return len(list) == 0 || slices.Contains(list, n) }
	idsMatch := among(s.PIDs, p.PID) && among(s.Parents, p.Parent) && among(s.Groups, p.Group) &&
		among(s.Sessions, p.Session)
	userMatches := len(s.Users) == 0 || slices.Contains(s.uids, p.UID)
	if !idsMatch || !userMatches {
		return false
	}
	for i, filter := range s.Filters {
		if s.patterns[i].MatchString(processField(p, filter.On)) == filter.Invert {
			return false
		}
	}
	return true
}

// processField returns the text of p that a filter is matched against.
func processField(p proc.Described, on call.Field) string {
	switch on {
	case call.ByName:
		return p.Name
	case call.ByProgram:
		program, _, _ := strings.Cut(p.CommandLine, " ")
		return path.Base(program)
	case call.ByShortRow:
		return strconv.Itoa(p.PID) + " " + p.Name
	case call.ByRow:
		return p.User + " " + strconv.Itoa(p.PID) + " " + p.CommandLine
	}
	return p.CommandLine
}

// selectedAncestor returns the nearest of the caller's ancestors that the selection includes.
func (s selector) selectedAncestor(system System) (proc.Described, bool) {
	if s.SparesAncestors {
		return proc.Described{}, false
	}
	ancestors := system.Ancestors()
	if s.Host {
		ancestors = ancestors[:min(1, len(ancestors))]
	}
	for _, p := range ancestors {
		picksOne := s.Newest || s.Oldest
		if s.selects(p) && (!picksOne || s.isNewestOrOldest(p, system)) {
			return p, true
		}
	}
	return proc.Described{}, false
}

// isNewestOrOldest reports whether p is the one process that pkill -n, or pkill -o, would pick from those selected.
func (s selector) isNewestOrOldest(p proc.Described, system System) bool {
	return !slices.ContainsFunc(system.AllProcesses(), func(other proc.Described) bool {
		older := other.Started.Before(p.Started) || other.Started.Equal(p.Started) && other.PID < p.PID
		return other.PID != p.PID && older == s.Oldest && s.selects(other)
	})
}

// selectsGateway reports whether the selection would take in a Hermes gateway, which need not be an ancestor.
func (s selector) selectsGateway() bool {
	var wanted string
	for _, filter := range s.Filters {
		if !filter.Invert {
			wanted += strings.ToLower(filter.Pattern)
		}
	}
	if strings.Contains(wanted, "hermes") && strings.Contains(wanted, "gateway") {
		return true
	}
	// The first letters are left out because a pattern may have them in brackets, as in [h]ermes.
	mentionsGateway := strings.Contains(wanted, "ermes") || strings.Contains(wanted, "ateway")
	gateway := proc.Described{Process: proc.Process{Name: "hermes"}, CommandLine: "hermes gateway run"}
	byText := selector{Processes: call.Processes{Filters: s.Filters}, patterns: s.patterns}
	return mentionsGateway && byText.selects(gateway)
}
