// Package hook is the pipeline that runs before each tool call:
//
//	stdin -> decode -> effects -> guards -> encode -> stdout
//
// Whatever goes wrong on the way, the host gets a well-formed reply.
package hook

import (
	"cmp"
	"fmt"
	"os"

	"loopguard/internal/call"
	"loopguard/internal/guard"
	"loopguard/internal/host"
)

// Run answers one payload and returns the exit status. hostName may be empty.
func Run(p Process, hostName string) (exit int) {
	named := host.Named(hostName)
	a := newAnswer(p, cmp.Or(named, host.Fallback()))
	defer a.timer.Stop()
	defer func() {
		// Left alone, a panic would exit with 2, which hosts read as a denial.
		if fault := recover(); fault != nil {
			a.failOpen(fmt.Errorf("internal error: %v", fault))
		}
		exit = a.send()
	}()
	if named == nil && hostName != "" {
		a.warn(fmt.Sprintf("unknown --host %q; going by the payload", hostName))
	}

	payload, err := readPayload(p.Stdin)
	if err != nil {
		a.failOpen(err)
		a.send()
		drain(p.Stdin)
		return
	}
	h, c := host.Decode(payload, named)
	a.address(h, c)
	if os.Getenv("LOOPGUARD_OFF") != "1" {
		handle(a, newFacts(h, c, a.warn))
	}
	return
}

func handle(a *answer, f *facts) {
	f.noteMessage()
	if f.call.Event == call.Prompt {
		f.record("the host's call", host.NoteCall(f.host, f.roots()[0]))
	}
	if f.call.Event != call.BeforeTool {
		return
	}
	effects, problems := effectsOf(f)
	a.set(guard.Judge(effects, f))
	for _, problem := range problems {
		a.failOpen(problem)
	}
	if effects.StartsLoop {
		f.latestMessage() // an invocation with no time of its own must be seen before the run that answers it
	}
}
