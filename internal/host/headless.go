package host

import (
	"os"
	"slices"

	"github.com/tidwall/gjson"
)

// Headless is how a host is run as one of a loop's agents. None is started with its permission checks off.
type Headless struct {
	Program string
	// Preference orders the search for a default agent, from 1. A host comes after any whose variables it copies.
	Preference int
	Signs      []string // variables that it sets for the commands that it runs

	TakesHook   bool // for one run, whether or not one is installed
	ReportsCost bool
	// Unnarrowed says what limits a writer instead, where it cannot be kept to a list of commands.
	Unnarrowed string
	// ShellOrNone means that a writer has the whole shell, or runs no command at all.
	ShellOrNone bool
	// Widen is the start of a command that its rules can name, where they cannot name all of it.
	Widen func(words []string) []string
	// What a person does about a failure.
	LoginFix, AccountFix, TrustFix string

	always               []string // arguments
	writer, reader, last func(*Launch)

	// These keep a hook for one run from being called, beside what keeps every hook off.
	offFlags  []string
	hooksOff  func(Site) string
	installed func(Site) (line string, needed bool)

	read       func(event gjson.Result, s *Stream) (understood bool)
	readStderr func(line string, s *Stream)
	end        func(exit int, stderr string, s *Stream)
}

// Structured reports whether stdout is JSON for a Stream, and not text for a person.
func (h *Headless) Structured() bool { return h.read != nil }

// Sandbox is one of a host's sandboxes that shows itself in the environment.
type Sandbox struct {
	Variable string
	Offline  bool
	WayOut   string // how an agent starts a command outside it
}

// InSandbox finds the sandbox that this process is in. The host is nil if there is none.
func InSandbox() (*Host, Sandbox) {
	for _, h := range All {
		for _, sandbox := range h.Sandboxes {
			if os.Getenv(sandbox.Variable) != "" {
				return h, sandbox
			}
		}
	}
	return nil, Sandbox{}
}

// Agents lists the hosts that can be run headless, in order of preference.
func Agents() []*Host {
	agents := slices.DeleteFunc(slices.Clone(All), func(h *Host) bool { return h.Headless == nil })
	slices.SortFunc(agents, func(a, b *Host) int { return a.Headless.Preference - b.Headless.Preference })
	return agents
}

// AgentNames lists their names.
func AgentNames() (names []string) {
	for _, h := range Agents() {
		names = append(names, h.Name)
	}
	return names
}

// Agent finds one of them by its name or its program, or is nil.
func Agent(name string) *Host {
	for _, h := range All {
		if h.Headless != nil && (name == h.Headless.Program || name == h.Name) {
			return h
		}
	}
	return nil
}

// IsAgent reports whether there is one.
func IsAgent(name string) bool { return Agent(name) != nil }

// ProjectVariables lists the variables by which hosts tell their hooks the workspace.
func ProjectVariables() (names []string) {
	for _, h := range All {
		if h.projectVariable != "" {
			names = append(names, h.projectVariable)
		}
	}
	return names
}
