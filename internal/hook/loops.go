package hook

import (
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/session"
	"loopguard/internal/host"
	"loopguard/internal/host/transcript"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/pause"
	"loopguard/internal/workspace/runs"
)

// loops answers whether a loop is live, or whether the user has just asked for one. Guards must not write, so it only
// collects what it sees for the first time, and storeSightings stores that afterwards.
type loops struct {
	place *place
	host  *host.Host

	prompt       *session.Prompt  // nil until it is needed
	otherRunners []marker.Marker  // the markers of loops that run_loop did not start
	invocation   *marker.Sighting // an invocation for which the transcript gives no time
}

func (l *loops) Governing(path string) (guard.Loop, bool) {
	loop, found := l.running(path)
	if !found {
		loop.Root, found = l.invokedIn(path)
		loop.Backlog = found && runs.BacklogSince(loop.Root, l.latestPrompt().Time)
	}
	if !found {
		return loop, false
	}
	_, paused := pause.Until(loop.Root)
	return loop, !paused
}

// running returns the loop whose live marker governs path.
func (l *loops) running(path string) (guard.Loop, bool) {
	m, live := marker.Governing(path, l.place.isRoot)
	if live && m.Run == "" && !slices.Contains(l.otherRunners, m) {
		l.otherRunners = append(l.otherRunners, m)
	}
	return guard.Loop{Root: m.Root, Running: live, Run: m.Run, Protect: lines(m.Protect), Mend: lines(m.Mend)}, live
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// invokedIn returns the workspace around path in which the user has invoked the skill, if no loop has started there
// since.
func (l *loops) invokedIn(path string) (string, bool) {
	s := l.latestPrompt()
	if !s.Invokes {
		return "", false
	}
	roots := s.Roots
	if roots == nil {
		roots = l.place.roots()
	}
	own, inRepository := workspace.GitRoot(path)
	if inRepository && !l.place.isInPayload() {
		roots = append([]string{own}, roots...)
	}
	i := slices.IndexFunc(roots, func(root string) bool { return workspace.Contains(root, path) })
	if i < 0 || slices.ContainsFunc(roots, s.LoopStartedIn) {
		return "", false
	}
	inNestedRepository := inRepository && own != roots[i]
	if inNestedRepository && s.LoopStartedIn(own) {
		return "", false
	}
	return roots[i], true
}

func (l *loops) latestPrompt() session.Prompt {
	if l.prompt == nil {
		l.prompt = new(l.findPrompt())
	}
	return *l.prompt
}

// findPrompt finds the user's latest message in the payload, the conversation's record and the transcript. A loop's own
// agents have no user, so their prompts never count.
func (l *loops) findPrompt() session.Prompt {
	c, now := l.place.call, time.Now()
	if inLoop() || c.Message != nil && !c.Message.Invokes {
		return session.Prompt{}
	}
	record := session.Load(l.place.conversation())
	reported := record.ReportedPrompt(c.Message, now)
	if c.Transcript == "" {
		return reported
	}
	usersMessage := func(line string) (call.Message, bool) {
		m, ok := l.host.Record(line)
		return m, ok && !reported.IsStopReason(&m)
	}
	found, ok := transcript.Latest(workspace.Join(l.place.dir(), c.Transcript), usersMessage, !reported.Invokes)
	if !ok {
		return reported
	}
	prompt, seen := record.LatestPrompt(found, c.Message, now)
	if seen != record.Seen {
		l.invocation = &seen
	}
	return prompt
}
