package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

// These bound what a stream keeps, whatever the agent prints.
const (
	maxOpenCalls = 128
	maxSubject   = 2000
	maxMessage   = 1 << 20
)

// longWait is longer than any host backs off by itself. A longer wait is for a usage limit, which the loop sits out
// instead.
const longWait = 10 * time.Minute

// stream turns the output of one run of a host into activities and an answer. The host's driver reads each event,
// and tells the stream what it means by calling startCall, addMessage, fail and the like.
type stream struct {
	driver     *driver
	privateDir string // the same as the launch's
	onActivity func(Activity)
	giveUp     func() // ends a run that is retrying in vain
	now        func() time.Time

	answer        Answer
	lastError     errorReport // what answer.Failure was made from
	session       string      // the host's id for this run, by which its own log is found
	open          []Activity  // the calls that have not returned
	pieces        child.Tail  // the start of a message that is still coming
	counted       []string    // the ids of the latest replies whose usage is in the answer
	sawCall       bool
	hasTotalUsage bool // the host has given its own total, so its log need not be read
	shellRan      bool // a shell command has succeeded
	hookSeen      bool // the trace showed that the hook had been called
	trace         host.TraceReader

	exitsForRefusal bool // the host has said that it will exit with 1 because it refused a call
}

// forgetOpenCalls is called after a gap in the stream, in which any call may have returned.
func (s *stream) forgetOpenCalls() { s.open = nil }

// ranWithoutHook reports whether a command has succeeded although the run's own hook was never called.
func (s *stream) ranWithoutHook() bool { return s.shellRan && !s.hookSeen }

// finish returns the answer of a host that has exited. stderrTail is the end of its stderr.
func (s *stream) finish(exit int, stderrTail string) Answer {
	s.endMessage()
	if end := s.driver.readExit; end != nil {
		end(exit, stderrTail, s)
	}
	if s.exitsForRefusal && exit == 1 && s.answer.Failure.Class == "" {
		exit = 0
	}
	s.answer.Exit = exit
	if s.answer.Failure.Class == "" && exit != 0 && !wasSignalled(exit) {
		s.fail(errorReport{message: cmp.Or(s.causeIn(stderrTail), "it exited with "+strconv.Itoa(exit))})
	}
	return s.answer
}

// wasSignalled reports whether an exit status stands for HUP, INT, KILL or TERM. A host that was ended by one of those
// has not failed by itself.
func wasSignalled(exit int) bool { return slices.Contains([]int{1, 2, 9, 15}, exit-128) }

// causeIn picks the line of stderr that says why the host exited: the first that has a known class, or else the last.
func (s *stream) causeIn(stderr string) string {
	var last, known string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		// A stack trace says nothing to a user, and nor does the end of an excerpt such as "22 | key = value".
		isExcerpt := strings.HasPrefix(strings.TrimLeft(line, "0123456789 "), "|")
		if len(line) < 3 || isExcerpt || startsWithAny(line, "at ", "Node.js v") {
			continue
		}
		last = line
		// Once the host has made calls, an early line may be about one of those and not about the exit.
		if known == "" && !s.sawCall && (errorReport{message: line}).class() != Other {
			known = line
		}
	}
	return cmp.Or(known, last)
}

// startCall reports that a tool call has started. A call that is open already is not reported again.
func (s *stream) startCall(id, tool, subject string) {
	call := Activity{Kind: Called, ID: clipped(id), Tool: clipped(tool), Subject: clipped(subject)}
	if id != "" && s.indexOfCall(call.ID) >= 0 {
		return
	}
	s.endMessage()
	s.clearFailure()
	s.sawCall = true
	s.open = append(s.open[max(0, len(s.open)-maxOpenCalls+1):], call)
	s.onActivity(call)
}

// endCall reports how an open call ended. The end of any other call is dropped, since its tool is not known.
func (s *stream) endCall(id string, outcome Outcome, reason string) {
	i := s.indexOfCall(clipped(id))
	if i < 0 {
		return
	}
	end := s.open[i]
	s.open = slices.Delete(s.open, i, i+1)
	end.Kind, end.Outcome = Returned, outcome
	if outcome != Succeeded {
		end.Text = clipped(strings.TrimSpace(reason))
	} else if !s.hookSeen && slices.Contains(s.driver.Tools.Shell, end.Tool) {
		s.shellRan = true
		s.hookSeen = host.TraceIn(s.privateDir).Exists()
	}
	s.onActivity(end)
}

// endCommand ends a call that ran a command, by the command's exit status.
func (s *stream) endCommand(id string, status int64) {
	if status == 0 {
		s.endCall(id, Succeeded, "")
	} else {
		s.endCall(id, Failed, "exit "+strconv.FormatInt(status, 10))
	}
}

// endCallWithError ends a call that did not succeed. refused says that the host's own rules stopped it. A denial of
// loopguard's is known by its text, whatever the host calls it.
func (s *stream) endCallWithError(id, reason string, refused bool) {
	denial, blocked := denialIn(reason)
	switch {
	case blocked:
		s.endCall(id, Blocked, denial)
	case refused:
		s.endCall(id, Refused, reason)
	default:
		s.endCall(id, Failed, reason)
	}
}

// denialIn reports whether reason is a denial of loopguard's, and returns it without the few words that a host puts
// before it.
func denialIn(reason string) (string, bool) {
	const word = "Blocked"
	lead, rest, found := strings.Cut(reason, word)
	isIntroduction := len(lead) < 80 && !strings.Contains(lead, "\n") && containsAny(lead, "hook", "blocked: ")
	return word + rest, found && startsWithAny(rest, ":", "until") && (lead == "" || isIntroduction)
}

func (s *stream) indexOfCall(id string) int {
	return slices.IndexFunc(s.open, func(call Activity) bool { return call.ID == id })
}

// clipped returns a copy of the start of part. Without the copy, a short text would keep a long line in memory.
func clipped(part string) string { return strings.Clone(text.Clip(part, maxSubject)) }

// addMessage reports a whole message of the model's, which is the answer until another comes.
func (s *stream) addMessage(message string) {
	if strings.TrimSpace(message) == "" {
		return
	}
	s.clearFailure()
	s.answer.Text = message
	s.onActivity(Activity{Kind: Said, Text: message})
}

// addMessagePiece takes a piece of a message from a host that streams them. endMessage reports the whole.
func (s *stream) addMessagePiece(piece string) {
	s.clearFailure()
	s.pieces.Limit = maxMessage
	_, _ = s.pieces.Write([]byte(piece)) // it never fails
}

// endMessage joins the pieces into a message. A failure that came after them is kept, though a message clears one.
func (s *stream) endMessage() {
	failure, lastError := s.answer.Failure, s.lastError
	s.addMessage(s.pieces.String())
	s.pieces = child.Tail{}
	s.answer.Failure, s.lastError = failure, lastError
}

// clearFailure forgets a failure, because the host has gone on after it.
func (s *stream) clearFailure() { s.answer.Failure, s.lastError = Failure{}, errorReport{} }

// fail records a failure. It is the run's unless the host goes on.
func (s *stream) fail(r errorReport) { s.answer.Failure, s.lastError = r.failure(s.now()), r }

// failAndRetry records a failure after which the host will try again, and gives up on the run if trying cannot help
// soon.
func (s *stream) failAndRetry(r errorReport, attempt int64) {
	s.fail(r)
	f := &s.answer.Failure
	if f.Class == Other {
		// A host retries only what may pass, such as an error of the server's.
		f.Class = Server
	}
	// The first refusal of a login may only mean that its token is due to be renewed.
	needsPerson := f.Class == Account || f.Class == Login && attempt > 1
	if needsPerson || f.Until.After(s.now().Add(longWait)) {
		s.giveUp()
	}
}

// print shows a line that the host gives only inside an event, and that a person who is watching should see.
func (s *stream) print(line string) {
	s.onActivity(Activity{Kind: Printed, Text: clipped(oneLine(line)) + "\n"})
}
