package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/inbox"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
)

// deliverNotes gives a loop's worker, along with a tool's result, the notes that the user has sent since the worker's
// prompt was written.
func (p *pipeline) deliverNotes() {
	const maxLength = 8 << 10 // hosts cut longer texts off; a note that does not fit waits for the next prompt
	if p.call.SubAgent || !p.call.TakesNote {
		return
	}
	box, isWorker := p.workersInbox()
	if !isWorker {
		return
	}
	var said string
	for _, note := range box.All() {
		if len(said)+len(note.Text) <= maxLength && note.Deliver() {
			said += "\n\n" + note.Text
		}
	}
	if said != "" {
		p.reply.setNote("The user has just sent this with run_loop say. It outranks the task:" + said)
		p.resetRepeats()
	}
}

// stopStuckWorker asks run_loop to end the current step, if the caller is a loop's worker.
func (p *pipeline) stopStuckWorker() {
	if box, isWorker := p.workersInbox(); isWorker {
		p.warnIfUnrecorded(box.ReportStuck(p.shortSubject()), "that the worker is stuck")
	}
}

// workersInbox returns the inbox of the caller's run. It reports false unless the caller is the worker of a live run.
func (p *pipeline) workersInbox() (inbox.Inbox, bool) {
	if role() != call.Worker {
		return inbox.Inbox{}, false
	}
	m, live := marker.Governing(workspace.Resolve(p.place.dir()), p.place.isRoot)
	if !live { // the worker's shell has left the workspace
		m, live = marker.Over(p.place.root())
	}
	if !live || m.Run != call.Getenv(call.EnvRun) {
		return inbox.Inbox{}, false
	}
	return inbox.Of(m.Root, runs.Find(m.Root), m.Run), true
}
