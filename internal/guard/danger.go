package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
)

// Danger asks for approval of whatever would destroy something, and of what the user's rules name.
func Danger(effects *call.Effects, facts Facts) call.Verdict {
	rules := rulesFor(effects, facts)
	v := call.Verdict{}
	var what []string
	add := func(key call.Key, text string, by *call.Command) {
		if key != "" && !slices.Contains(v.Keys, key) && !lifted(rules, key, by) {
			v.Keys, what = append(v.Keys, key), append(what, text)
		}
	}
	for _, d := range effects.Dangers {
		if !filepath.IsAbs(d.Place) || !isScratch(facts.Resolve(call.Write{Path: d.Place}), facts.Caller()) {
			add(d.Key, d.Key.Describe(), d.By)
		}
	}
	for _, w := range effects.Writes {
		key := judgeLoss(w, facts)
		add(key, key.Describe(), w.By)
	}
	for rule := range matching(rules, config.Ask, effects) {
		add(call.Key(call.RulePrefix+strings.Join(strings.Fields(rule.Match), " ")), "run "+rule.Match+because(rule), nil)
	}
	if v.Keys == nil {
		return v
	}
	v.Decision, v.Rule, v.What = call.Ask, string(v.Keys[0]), strings.Join(what, ", and ")
	return v
}

// lifted reports whether a pass rule covers the command, or one that runs it. No rule lifts what protects loopguard itself.
func lifted(rules []config.Rule, key call.Key, by *call.Command) bool {
	for ; by != nil && key != call.GuardConfig; by = by.By {
		if slices.ContainsFunc(rules, func(r config.Rule) bool { return r.Action == config.Pass && leads(r, by) }) {
			return true
		}
	}
	return false
}
