package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/text"
)

// danger asks for approval of whatever would destroy something, and of what the user's rules name.
func danger(effects *call.Effects, role call.Role, l losses) call.Verdict {
	rules := rulesFor(effects, l.settings)
	var v call.Verdict
	add := func(key call.Key, what string, by *call.Command) {
		if what == "" || isLifted(rules, key, by) {
			return
		}
		if !slices.Contains(v.Keys(), key) {
			v.Findings = append(v.Findings, call.Finding{Key: key, What: text.Line(what)})
		}
	}
	for _, d := range effects.Dangers {
		onlyScratch := filepath.IsAbs(d.Place) && l.stakes.IsScratch(l.place.Resolve(call.Write{Path: d.Place}))
		// Outside a run a person is there, and the host's own rules decide about a push.
		isPersonsToPublish := d.Key == call.Publish && role == ""
		if !onlyScratch && !isPersonsToPublish {
			add(d.Key, d.Key.Describe(), d.By)
		}
	}
	for _, lease := range effects.Leases {
		if l.stakes.GoesToTrunk(lease) {
			add(call.GitForcePush, call.GitForcePush.Describe(), lease.By)
		}
	}
	for i, d := range effects.Discards {
		if role == "" || !staysInCheckout(d, l.place) {
			add(call.GitDiscard, judgeDiscard(&effects.Discards[i], role, l.disk, l.stakes), d.By)
		}
	}
	for _, w := range effects.Writes {
		found := l.judge(w)
		add(found.Key, found.What, w.By)
	}
	for _, rule := range matchingRules(rules, config.Ask, effects) {
		words := strings.Join(strings.Fields(rule.Match), " ")
		add(call.Key(call.RulePrefix+words), "run "+rule.Match+reasonSuffix(rule), nil)
	}
	if len(v.Findings) > 0 {
		v.Decision, v.Rule = call.Ask, string(v.Findings[0].Key)
	}
	return v
}

// HoldUnsaved adds to a verdict that the call would destroy what cannot be given back. what says so in words that
// follow "this would", or is "" if nothing would be lost. A call that needs approval every time anyway stays as it is.
func HoldUnsaved(v call.Verdict, what string, effects *call.Effects, settings Settings) call.Verdict {
	if what == "" || slices.ContainsFunc(v.Keys(), call.Key.OnceOnly) {
		return v
	}
	var destroyer *call.Command // the last command that destroys something
	for _, d := range effects.Discards {
		destroyer = d.By
	}
	for _, w := range effects.Writes {
		if w.Op.Destroys() {
			destroyer = w.By
		}
	}
	if isLifted(rulesFor(effects, settings), call.RemoveUnsaved, destroyer) {
		return v
	}
	v.Findings = append(v.Findings, call.Finding{Key: call.RemoveUnsaved, What: text.Line(what)})
	v.Decision, v.Rule = call.Ask, string(v.Findings[0].Key)
	return v
}

// isLifted reports whether one of the user's pass rules covers the command by, or a command that runs it. No rule lifts
// the key that protects loopguard's own settings.
func isLifted(rules []config.Rule, key call.Key, by *call.Command) bool {
	for ; by != nil && key != call.GuardConfig; by = by.By {
		passes := func(r config.Rule) bool { return r.Action == config.Pass && ruleMatches(r, by) }
		if slices.ContainsFunc(rules, passes) {
			return true
		}
	}
	return false
}
