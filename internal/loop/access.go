package loop

import (
	"slices"

	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
)

// grantAccess settles what the worker may run: what the user has chosen, cut down to what the project's config names. A
// project can narrow the user's choice, but never widen it.
func (l *loop) grantAccess() {
	o := l.run.Options
	allow := parseAllow(o.Allow, o.VerifyID())
	l.grant(allow)
	if o.ProjectAllow == nil {
		return
	}
	narrow := parseAllow(o.ProjectAllow, o.VerifyID())
	// The project's commands are all taken only if the user would have allowed any command.
	if allow.Only || !l.access.Shell {
		exceedsUsersChoice := func(command string) bool { return !slices.Contains(allow.Commands, command) }
		narrow.Commands = slices.DeleteFunc(narrow.Commands, exceedsUsersChoice)
	}
	narrow.All, narrow.Only = false, true
	l.grant(narrow)
}

// parseAllow turns the values of --allow into the form that an agent takes.
func parseAllow(choices []string, verify string) agent.Allow {
	allow := agent.Allow{Verify: verify, All: slices.Contains(choices, config.AllowAll)}
	allow.Only = len(choices) > 0 && !allow.All
	for _, choice := range choices {
		if choice != config.AllowAll && choice != config.AllowVerify {
			allow.Commands = append(allow.Commands, choice)
		}
	}
	return allow
}

// grant gives the worker as much of allow as its agent can enforce, and records that for the report.
func (l *loop) grant(allow agent.Allow) {
	l.access = l.agents[l.run.Options.Worker].Access(l.run.Root, l.dir(), allow)
	a := l.access
	l.run.Access = &journal.Access{Shell: a.Shell, Guarded: a.Guarded, Commands: a.Commands, Why: a.Why}
}

// markUnguarded records that the worker ran commands though the hook was never called. Unless the user chose what it
// may run, it loses the shell, which it had only because the hook was thought to guard it.
func (l *loop) markUnguarded() {
	const why = "its host ran commands without calling the hook, perhaps by an administrator's policy"
	o := l.run.Options
	warning := "the worker was not guarded: " + why
	if len(o.Allow) == 0 {
		l.grant(parseAllow([]string{config.AllowVerify}, o.VerifyID()))
		warning += "; from now on it may run only the verify command, unless you give --allow all"
	}
	l.run.Access.Guarded, l.run.Access.Why = false, why
	l.warn(warning)
}
