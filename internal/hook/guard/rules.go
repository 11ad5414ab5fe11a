package guard

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
)

// denyRules denies the commands that the user's deny rules name.
func denyRules(effects *call.Effects, settings Settings) call.Verdict {
	broken := matching(rulesFor(effects, settings), config.Deny, effects)
	if len(broken) == 0 {
		return call.Verdict{}
	}
	rule := broken[0]
	return deny(call.RulePrefix+rule.Match, "a rule in loopguard's config forbids "+rule.Match+because(rule)+
		"; do not look for another way to do it; tell the user what you need.")
}

// rulesFor reads no config for a call that runs no command.
func rulesFor(effects *call.Effects, settings Settings) []config.Rule {
	if len(effects.Commands) == 0 {
		return nil
	}
	return settings.Config().Rules
}

func matching(rules []config.Rule, action config.Action, effects *call.Effects) (matched []config.Rule) {
	for _, rule := range rules {
		fits := func(c *call.Command) bool { return leads(rule, c) }
		if rule.Action == action && slices.ContainsFunc(effects.Commands, fits) {
			matched = append(matched, rule)
		}
	}
	return matched
}

// leads reports whether the command starts with the rule's words.
func leads(rule config.Rule, c *call.Command) bool {
	i := 0
	for word := range strings.FieldsSeq(rule.Match) {
		program := strings.TrimSuffix(path.Base(word), ".exe")
		if i == len(c.Words) || word != c.Words[i] && (i > 0 || program != c.Words[0]) {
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
	return " (" + strings.Join(strings.Fields(rule.Reason), " ") + ")"
}
