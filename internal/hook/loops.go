package hook

import (
	"slices"
	"strings"
	"time"

	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/session"
	"loopguard/internal/host"
	"loopguard/internal/host/transcript"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/pause"
	"loopguard/internal/workspace/runs"
)

// loops answers whether a loop is live, or has just been asked for. It stores nothing:
// what it has seen for the first time waits in it for the pipeline's session stage.
type loops struct {
	place *place
	host  *host.Host

	signal     *session.Signal
	foreign    []marker.Marker  // of loops that run_loop did not start
	invocation *marker.Sighting // in the transcript, with no time of its own
}

func (l *loops) Over(path string) (guard.Loop, bool) {
	loop, found := l.running(path)
	if !found {
		loop.Root, found = l.askedFor(path)
		loop.InWorktrees = found && runs.BacklogSince(loop.Root, l.latestSignal().Time)
	}
	if !found {
		return loop, false
	}
	_, paused := pause.Until(loop.Root)
	return loop, !paused
}

func (l *loops) running(path string) (guard.Loop, bool) {
	m, live := marker.Governing(path, l.place.isRoot)
	if live && m.Run == "" && !slices.Contains(l.foreign, m) {
		l.foreign = append(l.foreign, m)
	}
	return guard.Loop{Root: m.Root, Running: live, Run: m.Run, Protect: lines(m.Protect), Mend: lines(m.Mend)}, live
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// askedFor returns the workspace around path in which the user has asked for a loop that has not yet run.
func (l *loops) askedFor(path string) (string, bool) {
	s := l.latestSignal()
	if !s.Invokes {
		return "", false
	}
	roots := s.Roots
	if roots == nil {
		roots = l.place.roots()
	}
	own, inRepository := workspace.GitRoot(path)
	if inRepository && !l.place.isStated() {
		roots = append([]string{own}, roots...)
	}
	i := slices.IndexFunc(roots, func(root string) bool { return workspace.Contains(root, path) })
	if i < 0 || slices.ContainsFunc(roots, s.AnsweredIn) || inRepository && own != roots[i] && s.AnsweredIn(own) {
		return "", false
	}
	return roots[i], true
}

func (l *loops) latestSignal() session.Signal {
	if l.signal == nil {
		l.signal = new(l.findSignal())
	}
	return *l.signal
}

func (l *loops) findSignal() session.Signal {
	c, now := l.place.call, time.Now()
	if inLoop() || c.Message != nil && !c.Message.Invokes {
		return session.Signal{}
	}
	record := session.Load(l.place.conversation())
	told := record.Told(c.Message, now)
	if c.Transcript == "" {
		return told
	}
	found, ok := transcript.Latest(workspace.Join(l.place.dir(), c.Transcript), l.host.Record, !told.Invokes)
	if !ok {
		return told
	}
	signal, seen := record.Weigh(found, c.Message, now)
	if seen != record.Seen {
		l.invocation = &seen
	}
	return signal
}
