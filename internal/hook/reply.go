package hook

import (
	"fmt"
	"io"
	"sync"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/event/audit"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
)

// logWait bounds the wait for the log when the hook fails open.
const logWait = 200 * time.Millisecond

// Process is the hook's contact with its host.
type Process struct {
	// Program is the name by which the hook was started, which tells a project's install from the user's.
	Program        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Exit ends the process. It is called only when the time limit runs out.
	Exit func(code int)
	// Worker is the command line that runs Work, less its last argument. Without one, no turn is recorded.
	Worker []string
	// Trace is set for a hook that run_loop has given the host for one run.
	Trace host.Trace
}

// reply holds the best reply known so far, so that one can be given at any moment, exactly once.
type reply struct {
	process Process
	began   time.Time
	timer   *time.Timer

	mu      sync.Mutex
	host    *host.Host
	call    call.Call
	verdict call.Verdict
	hasCall bool // the payload has been decoded
	sent    bool
	exit    int
}

// newReply starts the time limit. When that runs out, the reply is sent as it stands and the process exits.
func newReply(p Process, h *host.Host) *reply {
	r := &reply{process: p, host: h, began: time.Now()}
	r.timer = time.AfterFunc(timeLimit, func() {
		r.failOpen(fmt.Errorf("no verdict within %s", timeLimit))
		p.Exit(r.send())
	})
	return r
}

// setCall tells the reply which host and call it answers, and so how it must be encoded.
func (r *reply) setCall(h *host.Host, c call.Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.host, r.call, r.hasCall = h, c, true
}

func (r *reply) set(decision call.Decision, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.verdict = call.Verdict{Decision: decision, Reason: reason}
}

// setNote adds a note for the model to a pass.
func (r *reply) setNote(note string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.verdict.Note = note
}

func (r *reply) decision() call.Decision {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.verdict.Decision
}

// send writes the reply unless it is out already, and returns its exit status.
func (r *reply) send() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.sent {
		encoded := r.host.Encode(r.call, r.verdict)
		r.sent, r.exit = true, encoded.Exit
		write(r.process.Stdout, encoded.Stdout)
		write(r.process.Stderr, encoded.Stderr)
	}
	return r.exit
}

// failOpen says why a call was not fully judged, on stderr and in the log.
func (r *reply) failOpen(err error) {
	r.warn("not fully checked: " + err.Error())
	r.mu.Lock()
	record := audit.Record{Verdict: audit.FailOpen, Detail: err.Error()}
	if r.hasCall {
		record.Host, record.Tool, record.Conversation = r.host.Name, r.call.Tool, r.call.Session
	}
	r.mu.Unlock()
	// The disk may be what is hanging, so the wait is short. A failure is not reported: stderr has had its one line.
	logged := make(chan error, 1)
	go func() { logged <- audit.Add(record) }()
	select {
	case <-logged:
	case <-time.After(logWait):
	}
}

func (r *reply) warn(message string) {
	write(r.process.Stderr, "loopguard: "+text.Clip(text.Line(message), 500)+"\n")
}

func write(w io.Writer, s string) {
	if s != "" {
		_, _ = io.WriteString(w, s) // a host that has closed the pipe wants no reply
	}
}
