package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/guard"
	"loopguard/internal/host"
	"loopguard/internal/workspace"
)

// Explanation is how the guards see one action.
type Explanation struct {
	Effects  *call.Effects
	Verdict  call.Verdict
	Problems []string
}

// Explain judges an action in dir as the hook would, but stores nothing and asks no one.
// With inLoop, it does so as if a loop were live in dir's workspace.
func Explain(dir string, action call.Action, inLoop bool) Explanation {
	var e Explanation
	f := newFacts(host.Fallback(), call.Call{Dir: dir, Actions: []call.Action{action}}, func(message string) { e.Problems = append(e.Problems, message) })
	var problems []error
	e.Effects, problems = effectsOf(f)
	for _, problem := range problems {
		f.warn(problem.Error())
	}
	f.readOnly, f.signal = true, &signal{}
	if inLoop {
		e.Verdict = guard.Judge(e.Effects, imaginedLoop{f})
	} else {
		e.Verdict = guard.Judge(e.Effects, f)
	}
	if e.Verdict.Decision == call.Ask {
		e.Verdict.Reason = "This would " + e.Verdict.What + ", so it needs approval."
		if f.Config(f.Root()).Approvals.Mode == config.Off {
			e.Verdict = call.Verdict{}
		}
	}
	return e
}

type imaginedLoop struct{ *facts }

func (l imaginedLoop) LoopOver(path string) (guard.Loop, bool) {
	return guard.Loop{Root: l.Root(), Running: true}, workspace.Contains(l.Root(), path)
}
