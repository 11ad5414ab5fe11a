// Package hook is the pipeline that runs before each tool call:
//
//	stdin -> decode -> effects -> guards -> checkpoint -> save -> approval -> session -> audit -> encode -> stdout
//
// Whatever goes wrong on the way, the host gets a well-formed reply.
package hook

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"loopguard/internal/analyze"
	"loopguard/internal/call"
	"loopguard/internal/event/audit"
	"loopguard/internal/history/save"
	"loopguard/internal/hook/approval"
	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/stuck"
	"loopguard/internal/host"
	"loopguard/internal/sys/paths"
)

// Run answers one payload, and returns the exit status, which is part of the reply. If hostName is empty, the host is
// recognised by its payload.
func Run(process Process, hostName string) (status int) {
	named := host.Named(hostName)
	r := newReply(process, cmp.Or(named, host.Fallback()))
	defer r.timer.Stop()
	defer func() {
		// Left alone, a panic would exit with 2, which hosts read as a denial.
		if fault := recover(); fault != nil {
			r.failOpen(fmt.Errorf("internal error: %v", fault))
		}
		status = r.send()
	}()
	if named == nil && hostName != "" {
		r.warn(fmt.Sprintf("unknown --host %q; going by the payload", hostName))
	}
	payload, err := readPayload(process.Stdin)
	if err != nil {
		r.failOpen(err)
		r.send()
		drain(process.Stdin)
		return
	}
	h, c := host.Decode(payload, named)
	r.setCall(h, c)
	if os.Getenv("LOOPGUARD_OFF") != "1" {
		p := newPipeline(h, c)
		p.reply, p.via = r, process.Program+" "+hostName+" "+c.EventName
		p.worker, p.mayDropState = process.Worker, h.MayDropState()
		p.runTraced(process.Trace)
	}
	return
}

// pipeline is one call on its way through the stages.
type pipeline struct {
	host     *host.Host
	call     *call.Call
	via      string   // the hook line and the event that delivered the call
	worker   []string // the command line of the process that takes checkpoints
	reply    *reply
	place    *place
	settings *settings
	loops    *loops
	stakes   *stakes
	// mayDropState means that the state folder was missing, perhaps because the host's sandbox hides it.
	mayDropState bool
}

func newPipeline(h *host.Host, c call.Call) *pipeline {
	at := &place{call: &c}
	return &pipeline{host: h, call: &c, place: at, settings: &settings{place: at}, loops: &loops{place: at, host: h}}
}

// run handles the call according to its event.
func (p *pipeline) run() {
	p.place.restoreShellDir()
	p.recordUserMessage()
	switch p.call.Event {
	case call.Prompt:
		if p.call.Message == nil { // not the user, but the host, reporting on a job that the agent waited for
			p.resetRepeats()
		}
	case call.Stop:
		p.recordStop()
		p.endTurn()
	case call.AfterTool:
		p.noteResult()
		if len(p.call.Actions) > 0 {
			p.warnIfUnrecorded(p.ledger().CloseAsRun(p.place.conversation(), p.delivery), "that the call ran")
		}
		p.countResult()
		p.deliverNotes()
	case call.BeforeTool:
		p.judge()
	}
	p.keepConfig()
	p.reportConfig()
}

// recordHostCall leaves the evidence by which doctor knows that the host has loaded the hook. Some hosts send no prompt
// events, so tool calls count too. A call that writes nothing else must stay cheap, so it is recorded only if it is the
// first since an install or a check.
func (p *pipeline) recordHostCall() {
	isResult := p.call.Event == call.AfterTool && len(p.call.Actions) > 0
	writesAnyway := isResult || p.reply.decision() != call.Pass
	if p.call.Event == call.Prompt || p.host.IsAwaited() || writesAnyway && !p.host.CalledJustNow() {
		p.warnIfUnrecorded(host.NoteCall(p.host, p.place.root()), "the host's call")
	}
}

// judge decides a call that is about to run, saves what it would destroy, and records the outcome.
func (p *pipeline) judge() {
	effects, problems := p.effects()
	verdict := guard.Judge(effects, p.facts(effects))
	defer p.stakes.forget()
	if verdict.Decision != call.Deny {
		p.holdUntilDecided(verdict)
		p.awaitCheckpoint()
	}
	verdict, outcome := p.saveAndDecide(verdict)
	if outcome.Decision != call.Deny {
		p.recordShellDir(effects)
	}
	p.storeSightings(effects)
	if verdict.Decision != call.Pass && p.countDenial(verdict, outcome) {
		p.warnIfUnrecorded(audit.Add(p.auditRecord(effects, verdict, outcome)), "the verdict")
	}
	if len(problems) > 0 && p.claim("fail open").IsFirst {
		p.reply.failOpen(problems[0])
	}
}

// saveAndDecide saves what a call would destroy, and seeks approval if the call needs it. The save comes first, since
// a call whose save falls short needs approval for that too. It returns the verdict with that finding added.
func (p *pipeline) saveAndDecide(verdict call.Verdict) (call.Verdict, approval.Outcome) {
	// A call that needs approval every time anyway may reach the whole disk, so it is saved only once it may run.
	isSavedLater := slices.ContainsFunc(verdict.Keys(), call.Key.OnceOnly)
	var saved *save.Save
	if !isSavedLater {
		saved = p.prepareSave(verdict)
	}
	if saved != nil {
		verdict = p.holdIfUnsaved(verdict, saved.Unsaved)
	}
	outcome := approval.Outcome{Decision: verdict.Decision, Reason: verdict.Reason}
	if verdict.Decision == call.Ask {
		asked := time.Now()
		outcome = p.seekApproval(verdict)
		isSavedLater = isSavedLater || time.Since(asked) > time.Second // The files may have changed during the wait.
	}
	p.reply.set(outcome.Decision, outcome.Reason) // From here on, no failure changes the decision.
	mayRun := outcome.Decision != call.Deny
	p.closeSave(saved, mayRun && !isSavedLater)
	if mayRun && isSavedLater {
		p.stakes.forget()
		p.closeSave(p.prepareSave(verdict), true)
	}
	return verdict, outcome
}

// effects analyses the call. The errors name the parts that could not be followed.
func (p *pipeline) effects() (*call.Effects, []error) {
	if len(p.call.Actions) == 0 {
		return &call.Effects{}, nil
	}
	env := analyze.Env{
		Paths: paths.Local(), Dir: p.place.shellDir(), Root: p.place.root,
		InProject: p.place.holds, IsAgent: host.IsAgent, Shell: p.host.PosixShell(),
	}
	return analyze.Effects(p.call.Actions, env)
}

// facts gives the guards their view of the world. It also sets p.stakes, which the save stage uses again.
func (p *pipeline) facts(effects *call.Effects) guard.Facts {
	p.stakes = &stakes{place: p.place, settings: p.settings, effects: effects, limit: p.waits().save, begin: func() {
		if p.reply != nil {
			p.reply.allow(p.waits().save)
		}
	}}
	return guard.Facts{
		Role: role(), Place: p.place, Settings: p.settings, Disk: disk{p.place}, Stakes: p.stakes, Loops: p.loops,
		System: &system{}, Repeats: p.stuckDetector(),
	}
}

func (p *pipeline) stuckDetector() stuck.Detector {
	effects := func() *call.Effects {
		effects, _ := p.effects() // what could not be followed was reported before the call ran
		return effects
	}
	return stuck.Detector{
		Call: p.call, Role: role(), Conversation: p.place.conversation, Config: p.settings.Config,
		Effects: effects, Subject: p.shortSubject, HasChanged: p.hasChanged,
	}
}

// warnIfUnrecorded reports a failure to store something. Such a failure never changes a verdict.
func (p *pipeline) warnIfUnrecorded(err error, what string) {
	if err != nil {
		p.reply.warn("could not record " + what + ": " + err.Error())
	}
}
