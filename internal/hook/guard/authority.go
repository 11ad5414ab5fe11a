package guard

import (
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/hook/advice"
)

// authority keeps an agent from doing what only a person may do: answering requests, and changing loopguard's own
// files. It also keeps a guardian from changing anything. No mode or approval lifts it.
func authority(effects *call.Effects, role call.Role, disk Disk) call.Verdict {
	if len(effects.Answers) > 0 {
		return deny("authority.command", "only a person may run loopguard "+effects.Answers[0]+
			". "+advice.For(role, "Tell the user what you need; they can run it in a terminal of their own."))
	}
	vouches := func(d call.Danger) bool { return d.Key == call.LoopAccept }
	if role != "" && slices.ContainsFunc(effects.Dangers, vouches) {
		return deny("authority.command", "only a person may accept a run's work, and never the loop's own agents. "+
			advice.For(role, ""))
	}
	if role != "" && effects.ChangesBacklog {
		return deny("authority.command", "a loop's own agents may not add a task to a backlog, or drop one. "+
			advice.For(role, ""))
	}
	if !changesAnything(effects) {
		return call.Verdict{}
	}
	if role == call.Guardian {
		return deny("authority.guardian",
			"a guardian judges a request and does nothing else. Answer approve, deny or escalate.")
	}
	for _, w := range effects.Writes {
		if !w.Remote && disk.IsOwnFile(w) {
			return deny("authority.files", w.Path+" is part of loopguard's own records and settings, "+
				"which only a person may change. "+advice.For(role, "Tell the user what you need."))
		}
	}
	return call.Verdict{}
}

func changesAnything(e *call.Effects) bool {
	return len(e.Writes)+len(e.Dangers)+len(e.Discards)+len(e.Signals)+len(e.Services) > 0
}
