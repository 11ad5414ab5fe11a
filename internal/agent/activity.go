package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/patch"
	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
)

// Activity is one thing that an agent did, in the same form for every host.
type Activity struct {
	Kind     ActivityKind
	ID, Tool string
	Subject  string // the call's command, path or pattern
	// Text is what was said or printed, or the reason why a call did not succeed.
	Text    string
	Outcome Outcome
}

// ActivityKind says which of an Activity's fields are set.
type ActivityKind string

// The kinds. Each Returned comes after its Called.
const (
	Called   ActivityKind = "called"
	Returned ActivityKind = "returned"
	Said     ActivityKind = "said"    // a whole message of the model's
	Printed  ActivityKind = "printed" // one or more lines, with their newlines, or a piece of a very long one
)

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Succeeded Outcome = "succeeded"
	Failed    Outcome = "failed"
	Refused   Outcome = "refused" // by the host's own rules
	Blocked   Outcome = "blocked" // by loopguard
)

// Answer is what an agent said last, and what it reported of itself.
type Answer struct {
	Text    string
	Exit    int // its exit status, or 0 if that only says that a call was refused
	Failure Failure
	Cost    float64
	Priced  bool // Cost is there, and complete
	Tokens  int64
}

// subjectOf returns what a tool call is about, for a person who is watching: its command, path, pattern or the like.
func subjectOf(args gjson.Result) string {
	args = rawjson.Unwrap(args)
	o := rawjson.Fields(args)
	if paths := patch.Paths(args.Str + o.Text("patch", "patchText", "input")); len(paths) > 0 {
		return strings.Join(paths, " ")
	}
	path := host.PathArgument(o)
	// An editor tool has its action under "command", which says less than the path.
	if oneOf(o.Text("command"), "view", "create", "str_replace", "insert") && path != "" {
		return path
	}
	return cmp.Or(o.Text("command", "cmd", "pattern"), path,
		o.Text("dir_path", "url", "query", "skill", "name", "description", "prompt"))
}
