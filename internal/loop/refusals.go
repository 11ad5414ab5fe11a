package loop

import (
	"cmp"
	"fmt"
	"strings"

	"loopguard/internal/event/audit"
	"loopguard/internal/loop/journal"
)

// refusals counts a step's refused calls, and keeps a few as examples.
type refusals struct {
	byHost, byHook int
	examples       []string
	reasons        []string // a few of the host's
}

func (r *refusals) add(example, reason string, byHook bool) {
	if byHook {
		r.byHook++
	} else {
		r.byHost++
		r.reasons = journal.AddExamples(r.reasons, reason)
	}
	r.examples = journal.AddExamples(r.examples, example)
}

// countRefusals records in a step how many of its calls were refused. Not every agent shows what the hook denied, so
// the hook's log is read too, and the higher of the two counts is taken.
func (l *loop) countRefusals(s *journal.Step, shown refusals) {
	records, _ := audit.Read() // without the log, the report just says less
	logged := 0
	for _, r := range records {
		if r.Conversation != l.run.ID || r.Verdict != audit.Denied || !r.Time.After(s.Started) {
			continue
		}
		logged++
		if shown.byHook == 0 {
			example := fmt.Sprintf("%s (%s)", r.Command, strings.TrimSpace(r.Rule+" "+r.Detail))
			shown.examples = journal.AddExamples(shown.examples, example)
		}
	}
	s.RefusedCount, s.RefusedExamples = shown.byHost+max(shown.byHook, logged), shown.examples
	for _, reason := range shown.reasons {
		s.RefusalFix = cmp.Or(s.RefusalFix, l.agents[s.Agent].FixForRefusal(reason))
	}
}
