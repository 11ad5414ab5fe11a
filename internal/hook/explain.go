package hook

import (
	"slices"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/history/save"
	"loopguard/internal/history/turn"
	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/session"
	"loopguard/internal/host"
	"loopguard/internal/workspace"
)

// Explanation is how the guards see one action.
type Explanation struct {
	Effects *call.Effects
	Verdict call.Verdict
	// Saves, Checkpoints and Commits are the files, folders and commits that the hook would save first.
	Saves, Checkpoints, Commits []string
	Problems                    []string
}

// Explain judges an action in dir as the hook would, but stores nothing and asks no one.
// With inLoop, it does so as if a loop were live in dir's workspace.
func Explain(dir string, action call.Action, inLoop bool) Explanation {
	p := newPipeline(host.Fallback(), call.Call{Dir: dir, Actions: []call.Action{action}})
	p.loops.prompt = &session.Prompt{} // there is no conversation
	effects, problems := p.effects()
	facts := p.facts(effects)
	defer p.stakes.forget()
	if inLoop {
		facts.Loops = assumedLoop{p.place.root()}
	}
	e := Explanation{Effects: p.withoutNarrowDiscards(*effects), Verdict: guard.Judge(effects, facts)}
	p.previewSave(&e)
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

// previewSave adds what would be saved, and holds the call if some of it is too large. Only a real save can meet a
// full disk.
func (p *pipeline) previewSave(e *Explanation) {
	e.Saves = []string{}
	c, ok := p.atStake(e.Verdict)
	if !ok {
		return
	}
	var unsaved save.Unsaved
	e.Saves, unsaved = save.Preview(c, p.stakes.capacity())
	e.Verdict = p.holdIfUnsaved(e.Verdict, unsaved)
	for _, area := range c.Plan.Areas {
		if !turn.IsTooBroad(area.Dir) && !slices.Contains(e.Checkpoints, area.Dir) {
			e.Checkpoints = append(e.Checkpoints, area.Dir)
		}
	}
	for _, commit := range c.Plan.Commits {
		e.Commits = append(e.Commits, commit.ID)
	}
}

// withoutNarrowDiscards returns the effects to show a person. It drops the discards of single files, which the guard
// does not count as dangers.
func (p *pipeline) withoutNarrowDiscards(effects call.Effects) *call.Effects {
	isNarrow := func(d call.Discard) bool { return !guard.IsSweeping(d, disk{p.place}) }
	effects.Discards = slices.DeleteFunc(slices.Clone(effects.Discards), isNarrow)
	return &effects
}

// assumedLoop stands in for the real loops when explain is told to assume that one is live in root.
type assumedLoop struct{ root string }

func (l assumedLoop) Governing(path string) (guard.Loop, bool) {
	return guard.Loop{Root: l.root, Running: true}, workspace.Contains(l.root, path)
}
