package hook

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/redact"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/turn"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
)

// This file tells the history where each turn begins and ends.

// Work is what the hook's background worker does: it takes the checkpoints that wait for the workspace root.
func Work(root string) error {
	c, _ := config.Load(root, host.IsAgent) // The hook reports the problems.
	history, err := timeline.Open(c.Saves)
	if err != nil {
		return err
	}
	return turn.Work(context.Background(), history, root)
}

// turns returns the conversation's side of the history. A loop's agents have none, since their run records its steps.
func (p *pipeline) turns() (turn.Hook, bool) {
	if inLoop() || p.worker == nil {
		return turn.Hook{}, false
	}
	h, err := turn.NewHook(p.place.conversation(), p.host.Name, p.worker)
	return h, err == nil
}

func (p *pipeline) recordsTurns() bool { return p.settings.Config().Saves.Enabled }

// beginTurn starts the checkpoint of a new prompt in the background.
func (p *pipeline) beginTurn(prompt string) {
	if h, ok := p.turns(); ok && p.recordsTurns() {
		p.warnIfUnrecorded(h.Prompted(p.place.root(), labelOf(prompt)), "the turn")
	}
}

// labelOf returns the start of a text on one line, masked. It is masked before it is cut, or half a secret could stay.
func labelOf(said string) string {
	const mostRead, longest = 2000, 120
	return text.Clip(strings.Join(strings.Fields(redact.Secrets(text.Clip(said, mostRead))), " "), longest)
}

func (p *pipeline) mayChangeFiles() bool { return len(p.call.Actions) > 0 || p.call.IsMCP }

// awaitCheckpoint makes the first call of a turn wait until the workspace has been recorded.
func (p *pipeline) awaitCheckpoint() {
	h, ok := p.turns()
	if !ok || !p.mayChangeFiles() || h.NoteCall() {
		return
	}
	p.reply.allow(p.waits().checkpoint)
	defer p.stakes.forget() // The wait has used up the time of any survey that the guards began.
	root, label := "", "a turn of "+p.host.Name
	if p.recordsTurns() {
		root = p.place.root()
	}
	if p.call.Message != nil {
		label = labelOf(p.call.Message.Text)
	}
	// A state folder that cannot be written would fail every call so. The prompt event and doctor report that.
	if err := h.FirstCall(root, label, p.waits().checkpoint); !isFileError(err) {
		p.warnIfUnrecorded(err, "the turn")
	}
}

func (p *pipeline) noteResult() {
	if h, ok := p.turns(); ok && p.mayChangeFiles() {
		h.NoteResult()
	}
}

func (p *pipeline) endTurn() {
	if h, ok := p.turns(); ok && p.recordsTurns() {
		p.reply.allow(p.waits().checkpoint)
		p.warnIfUnrecorded(h.Stopped(p.place.root(), p.waits().checkpoint), "the end of the turn")
	}
}

// hasChanged asks the history whether a file of the workspace was last changed at a time that passes the test.
func (p *pipeline) hasChanged(test func(time.Time) bool) bool {
	root := p.place.root()
	history, err := timeline.Open(p.settings.Config().Saves)
	if err != nil || turn.IsTooBroad(root) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return history.Scanner(root, root).HasChanged(ctx, test)
}

func isFileError(err error) bool {
	_, is := errors.AsType[*fs.PathError](err)
	return is
}
