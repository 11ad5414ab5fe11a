package loop

import (
	"slices"

	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
)

// AccessOf says what the worker of a backlog's tasks will be allowed to run, before any of them has started.
func AccessOf(r *journal.Run, c *config.Config) (*journal.Access, error) {
	worker, err := agent.Resolve(r.Options.Worker, c)
	if err != nil {
		return nil, err
	}
	return recordOf(settleAccess(worker, r)), nil
}

// settleAccess works out what the worker may run: what the user has chosen, cut down to what the project's config
// names. A project can narrow the user's choice, but never widen it.
func settleAccess(worker agent.Agent, r *journal.Run) agent.Access {
	o := r.Options
	allow := parseAllow(o.Allow, o.VerifyID())
	access := worker.Access(r.Root, string(o.Dir), allow)
	if o.ProjectAllow == nil {
		return access
	}
	narrow := parseAllow(o.ProjectAllow, o.VerifyID())
	// The project's commands are all taken only if the user would have allowed any command.
	if allow.Only || !access.Shell {
		exceedsUsersChoice := func(command string) bool { return !slices.Contains(allow.Commands, command) }
		narrow.Commands = slices.DeleteFunc(narrow.Commands, exceedsUsersChoice)
	}
	narrow.All, narrow.Only = false, true
	return worker.Access(r.Root, string(o.Dir), narrow)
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

// grant gives the worker that access, and records it for the report.
func (l *loop) grant(a agent.Access) { l.access, l.run.Access = a, recordOf(a) }

func recordOf(a agent.Access) *journal.Access {
	return &journal.Access{Shell: a.Shell, Guarded: a.Guarded, Commands: a.Commands, Why: a.Why}
}

// markUnguarded records that the worker ran commands though the hook was never called. Unless the user chose what it
// may run, it loses the shell, which it had only because the hook was thought to guard it.
func (l *loop) markUnguarded() {
	const why = "its host ran commands without calling the hook, perhaps by an administrator's policy"
	o := l.run.Options
	warning := "the worker was not guarded: " + why
	if len(o.Allow) == 0 {
		onlyVerify := parseAllow([]string{config.AllowVerify}, o.VerifyID())
		l.grant(l.agents[o.Worker].Access(l.run.Root, l.dir(), onlyVerify))
		warning += "; from now on it may run only the verify command, unless you give --allow all"
	}
	l.run.Access.Guarded, l.run.Access.Why = false, why
	l.warn(warning)
}
