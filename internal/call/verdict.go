package call

import "strings"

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
	File     string // the file that may not be written, if that is the reason
	Note     string // for the model, with the result of a call that passes
	// Findings are what an Ask needs approval for.
	Findings []Finding
}

// Finding is one thing that needs approval.
type Finding struct {
	Key  Key
	What string // in words that follow "this would"
}

// Keys lists the findings' keys.
func (v Verdict) Keys() (keys []Key) {
	for _, finding := range v.Findings {
		keys = append(keys, finding.Key)
	}
	return keys
}

// What joins all the findings, in words that follow "this would".
func (v Verdict) What() string {
	var parts []string
	for _, finding := range v.Findings {
		parts = append(parts, finding.What)
	}
	return strings.Join(parts, ", and ")
}
