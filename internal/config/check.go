package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// check drops each value that parses but cannot be used.
func (l *layer) check() {
	l.Delegation.Allow = slices.DeleteFunc(l.Delegation.Allow, func(glob string) bool {
		return l.refuse(!doublestar.ValidatePattern(glob), glob, fmt.Sprintf("delegation.allow: %q is not a valid glob", glob))
	})
	l.checkApprovals(&l.Approvals, &l.before.Approvals)
	l.checkLoop(&l.Loop, &l.before.Loop)
	require(l, "restarts.max", &l.Restarts.Max, l.before.Restarts.Max, l.Restarts.Max >= 0, "0 or more")
	l.requireDuration("restarts.window", &l.Restarts.Window, l.before.Restarts.Window)
}

func (l *layer) checkLoop(loop, before *Loop) {
	const byName = "an agent's name in a workspace's file, not a command"
	allowed := func(agent string) bool { return !l.inWorkspace || l.namesAgent(agent) }
	require(l, "loop.worker", &loop.Worker, before.Worker, allowed(loop.Worker), byName)
	require(l, "loop.planner", &loop.Planner, before.Planner, allowed(loop.Planner), byName)
	require(l, "loop.reviewer", &loop.Reviewer, before.Reviewer, allowed(loop.Reviewer), byName)
	loop.Reviewers = slices.DeleteFunc(loop.Reviewers, func(agent string) bool {
		return l.refuse(!allowed(agent), "reviewers", "each of loop.reviewers must be "+byName)
	})
	require(l, "loop.max_rounds", &loop.MaxRounds, before.MaxRounds, loop.MaxRounds > 0, "at least 1")
	require(l, "loop.max_cost", &loop.MaxCost, before.MaxCost, loop.MaxCost >= 0 && !math.IsInf(loop.MaxCost, 0), "an amount, or 0 for no limit")
	l.requireDuration("loop.timeout", &loop.Timeout, before.Timeout)
	l.requireDuration("loop.max_time", &loop.MaxTime, before.MaxTime)
}

// require puts the earlier value back if this file set one that is not ok.
func require[T comparable](l *layer, key string, value *T, before T, ok bool, want string) {
	_, name, _ := strings.Cut(key, ".")
	if l.refuse(*value != before && !ok, name, fmt.Sprintf("%s must be %s", key, want)) {
		*value = before
	}
}

func (l *layer) requireDuration(key string, value *Duration, before Duration) {
	require(l, key, value, before, value.Length() > 0, `a duration such as "90s", "15m" or "2h"`)
}

func (l *layer) refuse(bad bool, near, message string) bool {
	if bad {
		l.reject(near, message)
	}
	return bad
}
