package guard

import (
	"iter"
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
)

// Rules denies the commands that the user's deny rules name.
func Rules(effects *call.Effects, facts Facts) call.Verdict {
	for rule := range matching(rulesFor(effects, facts), config.Deny, effects) {
		return deny(call.RulePrefix+rule.Match, "a rule in loopguard's config forbids "+rule.Match+because(rule)+
			"; do not look for another way to do it; tell the user what you need.")
	}
	return call.Verdict{}
}

func rulesFor(effects *call.Effects, facts Facts) []config.Rule {
	if len(effects.Commands) == 0 {
		return nil
	}
	return facts.Config(facts.Root()).Rules
}

func matching(rules []config.Rule, action config.Action, effects *call.Effects) iter.Seq[config.Rule] {
	return func(yield func(config.Rule) bool) {
		for _, rule := range rules {
			if rule.Action == action && slices.ContainsFunc(effects.Commands, func(c *call.Command) bool { return leads(rule, c) }) && !yield(rule) {
				return
			}
		}
	}
}

// leads reports whether the command starts with the rule's words.
func leads(rule config.Rule, c *call.Command) bool {
	i := 0
	for word := range strings.FieldsSeq(rule.Match) {
		if i == len(c.Words) || word != c.Words[i] && (i > 0 || path.Base(word) != c.Words[0]) {
			return false
		}
		i++
	}
	return true
}

func because(rule config.Rule) string {
	if rule.Reason == "" {
		return ""
	}
	return " (" + strings.TrimSpace(rule.Reason) + ")"
}
