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
	if role() != call.Worker || p.call.SubAgent || !p.call.TakesNote {
		return
	}
	m, live := marker.Governing(workspace.Resolve(p.place.dir()), p.place.isRoot)
	if !live { // the worker has gone elsewhere
		m, live = marker.Over(p.place.root())
	}
	if !live || m.Run != call.Getenv(call.EnvRun) {
		return
	}
	var said string
	for _, note := range inbox.Of(m.Root, runs.Find(m.Root), m.Run).All() {
		if len(said)+len(note.Text) <= most && note.Deliver() {
			said += "\n\n" + note.Text
		}
	}
	if said != "" {
		p.reply.advise("The user has just sent this with run_loop say. It outranks the task:" + said)
	}
}
