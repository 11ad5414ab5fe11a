package hook

import (
	"cmp"
	"strings"

	"loopguard/internal/analyze/patch"
	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/event/audit"
	"loopguard/internal/event/redact"
	"loopguard/internal/hook/approval"
	"loopguard/internal/hook/session"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// This file is the pipeline's audit stage.

// auditRecord describes a call that was denied, held or approved, for the log.
func (p *pipeline) auditRecord(effects *call.Effects, v call.Verdict, o approval.Outcome) audit.Record {
	r := p.record(cmp.Or(audit.Verdict(o.Decision), audit.Approved))
	r.Rule, r.Command, r.Detail = v.Rule, p.subjectWithoutContents(effects), o.Detail()
	if !strings.Contains(r.Command, v.File) {
		r.Detail = v.File
	}
	return r
}

// record starts a line of the log with the fields that every line has.
func (p *pipeline) record(verdict audit.Verdict) audit.Record {
	return audit.Record{
		Verdict: verdict, Host: p.host.Name, Tool: p.call.Tool,
		Conversation: p.place.conversation(), Workspace: p.place.root(),
	}
}

// subjectWithoutContents is subject without any code, and without the text that a command would write to a file. File
// contents must not reach the log.
func (p *pipeline) subjectWithoutContents(effects *call.Effects) string {
	switch kind := p.call.Actions[0].Kind; {
	case kind == call.Python:
		return strings.Join(p.withoutNarrowDiscards(*effects).Describe(), "; ")
	case kind == call.Shell && len(effects.Writes) > 0:
		return redact.Contents(p.subject())
	}
	return p.subject()
}

// shortSubject is subject, masked and short enough to quote in a sentence. The first clip bounds the masking's work.
func (p *pipeline) shortSubject() string {
	return text.Clip(redact.Secrets(text.Clip(p.subject(), 800)), 200)
}

// subject describes the call in words: its command or code, or the files that it edits.
func (p *pipeline) subject() string {
	var parts []string
	for _, action := range p.call.Actions {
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

// keepConfig renews the copy that stands in for the user's config after a typo, if this call has read the config.
func (p *pipeline) keepConfig() {
	if p.settings.configs != nil {
		_ = config.KeepLastGood() // A state folder that cannot be written would fail every call so. Doctor reports it.
	}
}

// reportConfig prints the config files' problems on stderr. Few hosts show stderr, so a file or a rule that is dropped
// is also logged once in each conversation.
func (p *pipeline) reportConfig() {
	var dropped []string
	for _, problem := range p.settings.problems {
		p.reply.warn(problem.String())
		if problem.WeakensGuards() {
			dropped = append(dropped, problem.String())
		}
	}
	if len(dropped) == 0 {
		return
	}
	record := p.record(audit.FailOpen)
	record.Rule, record.Detail = "config.dropped", strings.Join(dropped, "; ")
	digest := store.Digest(record.Detail)
	if session.Load(record.Conversation).LoggedProblem == digest {
		return
	}
	isNew := true // Another hook may be about to log it too.
	p.remember("the config's problem", func(r *session.Record) {
		isNew, r.LoggedProblem = r.LoggedProblem != digest, digest
	})
	if isNew {
		p.warnIfUnrecorded(audit.Add(record), "the config's problem")
	}
}
