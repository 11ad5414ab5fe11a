package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/inbox"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
)

// passOnNotes hands the worker of a loop, with a tool's result, what the user has said since its prompt was written.
func (p *pipeline) passOnNotes() {
	const most = 8 << 10 // hosts cut longer texts off; a note that does not fit waits for the next prompt
	if p.call.SubAgent || !p.call.TakesNote {
		return
	}
	box, isWorker := p.workersInbox()
	if !isWorker {
		return
	}
	var said string
	for _, note := range box.All() {
		if len(said)+len(note.Text) <= most && note.Deliver() {
			said += "\n\n" + note.Text
		}
	}
	if said != "" {
		p.reply.advise("The user has just sent this with run_loop say. It outranks the task:" + said)
		p.clearRepeats()
	}
}

// workersInbox reports false unless the caller is the worker of a live run.
func (p *pipeline) workersInbox() (inbox.Inbox, bool) {
	if role() != call.Worker {
		return inbox.Inbox{}, false
	}
	m, live := marker.Governing(workspace.Resolve(p.place.dir()), p.place.isRoot)
	if !live { // the worker has gone elsewhere
		m, live = marker.Over(p.place.root())
	}
	if !live || m.Run != call.Getenv(call.EnvRun) {
		return inbox.Inbox{}, false
	}
	return inbox.Of(m.Root, runs.Find(m.Root), m.Run), true
}
