// Package guard judges effects. It does no I/O: what a guard needs to know of
// the world it asks of Facts, and only when an effect makes the question necessary.
package guard

import (
	"loopguard/internal/call"
	"loopguard/internal/hook/stuck"
	"loopguard/internal/sys/text"
)

// Judge asks each guard in turn, and the first to object decides. The danger guard comes last, so that a person is
// never asked to approve a call that another guard would deny.
func Judge(effects *call.Effects, f Facts) call.Verdict {
	guards := []func() call.Verdict{
		func() call.Verdict { return lifecycle(effects, f.Role, f.System, f.Settings) },
		func() call.Verdict { return authority(effects, f.Role, f.Disk) },
		func() call.Verdict { return denyRules(effects, f.Role, f.Settings) },
		func() call.Verdict { return confinement(effects, f.Role, f.Place) },
		func() call.Verdict { return delegation(effects.Writes, f.Role, f.Place, f.Loops, f.Settings) },
		func() call.Verdict { return delegationOfScripts(effects.ScriptWrites, f) },
		func() call.Verdict { return repetition(effects, f.Repeats) },
		func() call.Verdict { return danger(effects, f.Role, losses{f.Place, f.Disk, f.Stakes, f.Settings}) },
	}
	for _, guard := range guards {
		if v := guard(); v.Decision != call.Pass {
			return v
		}
	}
	return call.Verdict{}
}

// repetition denies a call that has given the same result too often.
func repetition(effects *call.Effects, repeats Repeats) call.Verdict {
	if reason := repeats.DenialReason(effects); reason != "" {
		return deny(stuck.Rule, reason)
	}
	return call.Verdict{}
}

// deny makes a denial. It escapes the reason, because a reason quotes paths and hosts show it on a terminal.
func deny(rule, reason string) call.Verdict {
	return call.Verdict{Decision: call.Deny, Rule: rule, Reason: "Blocked: " + text.Line(call.Show(reason))}
}
