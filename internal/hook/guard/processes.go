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

// newSelector reports false for a pattern that does not compile, which selects nothing.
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
	if !among(s.PIDs, p.PID) || !among(s.Parents, p.Parent) || !among(s.Groups, p.Group) ||
		!among(s.Sessions, p.Session) || len(s.Users) > 0 && !slices.Contains(s.uids, p.UID) {
		return false
	}
	for i, filter := range s.Filters {
		if s.patterns[i].MatchString(field(p, filter.On)) == filter.Invert {
			return false
		}
	}
	return true
}

func field(p proc.Described, on call.Field) string {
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

// victim is the nearest of the caller's ancestors that the selection takes in.
func (s selector) victim(system System) (proc.Described, bool) {
	ancestors := system.Ancestors()
	if s.Host {
		ancestors = ancestors[:min(1, len(ancestors))]
	}
	for _, p := range ancestors {
		if s.selects(p) && (!s.Newest && !s.Oldest || s.isExtreme(p, system)) {
			return p, true
		}
	}
	return proc.Described{}, false
}

// isExtreme reports whether p is the newest, or the oldest, of the processes selected.
func (s selector) isExtreme(p proc.Described, system System) bool {
	return !slices.ContainsFunc(system.AllProcesses(), func(other proc.Described) bool {
		older := other.Started.Before(p.Started) || other.Started.Equal(p.Started) && other.PID < p.PID
		return other.PID != p.PID && older == s.Oldest && s.selects(other)
	})
}

// takesGateway reports whether the selection would take in a Hermes gateway, which need not be an ancestor.
func (s selector) takesGateway() bool {
	var wanted string
	for _, filter := range s.Filters {
		if !filter.Invert {
			wanted += strings.ToLower(filter.Pattern)
		}
	}
	gateway := proc.Described{Process: proc.Process{Name: "hermes"}, CommandLine: "hermes gateway run"}
	byText := selector{Processes: call.Processes{Filters: s.Filters}, patterns: s.patterns}
	return strings.Contains(wanted, "hermes") && strings.Contains(wanted, "gateway") ||
		(strings.Contains(wanted, "ermes") || strings.Contains(wanted, "ateway")) && byText.selects(gateway)
}
