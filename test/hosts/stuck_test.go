//go:build hosts

package hosts

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// repeated fails, except on Droid, which tells no hook of a command that has.
func (r *rig) repeated() tool {
	if r.host.name == droid.name {
		return r.host.shell("git log --format=%s")
	}
	return r.host.shell("git log --format=%s; exit 3")
}

func TestAStuckAgentGetsTheNoteAndThenTheDenial(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.install()
		r.install("--project") // two hooks must not count twice
		agent := r.ask("Find the fault.")
		course, notes := "", 0
		for range 9 {
			next := agent.queue(r.repeated())
			result := agent.result(next)
			before := notes
			notes = strings.Count(next.request, "STUCK: `git log")
			switch {
			case strings.Contains(result, "Blocked: you are stuck"):
				course += "D"
			case notes > before:
				course += "n"
			default:
				course += "."
			}
		}
		if course != "...nnnnnD" {
			t.Errorf("it went so: %s", course)
		}
		agent.finish()
	})
}

func TestAStuckWorkerIsEnded(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		first, second := r.model.expect(worker+" on a coding task, in round 1"), r.model.expect(worker)
		for range 12 {
			first.queue(r.repeated())
		}
		second.queue(r.host.shell("touch made"))
		second.answer("It is made.")
		r.loop("--max-rounds", "2").want(0, "got stuck", "!timed out")
		kit.Contains(t, second.opening(), "got stuck")
	})
}
