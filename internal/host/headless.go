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

	Always, Writer, Reader []string // arguments
	ReaderEnv              []string
	Policy                 string                        // the text of a file whose path ends the reader's arguments
	Permit                 func(command string) []string // arguments that let a writer run one command
	Last                   func(dir, prompt string) []string

	Read        func(event gjson.Result, a *Answer) // one JSON value of its output
	ReportsCost bool
}

// Answer is what an agent said, and what it reported of itself.
type Answer struct {
	Text    string
	Error   string // its own report of a failure, never its prose
	Limited bool   // that failure is a usage limit
	Cost    float64
	Tokens  int64
	Denied  []string // the calls that its permission rules refused
}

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
	agents := slices.DeleteFunc(slices.Clone(All), func(h *Host) bool { return h.Headless.Program == "" })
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
		if program := h.Headless.Program; program != "" && (name == program || name == h.Name) {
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

func sum(object gjson.Result, paths ...string) (total int64) {
	for _, path := range paths {
		for _, n := range object.Get(path).Array() {
			total += n.Int()
		}
	}
	return total
}
