package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/host"
)

// runTraced calls run, and leaves evidence that the hook is on. An installed hook leaves it for doctor. A hook that
// run_loop has given the host for one run leaves it in the trace, along with each call that it denies.
func (p *pipeline) runTraced(trace host.Trace) {
	if trace == "" {
		p.run()
		p.recordHostCall()
		return
	}
	p.via += " for one run" // an installed hook may get the same call
	p.warnIfUnrecorded(trace.Leave(), "that the hook is on")
	p.run()
	if p.reply.decision() != call.Pass {
		p.warnIfUnrecorded(trace.AddDenial(p.call.Tool, p.subject()), "the denied call")
	}
}
