package config

import "slices"

// workspacePart is all that a workspace's file may set. A cloned repository
// must not be able to make the hook run a command, or to switch a guard off.
type workspacePart struct {
	Delegation *Delegation `toml:"delegation"`
	Lifecycle  *Lifecycle  `toml:"lifecycle"`
	Loop       *Loop       `toml:"loop"`
	Rules      *[]Rule     `toml:"rules"`
}

var userOnly = []string{"approvals", "observers", "agents", "restarts"}

func (c *Config) workspacePart() *workspacePart {
	return &workspacePart{&c.Delegation, &c.Lifecycle, &c.Loop, &c.Rules}
}

// withoutLists is c as the next file starts from it, so that what that file lists can be told apart.
func (c *Config) withoutLists() Config {
	bare := *c
	bare.Delegation.Allow, bare.Lifecycle.Services, bare.Rules = nil, nil, nil
	bare.Loop.Reviewer, bare.Loop.Reviewers = "", nil
	return bare
}

func (c *Config) withListsOf(earlier Config) Config {
	all := *c
	all.Delegation.Allow = slices.Concat(earlier.Delegation.Allow, c.Delegation.Allow)
	all.Lifecycle.Services = slices.Concat(earlier.Lifecycle.Services, c.Lifecycle.Services)
	all.Rules = slices.Concat(earlier.Rules, c.Rules)
	if c.Loop.Reviewer != "" {
		all.Loop.Reviewer, all.Loop.Reviewers = "", slices.Insert(c.Loop.Reviewers, 0, c.Loop.Reviewer)
	}
	if all.Loop.Reviewers == nil { // reviewers are one choice, not a list to add to
		all.Loop.Reviewers = earlier.Loop.Reviewers
	}
	return all
}
