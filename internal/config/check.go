package config

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// workspacePart is all that a workspace's file may set. A cloned repository
// must not be able to make the hook run a command, or to switch a guard off.
type workspacePart struct {
	Delegation Delegation `toml:"delegation"`
	Lifecycle  Lifecycle  `toml:"lifecycle"`
	Loop       Loop       `toml:"loop"`
}

var userOnly = []string{"approvals", "observers", "agents", "restarts"}

func (c *Config) workspacePart() workspacePart {
	return workspacePart{c.Delegation, c.Lifecycle, c.Loop}
}

func (c *Config) setWorkspacePart(p workspacePart) {
	c.Delegation, c.Lifecycle, c.Loop = p.Delegation, p.Lifecycle, p.Loop
}

func (c *Config) withoutLists() Config {
	bare := *c
	bare.Delegation.Allow, bare.Lifecycle.Services = nil, nil
	return bare
}

func (c *Config) withListsOf(earlier Config) Config {
	all := *c
	all.Delegation.Allow = slices.Concat(earlier.Delegation.Allow, c.Delegation.Allow)
	all.Lifecycle.Services = slices.Concat(earlier.Lifecycle.Services, c.Lifecycle.Services)
	return all
}

// check drops each value that parses but cannot be used.
func (l *layer) check() {
	l.Delegation.Allow = slices.DeleteFunc(l.Delegation.Allow, func(glob string) bool {
		return l.refuse(!doublestar.ValidatePattern(glob), glob, fmt.Sprintf("delegation.allow: %q is not a valid glob", glob))
	})
	if l.refuse(l.Loop.MaxRounds < 1, "max_rounds", "loop.max_rounds must be at least 1") {
		l.Loop.MaxRounds = l.before.Loop.MaxRounds
	}
	if l.Loop.Worker != l.before.Loop.Worker && l.refuseCommand("worker", l.Loop.Worker) {
		l.Loop.Worker = l.before.Loop.Worker
	}
}

func (l *layer) refuse(bad bool, near, message string) bool {
	if bad {
		l.reject(near, message)
	}
	return bad
}

func (l *layer) refuseCommand(key, agent string) bool {
	return l.refuse(l.inWorkspace && !l.namesAgent(agent), key,
		"loop."+key+" must be an agent's name in a workspace's file, not a command")
}
