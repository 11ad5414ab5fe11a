package loop

import (
	"slices"

	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
)

// grantAccess settles what the worker may run: what the user has chosen, cut down to what the project names.
func (l *loop) grantAccess() {
	o := l.run.Options
	allow := allowOf(o.Allow, o.VerifyID())
	l.grant(allow)
	if o.Narrow == nil {
		return
	}
	narrow := allowOf(o.Narrow, o.VerifyID())
	if allow.Only || !l.access.Shell {
		isMore := func(command string) bool { return !slices.Contains(allow.Commands, command) }
		narrow.Commands = slices.DeleteFunc(narrow.Commands, isMore)
	}
	narrow.All, narrow.Only = false, true
	l.grant(narrow)
}

func allowOf(choices []string, verify string) agent.Allow {
	allow := agent.Allow{Verify: verify, All: slices.Contains(choices, config.AllowAll)}
	allow.Only = len(choices) > 0 && !allow.All
	for _, choice := range choices {
		if choice != config.AllowAll && choice != config.AllowVerify {
			allow.Commands = append(allow.Commands, choice)
		}
	}
	return allow
}

func (l *loop) grant(allow agent.Allow) {
	l.access = l.team[l.run.Options.Worker].Access(l.run.Root, l.dir(), allow)
	a := l.access
	l.run.Access = &journal.Access{Shell: a.Shell, Guarded: a.Guarded, Commands: a.Commands, Why: a.Why}
}

// distrustHook acts on a worker whose commands ran though the hook never did.
func (l *loop) distrustHook() {
	const why = "its host ran commands without calling the hook, perhaps by an administrator's policy"
	o := l.run.Options
	warning := "the worker was not guarded: " + why
	if len(o.Allow) == 0 {
		l.grant(allowOf([]string{config.AllowVerify}, o.VerifyID()))
		warning += "; from now on it may run only the verify command, unless you give --allow all"
	}
	l.run.Access.Guarded, l.run.Access.Why = false, why
	l.warn(warning)
}
