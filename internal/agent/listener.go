package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

const (
	maxEvent  = 8 << 20 // a longer line of JSON is kept as text
	maxAnswer = 1 << 20
	maxError  = 8 << 10
	maxCost   = 1e9
)

// Listener turns any amount of an agent's output into activities and an answer, in bounded memory.
type Listener struct {
	started    time.Time
	lastOutput atomic.Int64 // as time since started
	busy       atomic.Bool

	mu               sync.Mutex
	stream           *stream // nil for a command
	guarded          bool    // the agent was given the hook
	sawEvent         bool    // some of stdout was understood as JSON
	stdout, stderr   lines
	outTail, errTail child.Tail
}

// Listen returns a Listener for one run of the agent. It never calls onActivity concurrently. It calls giveUp,
// once, when the agent is retrying what cannot succeed soon; the Answer then says what that is. Either may be nil.
func (a Agent) Listen(t Task, onActivity func(Activity), giveUp func()) *Listener {
	if onActivity == nil {
		onActivity = func(Activity) {}
	}
	if giveUp == nil {
		giveUp = func() {}
	}
	printed := func(text string) { onActivity(Activity{Kind: Printed, Text: text}) }
	l := &Listener{
		started: time.Now(), guarded: t.MayWrite && t.Access.Guarded,
		stdout: lines{longest: maxPrinted, print: printed}, outTail: child.Tail{Limit: maxAnswer},
		stderr: lines{longest: maxPrinted, print: printed}, errTail: child.Tail{Limit: maxError},
	}
	if a.builtin == nil {
		return l
	}
	// Lines that wait to be printed came before the activity, so they go first.
	inOrder := func(activity Activity) {
		l.stdout.flush()
		l.stderr.flush()
		onActivity(activity)
	}
	l.stream = &stream{
		driver: a.builtin, privateDir: a.privateDir(t),
		onActivity: inOrder, giveUp: sync.OnceFunc(giveUp), now: time.Now,
	}
	if a.builtin.readEvent != nil {
		l.stdout.longest = maxEvent
		l.stdout.read = l.readEvent
		l.stdout.skip = l.stream.forgetOpenCalls
	}
	if a.builtin.readStderr != nil {
		l.stderr.read = l.readStderr
	}
	return l
}

// Write takes the agent's stdout.
func (l *Listener) Write(p []byte) (int, error) { return l.take(p, &l.stdout, &l.outTail) }

// Stderr takes the agent's stderr.
func (l *Listener) Stderr() io.Writer { return stderrWriter{l} }

type stderrWriter struct{ l *Listener }

func (w stderrWriter) Write(p []byte) (int, error) { return w.l.take(p, &w.l.stderr, &w.l.errTail) }

// take passes output on to be cut into lines, and keeps its end in tail.
func (l *Listener) take(p []byte, to *lines, tail *child.Tail) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lastOutput.Store(int64(time.Since(l.started)))
	to.write(p)
	l.busy.Store(l.stream != nil && len(l.stream.open) > 0)
	return tail.Write(p)
}

// readEvent gives the driver a line that is a JSON object, or each item of one that is a list.
func (l *Listener) readEvent(line []byte) (understood bool) {
	if !bytes.HasPrefix(line, []byte("{")) && !bytes.HasPrefix(line, []byte("[")) {
		return false
	}
	value := string(line)
	if !store.IsJSON(value) {
		return false
	}
	readOne := func(_, event gjson.Result) bool {
		understood = l.stream.driver.readEvent(event, l.stream) || understood
		return true
	}
	if parsed := gjson.Parse(value); parsed.IsObject() {
		readOne(gjson.Result{}, parsed)
	} else {
		parsed.ForEach(readOne)
	}
	l.sawEvent = l.sawEvent || understood
	return understood
}

// readStderr gives the driver a line of stderr. It returns false so that the line is printed as well.
func (l *Listener) readStderr(line []byte) bool {
	l.stream.driver.readStderr(string(bytes.TrimRight(line, "\r\n")), l.stream)
	return false
}

// Silence returns how long ago the agent last printed anything. It is 0 while a tool call is known to be running.
func (l *Listener) Silence() time.Duration {
	if l.busy.Load() {
		return 0
	}
	last := time.Duration(l.lastOutput.Load())
	return time.Since(l.started) - last
}

// MissedHook reports whether a command has succeeded although the hook that the agent was given never ran. The agent is
// then unguarded, whatever Access said.
func (l *Listener) MissedHook() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.guarded && l.stream != nil && l.stream.ranWithoutHook()
}

// Answer returns the result, once the agent has ended with the status exit. It removes the files that Job made.
func (l *Listener) Answer(exit int) Answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stdout.close()
	l.stderr.close()
	if l.stream == nil {
		return Answer{Text: l.outTail.String(), Exit: exit, Failure: commandFailure(exit, l.errTail.String())}
	}
	defer os.RemoveAll(l.stream.privateDir)
	if l.stdout.read != nil && !l.sawEvent {
		// The whole of stdout may be one JSON value on many lines.
		l.readEvent([]byte(strings.TrimSpace(l.outTail.String())))
	}
	stderrTail := strings.TrimSpace(l.errTail.String())
	if !l.sawEvent {
		stderrTail = cmp.Or(stderrTail, text.LastLine(l.outTail.String()))
	}
	a := l.stream.finish(exit, stderrTail)
	if !l.sawEvent {
		a.Text = l.outTail.String()
	}
	// A figure such as NaN cannot be stored, and one below 0 would undo --max-cost.
	a.Tokens = max(a.Tokens, 0)
	if !(a.Cost >= 0 && a.Cost <= maxCost) {
		a.Cost, a.Priced = 0, false
	}
	return a
}

// commandFailure classifies the exit of an agent that is a shell command. It looks only for the words "usage limit",
// since the command's stderr may be any program's.
func commandFailure(exit int, stderr string) Failure {
	if exit == 0 {
		return Failure{}
	}
	const mostShown = 400
	line := text.LastLine(stderr)
	message := cmp.Or(text.Clip(line, mostShown), fmt.Sprint("it exited with ", exit))
	f := Failure{Class: Other, Message: message}
	if strings.Contains(strings.ToLower(line), "usage limit") {
		f.Class = Limit
	}
	return f
}
