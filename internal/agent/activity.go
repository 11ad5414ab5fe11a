package agent

// Activity is one thing that an agent did, in no host's dialect.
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
	Failure Failure
	Cost    float64
	Priced  bool // Cost is there, and complete
	Tokens  int64
}
