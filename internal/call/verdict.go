package call

// Decision is the hook's answer to a call.
type Decision string

// Pass is no opinion: the host's own permission rules still apply.
const (
	Pass Decision = ""
	Deny Decision = "deny"
	Ask  Decision = "ask"
)

// Verdict is a decision with its grounds. The zero Verdict passes.
type Verdict struct {
	Decision Decision
	Rule     string // a stable key, such as "delegation.live-loop"
	Reason   string // for the agent: what, why, and what to do instead

	// Keys are what an Ask needs approval for.
	Keys []Key
	// What is the file that a write was denied to or, for an Ask, words that follow "this would".
	What string
}
