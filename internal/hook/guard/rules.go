package guard

import (
	"path"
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

// ruleMatches reports whether the command starts with the rule's words, or runs a script that does.
func ruleMatches(rule config.Rule, c *call.Command) bool {
	words := strings.Fields(rule.Match)
	startsWithRule := func(program string, arguments []string) bool {
		hasArguments := len(arguments) >= len(words)-1 && slices.Equal(arguments[:len(words)-1], words[1:])
		return hasArguments && namesProgram(words[0], program, c.Dir)
	}
	program := c.Words[0]
	if path.Base(c.Program) == program {
		program = c.Program
	}
	if startsWithRule(program, c.Words[1:]) {
		return true
	}
	// A rule that lets a command pass is never taken further than its words.
	runsScript := len(c.Words) > 1 && slices.Contains(interpreters(), c.Words[0]) && rule.Action != config.Pass
	return runsScript && strings.ContainsAny(words[0], "./") && startsWithRule("./"+c.Words[1], c.Words[2:])
}

func interpreters() []string {
	return []string{"sh", "bash", "zsh", "source", ".", "python", "python3", "node", "ruby"}
}

// namesProgram reports whether a rule's first word names a program that is run in dir. A relative path names only a
// script that lies at such a path. Any other word names each program of that name.
func namesProgram(word, program, dir string) bool {
	if strings.TrimSuffix(path.Base(word), ".exe") != strings.TrimSuffix(path.Base(program), ".exe") {
		return false
	}
	if !strings.Contains(word, "/") || strings.IndexAny(word, "/~") == 0 || strings.HasPrefix(word, "../") {
		return true
	}
	place := path.Join(dir, program)
	if path.IsAbs(program) {
		place = program
	}
	return strings.Contains(program, "/") && (!call.Known(place) || strings.HasSuffix(place, "/"+path.Clean(word)))
}

// reasonSuffix returns the reason that the user gave for a rule, in brackets, or "" if there is none.
func reasonSuffix(rule config.Rule) string {
	if rule.Reason == "" {
		return ""
	}
	return " (" + strings.Join(strings.Fields(rule.Reason), " ") + ")"
}
