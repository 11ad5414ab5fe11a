package turn

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/timeline"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// queueWait outlasts the first checkpoint of the largest workspace that gets one.
const queueWait = 10 * time.Minute

// Line is the turns of one workspace, while no one else can change them.
type Line struct {
	*timeline.Writing
	ctx   context.Context
	root  string
	queue string
	// current is the workspace's latest turn. Its ID is "" if there is none.
	current timeline.Entry
}

// Work handles the events that wait for the workspace root, and then sweeps the history if that is due.
func Work(ctx context.Context, s timeline.Store, root string) error {
	return errors.Join(Hold(ctx, s, root, func(*Line) error { return nil }), s.Tidy())
}

// Hold takes the workspace's lock, handles the events that wait, and then runs use.
func Hold(ctx context.Context, s timeline.Store, root string, use func(*Line) error) error {
	queue := s.Path(turnsFolder, queueName(root))
	lock, err := store.Lock(filepath.Join(queue, "lock"), queueWait)
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.Write(func(w *timeline.Writing) error {
		l := &Line{Writing: w, ctx: ctx, root: root, queue: queue}
		l.current = l.load(loadPointer(queue))
		if err := l.drain(); err != nil {
			return err
		}
		return use(l)
	})
}

// load returns the turn that a pointer names. Its ID is "" if it has expired or cannot be read.
func (l *Line) load(p pointer) timeline.Entry {
	e, err := l.Get(p.ID)
	if err != nil {
		return timeline.Entry{}
	}
	return e
}

func (l *Line) drain() error {
	files, err := os.ReadDir(l.queue)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), eventEnding) {
			continue
		}
		path := filepath.Join(l.queue, file.Name())
		e, failure := store.Load[event](path)
		if errors.Is(failure, store.ErrNewer) {
			continue
		}
		if failure == nil {
			failure = l.handle(e)
		}
		// An event that fails is dropped too, or it would stand in the way of every later one.
		err = errors.Join(err, failure, store.Remove(path))
	}
	return err
}

func (l *Line) handle(e event) error {
	switch e.Kind {
	case prompted:
		return l.begin(e, timeline.TurnFacts{HadPrompt: true})
	case stopped:
		return l.stop(e)
	case gaveUp:
		if l.markIfLate(e.Time) {
			return l.Put(l.current)
		}
		return nil
	}
	if err := l.findTurnOfCall(e); err != nil {
		return err
	}
	if !slices.Contains(l.current.Turn.Callers, e.Conversation) {
		l.current.Turn.Callers = append(l.current.Turn.Callers, e.Conversation)
	}
	l.markIfLate(e.Time.Add(e.Wait)) // A hook that the host has killed could not say that it gave up.
	return l.Put(l.current)
}

// markIfLate marks the open span if its first checkpoint was not complete when a call began to run.
func (l *Line) markIfLate(callRan time.Time) (isLate bool) {
	span := l.current.OpenSpan()
	if span == nil || !span.Ready.After(callRan) {
		return false
	}
	span.Late = true
	return true
}

func (l *Line) notes(conversation string) notes { return notesOf(l.Path(turnsFolder), conversation) }

func (l *Line) isOpen() bool { return l.current.ID != "" && !l.current.Turn.Stopped }

// findTurnOfCall makes the current turn the one that a conversation's first call belongs to.
func (l *Line) findTurnOfCall(e event) error {
	current := l.current.Turn
	own := l.load(l.notes(e.Conversation).lastTurn())
	isOwn := l.current.ID != "" && current.Conversation == e.Conversation
	switch {
	case isOwn && l.isOpen():
		return nil
	case isOwn && current.HadPrompt: // Another hook has blocked the stop, or a job has woken the agent.
		l.current.Turn.Stopped = false
		l.open(l.checkpoint(), e.Time)
		return nil
	case l.isOpen() && current.HadPrompt && own.Turn.HadPrompt:
		return l.noteOverlap(own)
	case l.isOpen() && current.HadPrompt && current.Host == e.Host: // Some hosts give a sub-agent its own conversation.
		return nil
	}
	if own.Turn.HadPrompt {
		e.Label = own.Label
	}
	wasCutShort := own.Turn.HadPrompt && !own.Turn.Stopped && string(own.Workspace) == l.root
	if wasCutShort {
		if err := l.noteOverlap(own); err != nil {
			return err
		}
	}
	return l.begin(e, timeline.TurnFacts{HadPrompt: own.Turn.HadPrompt, Overlapped: wasCutShort})
}

// noteOverlap marks the current turn, and another conversation's that turns out to have gone on meanwhile.
// Each may then hold changes of the other.
func (l *Line) noteOverlap(other timeline.Entry) error {
	l.current.Turn.Overlapped = true
	other.Turn.Overlapped = other.Turn.Overlapped || !other.Turn.Stopped
	if l.current.ID == "" {
		return l.Put(other)
	}
	return errors.Join(l.Put(other), l.Put(l.current))
}

// begin ends the turn that is open, if one is, and starts another. One checkpoint serves both.
func (l *Line) begin(e event, facts timeline.TurnFacts) error {
	id := timeline.NewID(e.Conversation, e.Time.String())
	if l.current.ID == id { // A worker was killed just before it could remove the event.
		return nil
	}
	now := l.checkpoint()
	if span := l.current.OpenSpan(); span != nil {
		calls := l.activityUntil(e)
		l.close(now, calls.end(span.Began, e.Time, false))
		if calls.hasOpenCall(span.Began) && !now.IsZero() {
			span.InDoubt = l.changedSince(span.After, now)
		}
		if err := l.Put(l.current); err != nil {
			return err
		}
	}
	l.forgetCalls()
	l.current = timeline.NewEntry(timeline.Turn, l.root, e.Label)
	l.current.ID, l.current.Time = id, e.Time
	facts.Conversation, facts.Host = e.Conversation, e.Host
	l.current.Turn = facts
	l.open(now, e.Time)
	if err := l.Put(l.current); err != nil {
		return err
	}
	p := pointer{ID: id, Workspace: store.Name(l.root)}
	// The workspace's pointer comes last, since it tells the next worker that all of this has been done.
	return errors.Join(
		store.Save(filepath.Join(l.notes(e.Conversation).dir, pointerFile), p, 0o600),
		store.Save(filepath.Join(l.queue, pointerFile), p, 0o600),
	)
}

func (l *Line) stop(e event) error {
	if l.current.ID == "" || l.current.Turn.Conversation != e.Conversation {
		return l.stopAnother(e)
	}
	if l.current.OpenSpan() != nil {
		// An agent that made no call has changed nothing, so what did change while it answered is the user's.
		if len(l.current.Turn.Callers) == 0 {
			l.close(moment{}, time.Time{})
		} else {
			l.close(l.checkpoint(), e.Time)
		}
	}
	l.current.Turn.Stopped = true
	l.forgetCalls()
	return l.Put(l.current)
}

// stopAnother ends a turn that another conversation's prompt has cut short.
func (l *Line) stopAnother(e event) error {
	own := l.load(l.notes(e.Conversation).lastTurn())
	if own.ID == "" || own.Turn.Stopped || string(own.Workspace) != l.root {
		return nil
	}
	if len(own.Turn.Callers) > 0 {
		if err := l.noteOverlap(own); err != nil {
			return err
		}
		own.Turn.Overlapped = true
	}
	own.Turn.Stopped = true
	return l.Put(own)
}

// activityUntil is the latest of all who have made calls in the current turn. For the conversation that an event is a
// prompt of, it is as it was then, since a worker that comes late would find the next turn's calls in the notes.
func (l *Line) activityUntil(e event) activity {
	latest := e.Before
	for _, caller := range l.current.Turn.Callers {
		if e.Kind != prompted || caller != e.Conversation {
			latest = latest.with(l.notes(caller).activity())
		}
	}
	return latest
}

// activity is the latest of all who have made calls in the current turn.
func (l *Line) activity() activity { return l.activityUntil(event{}) }

// forgetCalls makes each caller's next call wait for a new checkpoint.
func (l *Line) forgetCalls() {
	for _, caller := range l.current.Turn.Callers {
		_ = l.notes(caller).forgetCall() // Its next prompt tries again.
	}
}

// HasAny reports whether the hook has ever told of a turn in the workspace root.
func HasAny(s timeline.Store, root string) bool {
	return workspace.Exists(s.Path(turnsFolder, queueName(root)))
}

// LastCall returns when a call of a turn that is still open last began or ended.
func LastCall(s timeline.Store, open timeline.Entry) time.Time {
	var latest activity
	for _, caller := range open.Turn.Callers {
		latest = latest.with(notesOf(s.Path(turnsFolder), caller).activity())
	}
	return slices.MaxFunc([]time.Time{latest.Call, latest.Result}, time.Time.Compare)
}
