package hook

import (
	"loopguard/internal/call"
	"loopguard/internal/host"
)

// runTraced is run, for a hook line that may be the one that run_loop gives a host for one run.
func (p *pipeline) runTraced(trace host.Trace) {
	if trace == "" {
		p.run()
		p.noteCall()
		return
	}
	p.via += " for one run" // an installed hook may get the same call
	p.warnIf(trace.Leave(), "that the hook is on")
	p.run()
	if p.reply.decision() != call.Pass {
		p.warnIf(trace.AddDenial(p.call.Tool, p.subject()), "the denied call")
	}
}

func (r *reply) decision() call.Decision {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.verdict.Decision
}
