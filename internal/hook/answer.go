package hook

import (
	"fmt"
	"io"
	"sync"
	"time"

	"loopguard/internal/audit"
	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/ui"
)

// timeLimit bounds the hook's own work. A wait for a person or a guardian is added to it.
const timeLimit = 2 * time.Second

const logWait = 200 * time.Millisecond

// Process is the hook's contact with its host.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Exit ends the process. It is called only when the time limit finds the pipeline stuck.
	Exit func(code int)
}

// answer holds the best reply known so far, so that one can be given at any moment, exactly once.
type answer struct {
	process Process
	timer   *time.Timer

	mu        sync.Mutex
	host      *host.Host
	call      call.Call
	verdict   call.Verdict
	addressed bool
	sent      bool
	exit      int
}

func newAnswer(p Process, h *host.Host) *answer {
	a := &answer{process: p, host: h}
	a.timer = time.AfterFunc(timeLimit, func() {
		a.failOpen(fmt.Errorf("no verdict within %s", timeLimit))
		p.Exit(a.send())
	})
	return a
}

func (a *answer) address(h *host.Host, c call.Call) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.host, a.call, a.addressed = h, c, true
}

func (a *answer) set(decision call.Decision, reason string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.verdict = call.Verdict{Decision: decision, Reason: reason}
}

// send writes the reply unless it is out already, and returns its exit status.
func (a *answer) send() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.sent {
		reply := a.host.Encode(a.call, a.verdict)
		a.sent, a.exit = true, reply.Exit
		write(a.process.Stdout, reply.Stdout)
		write(a.process.Stderr, reply.Stderr)
	}
	return a.exit
}

// failOpen says why a call was not fully judged, on stderr and in the log.
func (a *answer) failOpen(err error) {
	a.warn("not fully checked: " + err.Error())
	a.mu.Lock()
	record := audit.Record{Verdict: audit.FailOpen, Tool: a.call.Tool, Conversation: a.call.Session, Detail: err.Error()}
	if a.addressed {
		record.Host = a.host.Name
	}
	a.mu.Unlock()
	// The disk may be the very thing that is stuck. A failure goes unsaid: stderr has had its one line.
	logged := make(chan error, 1)
	go func() { logged <- audit.Add(record) }()
	select {
	case <-logged:
	case <-time.After(logWait):
	}
}

func (a *answer) warn(message string) {
	write(a.process.Stderr, "loopguard: "+ui.Clip(ui.Line(message), 500)+"\n")
}

func write(w io.Writer, text string) {
	if text != "" {
		_, _ = io.WriteString(w, text) // a host that has closed the pipe wants no reply
	}
}
