package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file reads [[rules]]. A slip in a config must never let a call through that its author has forbidden, so
// whatever can be made of a rule is kept, and the rest is marked as a loss.

func (c *Config) readRules(top table) {
	before := len(top.file.problems)
	top.tables("rules", c.readRule)
	c.readStrayRules(top)
	if name := top.spelling("rule"); top.values[name] != nil {
		top.report(name, "unknown key "+name+" is skipped; write [[rules]]")
		delete(top.values, name)
	}
	for i := range top.file.problems[before:] {
		top.file.problems[before+i].LosesRule = true
	}
}

// readStrayRules takes the ask and deny rules that stand in any table but [[rules]], as after a slip in a header.
func (c *Config) readStrayRules(t table) {
	if _, isRule := t.values[t.spelling("match")].(string); isRule {
		t.report("match", "this rule is not under a header [[rules]]; only ask and deny count until it is")
		c.salvageRule(t)
	}
	for _, name := range slices.Sorted(maps.Keys(t.values)) {
		items, isArray := t.values[name].([]any)
		if !isArray {
			items = []any{t.values[name]}
		}
		for _, item := range items {
			if values, isTable := item.(map[string]any); isTable {
				c.readStrayRules(table{t.file, t.key + "." + name, values})
			}
		}
	}
}

// salvageRule adds a table's rule unless it is a pass rule. It reports nothing, since its caller has done that.
func (c *Config) salvageRule(t table) {
	var found Config
	t.file.markUsed(".rules")
	t.file = &file{path: t.file.path, inWorkspace: t.file.inWorkspace}
	found.readRule(t)
	c.Rules = append(c.Rules, slices.DeleteFunc(found.Rules, func(r Rule) bool { return r.Action == Pass })...)
}

func (c *Config) readRule(t table) {
	var r Rule
	t.text("match", &r.Match)
	t.text("reason", &r.Reason)
	r.Action = takeAction(t)
	switch program, _, _ := strings.Cut(strings.TrimSpace(r.Match), " "); {
	case strings.TrimSpace(r.Match) == "":
		t.report("", "a rule needs words to match; it is skipped")
		return
	case strings.Contains(program, "="):
		t.report("match", fmt.Sprintf("the rule for %q matches nothing, since it must start with a program", r.Match))
		return
	case t.file.inWorkspace && r.Action == Pass:
		t.report("action", fmt.Sprintf("the pass rule for %q is not allowed in a workspace's file", r.Match))
		return
	case r.Action == "":
		t.report("action", fmt.Sprintf("the rule for %q counts as deny until its action is ask, deny or pass", r.Match))
		r.Action = Deny
		r.Reason = strings.TrimSpace(r.Reason + " Its action in " + t.file.path + " is not ask, deny or pass.")
	}
	c.Rules = append(c.Rules, r)
}

// takeAction removes a rule's action and returns it, or "" if it is none of the actions.
func takeAction(rule table) Action {
	name := rule.spelling("action")
	spelt, _ := rule.values[name].(string)
	delete(rule.values, name)
	if action := Action(plainChoice(spelt)); slices.Contains([]Action{Ask, Deny, Pass}, action) {
		return action
	}
	return ""
}

// salvageRules adds the ask and deny rules of a file that does not parse. It parses each line alone, and takes a header
// or a key that comes again for the start of another table.
func (f *file) salvageRules(c *Config) {
	unreported := &file{path: f.path, inWorkspace: f.inWorkspace} // The file's one problem is that it does not parse.
	current := map[string]any{}
	isRepeated := func(key string) bool { return current[key] != nil }
	for line := range strings.Lines(f.source) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "{") { // It is an item of a list that has a line for each.
			line = "rules = [" + strings.TrimSuffix(line, "]") + "]"
		}
		values, _ := parse(line) // A line that does not parse has no values.
		if strings.HasPrefix(line, "[") || slices.ContainsFunc(slices.Collect(maps.Keys(values)), isRepeated) {
			c.readStrayRules(table{file: unreported, values: current})
			current = map[string]any{}
		}
		maps.Copy(current, values)
	}
	c.readStrayRules(table{file: unreported, values: current})
	c.Rules = slices.DeleteFunc(c.Rules, func(r Rule) bool { return r.Action == Pass })
}
