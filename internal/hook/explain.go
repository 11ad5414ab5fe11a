package hook

import (
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/session"
	"loopguard/internal/host"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/saves"
)

// Explanation is how the guards see one action.
type Explanation struct {
	Effects  *call.Effects
	Verdict  call.Verdict
	Save     saves.Save // what the hook would save first
	Problems []string
}

// Explain judges an action in dir as the hook would, but stores nothing and asks no one.
// With inLoop, it does so as if a loop were live in dir's workspace.
func Explain(dir string, action call.Action, inLoop bool) Explanation {
	p := newPipeline(host.Fallback(), call.Call{Dir: dir, Actions: []call.Action{action}})
	p.loops.signal = &session.Signal{} // there is no conversation
	effects, problems := p.effects()
	facts := p.facts(effects)
	defer p.stakes.forget()
	if inLoop {
		facts.Loops = imaginedLoop{p.place.root()}
	}
	e := Explanation{Effects: p.asJudged(*effects), Verdict: guard.Judge(effects, facts)}
	e.Save = p.stakes.toSave(e.Verdict).Save
	if e.Verdict.Decision == call.Ask {
		e.Verdict.Reason = "This would " + e.Verdict.What() + ", so it needs approval."
		if p.settings.Config().Approvals.Mode == config.Off {
			e.Verdict = call.Verdict{}
		}
	}
	for _, problem := range problems {
		e.Problems = append(e.Problems, problem.Error())
	}
	for _, problem := range p.settings.problems {
		e.Problems = append(e.Problems, problem.String())
	}
	return e
}

// asJudged is the effects to show a person: what the guard sees no danger in is not called one.
func (p *pipeline) asJudged(effects call.Effects) *call.Effects {
	isNarrow := func(d call.Discard) bool { return !guard.IsSweeping(d, disk{p.place}) }
	effects.Discards = slices.DeleteFunc(slices.Clone(effects.Discards), isNarrow)
	return &effects
}

type imaginedLoop struct{ root string }

func (l imaginedLoop) Over(path string) (guard.Loop, bool) {
	return guard.Loop{Root: l.root, Running: true}, workspace.Contains(l.root, path)
}
