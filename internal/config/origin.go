package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/sys/text"
)

// Setting is one value that is in effect.
type Setting struct {
	Key, Value string
	From       []string // each FILE:LINE that it came from; none for a default
}

// InEffect lists every setting for the workspace root.
func InEffect(root string, isBuiltin func(agent string) bool) []Setting {
	c, user, project := load(root, isBuiltin)
	files := []*file{user, project}
	settings := c.settings()
	for i, s := range settings {
		for _, f := range files {
			if line := f.lineOf(s.Key); line > 0 {
				settings[i].From = append(settings[i].From, f.path+":"+strconv.Itoa(line))
			} else if s.Key == "rules" && slices.ContainsFunc(f.problems, Problem.WeakensGuards) {
				settings[i].From = append(settings[i].From, f.path) // Its rules were salvaged, and have no line.
			}
		}
		if from := settings[i].From; len(from) > 1 && !slices.Contains(additiveKeys, s.Key) {
			settings[i].From = from[1:]
		}
	}
	return settings
}

// additiveKeys are the keys whose values from both files add up. Any other value comes from one file.
var additiveKeys = []string{
	"delegation.allow", "lifecycle.services", "loop.protect", "loop.allow", "loop.reviewers", "rules",
}

// markUsed records that the file's value for a key such as ".loop.worker" is in effect.
func (f *file) markUsed(key string) { f.used = append(f.used, strings.ToLower(key)) }

// lineOf is the first line that has given a value to the key, or to one below it. It is 0 if none has.
func (f *file) lineOf(key string) int {
	if i := slices.IndexFunc(f.used, func(used string) bool { return isPartOf(used, key) }); i >= 0 {
		return f.lineNear(f.used[i])
	}
	return 0
}

// sets reports whether the file gives a value to a key such as "loop.worker", or to one below it.
func (f *file) sets(key string) bool {
	return slices.ContainsFunc(f.used, func(used string) bool { return isPartOf(used, key) })
}

// isPartOf reports whether a used key such as ".rules.2.match" gives a value to a key such as "rules".
func isPartOf(used, key string) bool {
	key = "." + strings.ToLower(key)
	return used == key || used+"s" == key || strings.HasPrefix(used, key+".") // loop.reviewer sets loop.reviewers
}

// settings lists c's values as a config file would spell them. Empty texts and lists are left out.
func (c *Config) settings() []Setting {
	var settings []Setting
	add := func(key, value string) { settings = append(settings, Setting{Key: key, Value: value}) }
	length := func(key string, d time.Duration) { add(key, strconv.Quote(text.Length(d))) }
	chosen := func(key, value string) {
		if value != "" {
			add(key, strconv.Quote(value))
		}
	}
	list := func(key string, values []string) {
		if len(values) > 0 {
			add(key, strings.ReplaceAll(fmt.Sprintf("%q", values), `" "`, `", "`))
		}
	}
	list("delegation.allow", c.Delegation.Allow)
	list("lifecycle.services", c.Lifecycle.Services)
	chosen("approvals.mode", string(c.Approvals.Mode))
	chosen("approvals.surface", string(c.Approvals.Surface))
	length("approvals.wait", c.Approvals.Wait)
	chosen("approvals.guardian", c.Approvals.Guardian)
	add("approvals.denial_breaker_threshold", strconv.Itoa(c.Approvals.DenialThreshold))
	add("stuck.note", strconv.Itoa(c.Stuck.Note))
	add("stuck.deny", strconv.Itoa(c.Stuck.Deny))
	add("saves.enabled", strconv.FormatBool(c.Saves.Enabled))
	add("saves.days", strconv.Itoa(c.Saves.Days))
	add("saves.max_size", fmt.Sprintf(`"%gGB"`, float64(c.Saves.MaxSize)/1e9))
	chosen("loop.worker", c.Loop.Worker)
	chosen("loop.planner", c.Loop.Planner)
	list("loop.reviewers", c.Loop.Reviewers)
	chosen("loop.verify", c.Loop.Verify)
	chosen("loop.setup", c.Loop.Setup)
	list("loop.protect", c.Loop.Protect)
	list("loop.allow", c.Loop.allowed())
	add("loop.max_rounds", strconv.Itoa(c.Loop.MaxRounds))
	length("loop.timeout", c.Loop.Timeout)
	length("loop.max_time", c.Loop.MaxTime)
	if c.Loop.IdleTimeout > 0 {
		length("loop.idle_timeout", c.Loop.IdleTimeout)
	}
	add("loop.max_cost", fmt.Sprint(c.Loop.MaxCost))
	add("restarts.max", strconv.Itoa(c.Restarts.Max))
	length("restarts.window", c.Restarts.Window)
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		chosen("agents."+name+".command", c.Agents[name].Command)
		list("agents."+name+".args", c.Agents[name].Args)
	}
	list("rules", each(c.Rules, func(r Rule) string { return string(r.Action) + ": " + r.Match }))
	list("observers", each(c.Observers, func(o Observer) string { return o.Command }))
	return settings
}

// allowed lists what the user lets a worker run, followed by the workspace's limits on that.
func (l Loop) allowed() []string {
	return slices.Concat(l.Allow, each(l.Narrow, func(choice string) string { return "at most: " + choice }))
}

func each[T any](items []T, describe func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, describe(item))
	}
	return texts
}
