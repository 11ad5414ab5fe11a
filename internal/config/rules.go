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
	if name := top.spelling("rule"); top.values[name] != nil {
		top.report(name, "unknown key "+name+" is skipped; write [[rules]]")
		delete(top.values, name)
	}
	for i := range top.file.problems[before:] {
		top.file.problems[before+i].LosesRule = true
	}
}

func (c *Config) readRule(t table) {
	var r Rule
	t.text("match", &r.Match)
	t.text("reason", &r.Reason)
	r.Action = takeAction(t)
	switch {
	case strings.TrimSpace(r.Match) == "":
		t.report("", "a rule needs words to match; it is skipped")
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

// salvageRules adds the ask and deny rules of a file that does not parse. It parses each of their lines alone.
func (f *file) salvageRules(c *Config) {
	var rules []map[string]any
	inRule := false
	for line := range strings.Lines(f.source) {
		if header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "["); isHeader {
			name, _, _ := strings.Cut(header, "]")
			if inRule = strings.EqualFold(strings.Trim(name, "[ \t"), "rules"); inRule {
				rules = append(rules, map[string]any{})
			}
		} else if values, err := parse(line); err == nil && inRule {
			maps.Copy(rules[len(rules)-1], values)
		}
	}
	unreported := &file{path: f.path, inWorkspace: f.inWorkspace} // The file's one problem is that it does not parse.
	for _, values := range rules {
		c.readRule(table{file: unreported, values: values})
	}
	c.Rules = slices.DeleteFunc(c.Rules, func(r Rule) bool { return r.Action == Pass })
}
