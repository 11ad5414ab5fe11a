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
func danger(effects *call.Effects, place Place, disk Disk, settings Settings) call.Verdict {
	rules := rulesFor(effects, settings)
	var v call.Verdict
	add := func(key call.Key, what string, by *call.Command) {
		if key != "" && !slices.Contains(v.Keys(), key) && !lifted(rules, key, by) {
			v.Findings = append(v.Findings, call.Finding{Key: key, What: text.Line(what)})
		}
	}
	matters := func(path string) bool {
		return !filepath.IsAbs(path) || !isScratch(place.Resolve(call.Write{Path: path}), place.Caller())
	}
	for _, d := range effects.Dangers {
		if slices.ContainsFunc(placesAtStake(d, disk), matters) {
			add(d.Key, d.Key.Describe(), d.By)
		}
	}
	for _, w := range effects.Writes {
		key := judgeLoss(w, place, disk)
		add(key, key.Describe(), w.By)
	}
	for _, rule := range matching(rules, config.Ask, effects) {
		words := strings.Join(strings.Fields(rule.Match), " ")
		add(call.Key(call.RulePrefix+words), "run "+rule.Match+because(rule), nil)
	}
	if len(v.Findings) > 0 {
		v.Decision, v.Rule = call.Ask, string(v.Findings[0].Key)
	}
	return v
}

// lifted reports whether a pass rule covers the command, or one that runs it.
// No rule lifts what protects loopguard itself.
func lifted(rules []config.Rule, key call.Key, by *call.Command) bool {
	for ; by != nil && key != call.GuardConfig; by = by.By {
		if slices.ContainsFunc(rules, func(r config.Rule) bool { return r.Action == config.Pass && leads(r, by) }) {
			return true
		}
	}
	return false
}
