package guard

import (
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/hook/advice"
)

// denyRules denies the commands that the user's deny rules name.
func denyRules(effects *call.Effects, role call.Role, settings Settings) call.Verdict {
	broken := matchingRules(rulesFor(effects, settings), config.Deny, effects)
	if len(broken) == 0 {
		return call.Verdict{}
	}
	rule := broken[0]
	return deny(call.RulePrefix+rule.Match, "a rule in loopguard's config forbids "+rule.Match+reasonSuffix(rule)+
		". "+advice.For(role, "Do not look for another way to do it; tell the user what you need."))
}

// rulesFor returns the user's rules. For a call that runs no command it returns none, to save reading the config.
func rulesFor(effects *call.Effects, settings Settings) []config.Rule {
	if len(effects.Commands) == 0 {
		return nil
	}
	return settings.Config().Rules
}

// matchingRules lists the rules with the given action that match any command of the call.
func matchingRules(rules []config.Rule, action config.Action, effects *call.Effects) (matched []config.Rule) {
	for _, rule := range rules {
		fits := func(c *call.Command) bool { return ruleMatches(rule, c) }
		if rule.Action == action && slices.ContainsFunc(effects.Commands, fits) {
			matched = append(matched, rule)
		}
	}
	return matched
}

// reasonSuffix returns the reason that the user gave for a rule, in brackets, or "" if there is none.
func reasonSuffix(rule config.Rule) string {
	if rule.Reason == "" {
		return ""
	}
	return " (" + strings.Join(strings.Fields(rule.Reason), " ") + ")"
}
