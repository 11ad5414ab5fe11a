// Package hook is the pipeline that runs before each tool call:
//
//	stdin -> decode -> effects -> guards -> approval -> breaker -> audit -> encode -> stdout
//
// Whatever goes wrong on the way, the host gets a well-formed reply.
package hook

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"loopguard/internal/approval"
	"loopguard/internal/audit"
	"loopguard/internal/breaker"
	"loopguard/internal/call"
	"loopguard/internal/guard"
	"loopguard/internal/host"
	"loopguard/internal/redact"
)

// Run answers one payload and returns the exit status. hostName may be empty.
func Run(p Process, hostName string) (exit int) {
	named := host.Named(hostName)
	a := newAnswer(p, cmp.Or(named, host.Fallback()))
	defer a.timer.Stop()
	defer func() {
		// Left alone, a panic would exit with 2, which hosts read as a denial.
		if fault := recover(); fault != nil {
			a.failOpen(fmt.Errorf("internal error: %v", fault))
		}
		exit = a.send()
	}()
	if named == nil && hostName != "" {
		a.warn(fmt.Sprintf("unknown --host %q; going by the payload", hostName))
	}

	payload, err := readPayload(p.Stdin)
	if err != nil {
		a.failOpen(err)
		a.send()
		drain(p.Stdin)
		return
	}
	h, c := host.Decode(payload, named)
	a.address(h, c)
	if os.Getenv("LOOPGUARD_OFF") == "1" {
		return
	}
	f := newFacts(h, c, a.warn)
	f.via = hostName + " " + c.EventName
	if f.noteMessage() {
		f.heardFromUser()
	}
	switch c.Event {
	case call.Prompt:
		f.record("the host's call", host.NoteCall(h, f.Root()))
	case call.AfterTool:
		if len(c.Actions) > 0 {
			f.record("that the call ran", f.desk().Ran(f.conversation(), f.delivery))
		}
	case call.BeforeTool:
		judge(a, f)
	}
	return
}

func judge(a *answer, f *facts) {
	effects, problems := effectsOf(f)
	if v := guard.Judge(effects, f); v.Decision != call.Pass {
		o := approval.Outcome{Decision: v.Decision, Reason: v.Reason, Detail: v.What}
		if v.Decision == call.Ask {
			o = seekApproval(a, f, v)
		}
		a.set(o.Decision, o.Reason) // from here on, no failure changes the decision
		if o.Decision != call.Pass {
			o.Repeat = countDenial(a, f, o)
		}
		if !o.Repeat {
			f.record("the verdict", audit.Add(f.auditRecord(effects, v.Rule, o)))
		}
	}
	if len(problems) > 0 {
		a.failOpen(problems[0])
	}
	if effects.StartsLoop {
		f.latestMessage() // an invocation with no time of its own must be seen before the run that answers it
	}
}

// countDenial adds the breaker's words to the reason, and reports whether this call has been counted before.
func countDenial(a *answer, f *facts, o approval.Outcome) bool {
	count, repeat, err := breaker.Count(f.conversation(), f.messageDigest(), f.delivery())
	f.record("the denial", err)
	a.set(o.Decision, o.Reason+breaker.Warning(count, f.Config(f.Root()).Approvals.DenialThreshold))
	return repeat
}

// auditRecord holds no file contents: no code, and no text that a command would write.
func (f *facts) auditRecord(effects *call.Effects, rule string, o approval.Outcome) audit.Record {
	r := audit.Record{
		Verdict: cmp.Or(audit.Verdict(o.Decision), audit.Approved), Rule: rule, Detail: o.Detail,
		Host: f.host.Name, Conversation: f.conversation(), Workspace: f.Root(), Tool: f.call.Tool, Command: f.subject(),
	}
	switch kind := f.call.Actions[0].Kind; {
	case kind == call.Python:
		r.Command = strings.Join(effects.Describe(), "; ")
	case kind == call.Shell && len(effects.Writes) > 0:
		r.Command = redact.Contents(r.Command)
	}
	if strings.Contains(r.Command, r.Detail) { // the file that was denied is named already
		r.Detail = ""
	}
	return r
}
