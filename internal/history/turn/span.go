package turn

import (
	"errors"
	"fmt"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
)

// This file opens and closes the spans of a turn.

// mostFiles is how many files a workspace may have for its turns to get whole checkpoints.
const mostFiles = 100_000

// moment is the workspace as it was found. Its checkpoint is zero if none could be taken.
type moment struct {
	tree.Checkpoint
	head      timeline.Head
	shortfall string
}

// Limit bounds what the checkpoint of a turn may copy.
func Limit(s timeline.Store) tree.Amount {
	return tree.Amount{Files: mostFiles, Bytes: max(s.Settings.MaxSize/4, 1)}
}

func (l *Line) checkpoint() moment {
	scanner := l.Scanner(l.root, l.root)
	scanner.Limit, scanner.MakesDo = Limit(l.Store), true
	scanned, err := scanner.Take(l.ctx, l.Writer)
	now := moment{Checkpoint: scanned.Checkpoint, head: ReadHead(l.ctx, l.root)}
	tooLarge := fmt.Sprintf("the workspace has more than %d files, or a quarter of [saves] max_size", mostFiles)
	switch {
	case errors.Is(err, tree.ErrTooLarge):
		now.shortfall = "no checkpoint: even without what git holds, " + tooLarge
	case err != nil:
		now.shortfall = "no checkpoint: " + err.Error()
	case scanned.LackedRoom:
		now.shortfall = "a checkpoint of only the small files that git cannot give back: " + blob.ErrDiskFull.Error()
	case scanned.LeansOnGit:
		now.shortfall = "a checkpoint of only what git cannot give back: " + tooLarge
	}
	return now
}

// open starts a span of the current turn.
func (l *Line) open(now moment, began time.Time) {
	l.current.Turn.Shortfall = now.shortfall
	if !now.IsZero() {
		span := timeline.Span{Folder: ".", Began: began, Ready: time.Now(), HeadBefore: now.head}
		span.Before = now.Checkpoint
		l.current.Spans = append(l.current.Spans, span)
	}
}

// close ends the open span of the current turn. What has changed after the moment end is not the turn's. With a
// zero end, or no checkpoint, the span has no changes, but its first checkpoint can still be restored from.
func (l *Line) close(now moment, end time.Time) {
	span := l.current.OpenSpan()
	span.After, span.HeadAfter, span.Ended = span.Before, span.HeadBefore, span.Began
	if end.IsZero() {
		return
	}
	if now.IsZero() {
		span.LacksEnd, l.current.Turn.Shortfall = true, now.shortfall
		return
	}
	after, err := tree.AsOf(l.Writer, l.root, tree.Span{Before: span.Before, After: now.Checkpoint}, end)
	if err != nil {
		span.LacksEnd, l.current.Turn.Shortfall = true, "no checkpoint at its end: "+err.Error()
		return
	}
	span.After, span.Ended = after, end
	span.HeadAfter, span.Merged = followHead(l.ctx, l.root, *span, now.head)
}

// changedSince names a few of the files that have changed between a checkpoint and now.
func (l *Line) changedSince(then tree.Checkpoint, now moment) string {
	since := tree.Span{Before: then, After: now.Checkpoint}
	changes, _ := tree.Changes(l.Writer.Store, []tree.Span{since}) // Both were just read.
	return text.Few(tree.Paths(changes), 5)
}

// closeNow ends the open span with the workspace as it is.
func (l *Line) closeNow() {
	now := l.checkpoint()
	l.close(now, l.activity().end(l.current.OpenSpan().Began, time.Now(), true))
}

// Open returns the turn that is open, as if it had just ended. Nothing is written to its entry.
func (l *Line) Open() (open timeline.Entry, isOpen bool) {
	if l.current.OpenSpan() == nil {
		return timeline.Entry{}, false
	}
	copied := *l
	copied.current.Spans = append([]timeline.Span{}, l.current.Spans...)
	copied.closeNow()
	return copied.current, true
}

// Aside runs change between two spans of the turn that is open, so that what it changes belongs to no turn.
func (l *Line) Aside(change func() error) error {
	if l.current.OpenSpan() == nil {
		return change()
	}
	l.closeNow()
	// If this process is killed, the agent's next call has to open the next span.
	l.current.Turn.Stopped = true
	calls := l.activity()
	l.forgetCalls()
	if err := l.Put(l.current); err != nil {
		return err
	}
	err := change()
	// The change may have marked the turn's spans as taken back.
	if l.current = l.load(loadPointer(l.queue)); l.current.ID == "" || !calls.Call.After(calls.Result) {
		return err
	}
	// A call is running, and may be the very one that asked for the change. What it does afterwards is the turn's.
	l.current.Turn.Stopped = false
	l.open(l.checkpoint(), time.Now())
	return errors.Join(err, l.Put(l.current))
}
