package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/patch"
	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

// These bound what a Stream keeps, whatever the agent prints.
const (
	mostOpen    = 128
	mostSubject = 2000
	mostMessage = 1 << 20
)

// longWait is more than any host backs off for by itself.
const longWait = 10 * time.Minute

// stream turns the output of one run of a host into activities and an answer.
type stream struct {
	driver     *driver
	Private    string // the folder that its Launch had
	onActivity func(Activity)
	GiveUp     func() // ends the run, which is waiting for what will not come
	Now        func() time.Time

	answer   Answer
	report   report // what the answer's failure was made from
	session  string
	open     []Activity
	pieces   child.Tail // of a message that is still coming
	counted  []string   // the latest replies whose usage is in the answer
	anyCall  bool
	settled  bool // the host has given its own total of the usage
	hookSeen bool
	shellRan bool
	trace    host.TraceReader
}

// Event takes one JSON value of stdout, and reports whether it was understood.
func (s *stream) Event(event gjson.Result) bool { return s.driver.read(event, s) }

// ReadsStderr reports whether Stderr is worth calling.
func (s *stream) ReadsStderr() bool { return s.driver.readStderr != nil }

// Stderr takes one line of stderr.
func (s *stream) Stderr(line string) { s.driver.readStderr(line, s) }

// Busy reports whether a call is known to be open.
func (s *stream) Busy() bool { return len(s.open) > 0 }

// LoseTrack is for a gap in the stream, in which any call may have returned.
func (s *stream) LoseTrack() { s.open = nil }

// RanUnhooked reports whether a command has succeeded while the run's own hook had never been called.
func (s *stream) RanUnhooked() bool { return s.shellRan && !s.hookSeen }

// End is the answer of a host that has exited. lastWords is the end of its stderr.
func (s *stream) End(exit int, lastWords string) Answer {
	s.endMessage()
	if end := s.driver.end; end != nil {
		end(exit, lastWords, s)
	}
	if s.answer.Failure.Class == "" && exit != 0 && !wasSignalled(exit) {
		s.fail(report{message: cmp.Or(s.cause(lastWords), "it exited with "+strconv.Itoa(exit))})
	}
	return s.answer
}

// wasSignalled knows HUP, INT, KILL and TERM. A host that was ended so has not failed by itself.
func wasSignalled(exit int) bool { return slices.Contains([]int{1, 2, 9, 15}, exit-128) }

// cause picks the line of stderr that says why the host exited.
func (s *stream) cause(stderr string) string {
	var last string
	var known string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if len(line) < 3 || startsWithAny(line, "at ", "Node.js v") { // a stack trace says nothing to a user
			continue
		}
		last = line
		// Once it has made calls, an earlier line may be about one of them.
		if known == "" && !s.anyCall && (report{message: line}).class() != Other {
			known = line
		}
	}
	return cmp.Or(known, last)
}

// called reports a call, unless it is open already.
func (s *stream) called(id, tool, subject string) {
	call := Activity{Kind: Called, ID: kept(id), Tool: kept(tool), Subject: kept(subject)}
	if id != "" && s.indexOf(call.ID) >= 0 {
		return
	}
	s.endMessage()
	s.goesOn()
	s.anyCall = true
	s.open = append(s.open[max(0, len(s.open)-mostOpen+1):], call)
	s.onActivity(call)
}

// returned ends an open call. Nothing is known of any other, so its end says nothing.
func (s *stream) returned(id string, outcome Outcome, reason string) {
	i := s.indexOf(kept(id))
	if i < 0 {
		return
	}
	end := s.open[i]
	s.open = slices.Delete(s.open, i, i+1)
	end.Kind, end.Outcome = Returned, outcome
	if outcome != Succeeded {
		end.Text = kept(strings.TrimSpace(reason))
	} else if !s.hookSeen && slices.Contains(s.driver.Tools.Shell, end.Tool) {
		s.shellRan, s.hookSeen = true, host.TraceIn(s.Private).Exists()
	}
	s.onActivity(end)
}

// exited ends a call that ran a command.
func (s *stream) exited(id string, status int64) {
	if status == 0 {
		s.returned(id, Succeeded, "")
	} else {
		s.returned(id, Failed, "exit "+strconv.FormatInt(status, 10))
	}
}

// erred ends a call that did not succeed. A denial of loopguard's shows by its first word.
func (s *stream) erred(id, reason string, refused bool) {
	denial, blocked := denialIn(reason)
	switch {
	case blocked:
		s.returned(id, Blocked, denial)
	case refused:
		s.returned(id, Refused, reason)
	default:
		s.returned(id, Failed, reason)
	}
}

// denialIn takes off the few words with which a host introduces what a hook said.
func denialIn(reason string) (string, bool) {
	const word = "Blocked"
	lead, rest, found := strings.Cut(reason, word)
	isIntroduction := len(lead) < 80 && !strings.Contains(lead, "\n") && containsAny(lead, "hook", "blocked: ")
	return word + rest, found && startsWithAny(rest, ":", "until") && (lead == "" || isIntroduction)
}

func (s *stream) indexOf(id string) int {
	return slices.IndexFunc(s.open, func(call Activity) bool { return call.ID == id })
}

// kept copies, so that a short text does not hold on to the long line that it was a part of.
func kept(part string) string { return strings.Clone(text.Clip(part, mostSubject)) }

func (s *stream) said(message string) {
	if strings.TrimSpace(message) == "" {
		return
	}
	s.goesOn()
	s.answer.Text = message
	s.onActivity(Activity{Kind: Said, Text: message})
}

// saying takes a piece of a message, which lasts until endMessage.
func (s *stream) saying(piece string) {
	s.goesOn()
	s.pieces.Limit = mostMessage
	_, _ = s.pieces.Write([]byte(piece)) // it never fails
}

func (s *stream) endMessage() {
	failure, report := s.answer.Failure, s.report // one that came after the pieces still stands
	s.said(s.pieces.String())
	s.pieces, s.answer.Failure, s.report = child.Tail{}, failure, report
}

// goesOn forgets a failure that the host has got over.
func (s *stream) goesOn() { s.answer.Failure, s.report = Failure{}, report{} }

func (s *stream) fail(r report) { s.answer.Failure, s.report = r.failure(s.Now()), r }

// retrying is a failure after which the host will try again. It stands if the run is cut off first.
func (s *stream) retrying(r report, attempt int64) {
	s.fail(r)
	f := &s.answer.Failure
	if f.Class == Other { // no host retries what is not passing
		f.Class = Server
	}
	// The first refusal of a login may only mean that its token is due to be renewed.
	if f.Class == Account || f.Class == Login && attempt > 1 || f.Until.After(s.Now().Add(longWait)) {
		s.GiveUp()
	}
}

// print is for what the host says only in an event, and a person who is watching should know.
func (s *stream) print(line string) {
	s.onActivity(Activity{Kind: Printed, Text: kept(oneLine(line)) + "\n"})
}

// spend counts the usage of one reply once, though it may be reported again.
func (s *stream) spend(reply string, tokens int64, cost float64) {
	reply = kept(reply)
	if tokens == 0 && cost == 0 || reply != "" && slices.Contains(s.counted, reply) {
		return
	}
	s.counted = append(s.counted[max(0, len(s.counted)-mostOpen+1):], reply)
	s.answer.Tokens += tokens
	s.answer.Cost += cost
}

// subjectOf is what a tool's arguments are about.
func subjectOf(args gjson.Result) string {
	args = rawjson.Unwrap(args)
	o := rawjson.Fields(args)
	if paths := patch.Paths(args.Str + o.Text("patch", "patchText", "input")); len(paths) > 0 {
		return strings.Join(paths, " ")
	}
	path := host.PathArgument(o)
	if oneOf(o.Text("command"), "view", "create", "str_replace", "insert") && path != "" { // one tool for all four
		return path
	}
	return cmp.Or(o.Text("command", "cmd", "pattern"), path,
		o.Text("dir_path", "url", "query", "skill", "name", "description", "prompt"))
}

func sum(usage gjson.Result, paths ...string) (total int64) {
	for _, path := range paths {
		for n := range rawjson.Items(usage.Get(path)) {
			total += n.Int()
		}
	}
	return total
}
