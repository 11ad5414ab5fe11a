// Package stuck notices an agent that keeps making the same call and getting the same result.
//
// After each tool call, the call and its result are digested into a key, and the key is counted. A key that was never
// seen before is progress, and clears every count. As a count grows, the agent first gets a note, and then the call is
// denied. If a loop's worker goes on after that, its step is ended. The counts are kept in the conversation's record.
package stuck

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/hook/advice"
	"loopguard/internal/hook/session"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// Rule names the denial of a call that has given the same result too often.
const Rule = "stuck.repeat"

// wayOut tells an agent in a role what to do in place of repeating a call.
func wayOut(role call.Role) string {
	const tryThis = "Do something that can tell you more: read the code or the error again, test another cause, or " +
		"change the approach. If you are waiting for something, put a sleep in the command. "
	switch role {
	case "":
		return tryThis + "If the work is done, or you see no way on, stop and tell the user."
	case call.Worker:
		return tryThis + "If you see no way on, " + advice.StopBlocked
	}
	return "Go on with what you know, and say in your answer what you could not find out."
}

// Detector compares one call with the earlier calls of its conversation. Most fields are functions because each
// costs a file read or an analysis, which the usual call does not need.
type Detector struct {
	Call         *call.Call
	Role         call.Role
	Conversation func() string
	Config       func() *config.Config
	Effects      func() *call.Effects
	Subject      func() string // the call in a few words, with its secrets masked
	// HasChanged reports whether any of the workspace's files was last changed at a time that passes the test.
	HasChanged func(test func(time.Time) bool) bool
}

// DenialReason says why the call, which has not run yet, is denied as a repeat. It is "" if the call may run.
// If it finds that files have changed between the calls, it starts the counts again.
func (d Detector) DenialReason(effects *call.Effects) string {
	if !d.reachedLimit() {
		return ""
	}
	limit := d.Config().Stuck.Deny
	if limit == 0 || isWaiting(effects) {
		return ""
	}
	if d.HasChanged(isSomeoneElses(session.Load(d.Conversation()).Repeats.Counts)) {
		_ = Reset(d.Conversation()) // If the counts stay, the next call only asks again.
		return ""
	}
	const reason = "you are stuck: this call has given the same result %s, and no command or edit has shown " +
		"anything new meanwhile. It is denied until one does. %s"
	return fmt.Sprintf(reason, text.Count(limit, "time"), wayOut(d.Role))
}

// reachedLimit reports whether the call is on its conversation's list of denied repeats. It runs before every call,
// so it decodes the record only if the record has such a list.
func (d Detector) reachedLimit() bool {
	if len(d.Call.Actions) == 0 || !session.Mentions(d.Conversation(), `"spent"`) {
		return false
	}
	return slices.Contains(session.Load(d.Conversation()).Repeats.AtLimit, d.callDigest())
}

// CountResult counts the result of the call, which has just run, and returns a note for the model if the agent is
// repeating itself. via names the hook line and the event that delivered the result.
func (d Detector) CountResult(via string) (note string, err error) {
	if d.Call.Waited {
		return "", Reset(d.Conversation())
	}
	if len(d.Call.Actions) == 0 {
		return "", nil
	}
	limits := d.Config().Stuck
	isOff := limits.Note == 0 && limits.Deny == 0
	if isOff || d.resultIsOwnDenial() {
		return "", nil
	}
	digest := d.callDigest()
	result := call.Delivery{
		Input: resultKey(digest, d.Call.Result), HookLines: []string{shortDigest(via)}, Time: time.Now(),
	}
	if d.Call.ID != "" {
		result.ID = shortDigest(d.Call.ID)
	}
	// A new key clears the counts anyway, so only a call whose key was seen before has to be analysed.
	if session.Mentions(d.Conversation(), result.Input) && isWaiting(d.Effects()) {
		return "", Reset(d.Conversation())
	}
	times := 0
	err = session.Update(d.Conversation(), func(r *session.Record) {
		times = count(&r.Repeats, result)
		if limits.Deny > 0 && times >= limits.Deny && !slices.Contains(r.Repeats.AtLimit, digest) {
			r.Repeats.AtLimit = append(r.Repeats.AtLimit, digest)
		}
	})
	if times > 0 && times == limits.Deny {
		time.Sleep(clockTick) // A file that changes next must get a later time than this result has.
	}
	if limits.Note == 0 || times < limits.Note {
		return "", err
	}
	return repeatNote(d.Subject(), d.Role, times, limits.Deny), err
}

// resultIsOwnDenial reports whether the result is only the text of this package's denial. Some hosts report a denial
// as the call's result, and that new text must not count as progress.
func (d Detector) resultIsOwnDenial() bool {
	return strings.Contains(d.Call.Result, "Blocked") && d.reachedLimit()
}

// callDigest identifies the call together with the agent that made it. Sub-agents, and all the agents of a run, share
// one record, but a result that one of them has seen is still new to the next.
func (d Detector) callDigest() string {
	c := d.Call
	parts := []string{c.Session, c.Agent, call.Getenv(call.EnvRole), call.Getenv(call.EnvRound), c.Dir}
	for _, action := range c.Actions {
		parts = append(parts, action.Text, action.Dir, action.Content)
	}
	return store.Digest(parts...)
}

// shortDigest returns a digest of 12 characters, which keeps the record small.
func shortDigest(text string) string { return store.Digest(text)[20:] }

func repeatNote(subject string, role call.Role, times, denyLimit int) string {
	const format = "STUCK: `%s` has now given the same result %s, and no command or edit has shown anything new " +
		"meanwhile. %s"
	note := fmt.Sprintf(format, text.Line(subject), text.Count(times, "time"), wayOut(role))
	if denyLimit > 0 {
		note += fmt.Sprintf(" After %s it is denied.", text.Count(denyLimit, "time"))
	}
	return note
}
