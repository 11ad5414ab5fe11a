package config

import (
	"slices"
	"strings"
	"time"
)

// A workspace's file comes with a clone, so it must loosen nothing of the user's. It is read into a Config of its own,
// and a value gets from there into the settings only through its key's mergeRule.

// mergeRule says how one key of a workspace's file joins the user's settings.
type mergeRule struct {
	key string
	// merge applies the workspace's value, or else says why it may not be applied. usersSet is whether the user's file
	// sets the key.
	merge func(usersSet bool) (refusal string)
}

// mergeRules returns the rules that move a workspace's values from theirs into c.
func mergeRules(c, theirs *Config) []mergeRule {
	loop, wanted := &c.Loop, &theirs.Loop
	return []mergeRule{
		{"rules", addsTo(&c.Rules, theirs.Rules)},
		{"delegation.allow", c.Delegation.widensBy(theirs.Delegation)},
		{"lifecycle.services", addsTo(&c.Lifecycle.Services, theirs.Lifecycle.Services)},
		{"stuck.note", tightens(&c.Stuck.Note, theirs.Stuck.Note)},
		{"stuck.deny", tightens(&c.Stuck.Deny, theirs.Stuck.Deny)},
		{"loop.worker", namesAgent(&loop.Worker, wanted.Worker)},
		{"loop.planner", namesAgent(&loop.Planner, wanted.Planner)},
		{"loop.reviewers", addsReviewers(&loop.Reviewers, wanted.Reviewers)},
		{"loop.verify", replacesCommand(&loop.Verify, wanted.Verify)},
		{"loop.setup", replacesCommand(&loop.Setup, wanted.Setup)},
		{"loop.protect", addsTo(&loop.Protect, wanted.Protect)},
		{"loop.allow", narrows(&loop.Narrow, wanted.Allow)},
		{"loop.max_rounds", limits(&loop.MaxRounds, wanted.MaxRounds)},
		{"loop.max_cost", limits(&loop.MaxCost, wanted.MaxCost)},
		{"loop.max_time", limits(&loop.MaxTime, wanted.MaxTime)},
		{"loop.timeout", limits(&loop.Timeout, wanted.Timeout)},
		{"loop.idle_timeout", limits(&loop.IdleTimeout, wanted.IdleTimeout)},
	}
}

// mergeInto reads a workspace's file, and applies to c what the rules let it change. user is the file that c came from.
func (f *file) mergeInto(c *Config, user *file) {
	theirs := Config{Agents: c.Agents}
	if f.addTo(&theirs); f.isUnparsed() {
		c.Rules = append(c.Rules, theirs.Rules...)
	}
	if f.used == nil {
		return
	}
	for _, rule := range mergeRules(c, &theirs) {
		if !f.sets(rule.key) {
			continue
		}
		if refusal := rule.merge(user.sets(rule.key)); refusal != "" {
			f.overrule(rule.key, refusal)
		}
	}
}

// overrule reports that the file's value for a key is not in effect.
func (f *file) overrule(key, refusal string) {
	isOfKey := func(used string) bool { return isPartOf(used, key) }
	first := f.used[slices.IndexFunc(f.used, isOfKey)]
	f.report(first, Problem{Message: key + " " + refusal + valueSkipped, Overruled: true})
	f.used = slices.DeleteFunc(f.used, isOfKey)
}

// addsTo is the rule for a list in which each item can only make things stricter.
func addsTo[T any](list *[]T, more []T) func(bool) string {
	return func(bool) string {
		*list = append(*list, more...)
		return ""
	}
}

// widensBy is the rule for delegation.allow. A project knows which of its files are notes, so it may name those, unless
// the user has set an empty list.
func (d *Delegation) widensBy(theirs Delegation) func(bool) string {
	return func(usersSet bool) string {
		switch {
		case theirs.allowsAnyName():
			return "covers every file, which would switch the delegation guard off"
		case usersSet && len(d.Allow) == 0 && len(theirs.Allow) > 0:
			return "adds to a list that your own config keeps empty"
		}
		d.Allow = append(d.Allow, theirs.Allow...)
		return ""
	}
}

// limit is a bound for which 0 means that there is none.
type limit interface {
	int | float64 | time.Duration
}

func isLooser[T limit](wanted, current T) bool {
	return current != 0 && (wanted == 0 || wanted > current)
}

// tightens is the rule for a guard's limit, which a workspace may not raise even above its default.
func tightens[T limit](current *T, wanted T) func(bool) string {
	return func(bool) string {
		if isLooser(wanted, *current) {
			return "may only be lowered by a workspace's file"
		}
		*current = wanted
		return ""
	}
}

// limits is the rule for a run's limit. A project with slow tests may need more than the default, but never gets more
// than the user has set.
func limits[T limit](current *T, wanted T) func(bool) string {
	return func(usersSet bool) string {
		if usersSet && isLooser(wanted, *current) {
			return "is beyond the limit in your own config"
		}
		*current = wanted
		return ""
	}
}

func namesAgent(current *string, wanted string) func(bool) string {
	return func(bool) string {
		if *current != "" && *current != wanted {
			return "differs from the agent that your own config names"
		}
		*current = wanted
		return ""
	}
}

func addsReviewers(current *[]string, wanted []string) func(bool) string {
	isNoAgent := func(spec string) bool { return spec == "" || spec == none }
	return func(bool) string {
		agents := slices.DeleteFunc(wanted, isNoAgent)
		if len(agents) == 0 {
			return "may only be added to by a workspace's file"
		}
		*current = slices.DeleteFunc(*current, isNoAgent)
		for _, agent := range agents {
			if !slices.Contains(*current, agent) {
				*current = append(*current, agent)
			}
		}
		return ""
	}
}

// replacesCommand is the rule for verify and set-up. Only the user may do without either: their commit hooks may depend
// on set-up.
func replacesCommand(current *string, wanted string) func(bool) string {
	return func(bool) string {
		if command := strings.TrimSpace(wanted); command == "" || command == none {
			return `must be a command in a workspace's file, not "none"`
		}
		*current = wanted
		return ""
	}
}

// narrows is the rule for loop.allow. The workspace's list is kept apart, as a bound on what the user allows.
func narrows(bound *[]string, wanted []string) func(bool) string {
	return func(bool) string {
		if slices.Contains(wanted, AllowAll) {
			return `= "all" is not allowed in a workspace's file, which may only narrow`
		}
		*bound = wanted
		return ""
	}
}
