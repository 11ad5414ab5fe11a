package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/approval"
	"loopguard/internal/breaker"
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/patch"
	"loopguard/internal/redact"
	"loopguard/internal/ui"
)

const maxShown = 16 << 10

func (f *facts) desk() approval.Desk {
	return approval.Desk{Warn: f.warn, Observers: func() []config.Observer { return f.Config(f.Root()).Observers }}
}

// seekApproval turns a guard's Ask into a pass, a denial, or an ask that this host will show.
func seekApproval(a *answer, f *facts, v call.Verdict) approval.Outcome {
	c := f.Config(f.Root())
	if c.Approvals.Mode == config.Off {
		return approval.Outcome{Detail: "approvals are off"}
	}
	a.set(call.Deny, approval.Refusal(v.What)+" It needs a person's approval; ask the user.") // should time run out
	extra := c.Approvals.Wait.Length()
	if c.Approvals.Mode == config.Smart {
		extra += approval.GuardianTime
	}
	a.timer.Reset(timeLimit + extra)
	o := f.desk().Decide(approval.Request{
		Command: redact.Secrets(ui.Clip(f.subject(), maxShown)), Description: v.What, Keys: v.Keys, Surface: f.surface(c.Approvals.Surface),
		Host: f.host.Name, Conversation: f.conversation(), Workspace: f.Root(), Dir: f.dir(), Call: f.delivery(),
	}, c)
	if o.Decision == call.Pass {
		a.set(call.Pass, "")
		f.record("the end of the denials", breaker.Reset(f.conversation()))
	}
	return o
}

// surface never picks the host's prompt where an ask would be ignored, would hang, or has no one to see it.
func (f *facts) surface(chosen config.Surface) config.Surface {
	canAsk := f.call.Asking == call.AskIsSafe && chosen == config.Auto || f.call.Asking != call.NeverAsk && chosen == config.CLI
	if canAsk && !inLoop() {
		return config.CLI
	}
	return config.Gateway
}

// subject is the call in words: its command or code, or the files that it edits.
func (f *facts) subject() string {
	var parts []string
	for _, action := range f.call.Actions {
		switch action.Kind {
		case call.Edit:
			parts = append(parts, strings.TrimSpace("edit "+action.Text))
		case call.Patch:
			parts = append(parts, "edit "+strings.Join(patch.Paths(action.Text), " "))
		default:
			parts = append(parts, strings.TrimSpace(action.Text+" "+action.Script))
		}
	}
	return strings.Join(parts, "\n")
}

// delivery uses a strong digest, since an approval is tied to it.
func (f *facts) delivery() call.Delivery {
	h := sha256.New()
	for _, action := range f.call.Actions {
		for _, part := range []string{action.Text, action.Dir, action.Script, action.Content} {
			_, _ = io.WriteString(h, strconv.Itoa(len(part))+":"+part) // a hash takes anything
		}
	}
	return call.Delivery{ID: ui.Clip(f.call.ID, 200), Input: hex.EncodeToString(h.Sum(nil)), Vias: []string{f.via}, Time: time.Now()}
}

// heardFromUser acts on a new message: it may be an answer, and it ends the asks and the denials before it.
func (f *facts) heardFromUser() {
	if id, choice, ok := approval.ParseMessage(f.call.Message.Text); ok {
		if _, err := f.desk().Answer(id, choice); err != nil {
			f.warn(fmt.Sprintf("%v; loopguard pending lists the open ones", err))
		}
	}
	f.record("the end of the asks", f.desk().MovedOn(f.conversation()))
	f.record("the end of the denials", breaker.Reset(f.conversation()))
}
