package config

import "time"

// Approvals says who answers for a dangerous call, and how.
type Approvals struct {
	Mode            Mode
	Surface         Surface
	Wait            time.Duration // how long the hook waits for a person's answer
	Guardian        string        // the agent that judges in Smart mode
	DenialThreshold int           // how many denials in a row trip the denial breaker; 0 turns it off
}

// Mode is who decides.
type Mode string

// In Manual mode a person decides. In Smart mode a guardian is asked first. With Off, nothing needs approval.
const (
	Manual Mode = "manual"
	Smart  Mode = "smart"
	Off    Mode = "off"
)

// Surface is how a person answers.
type Surface string

// CLI is the host's own prompt, and Gateway is loopguard approve. Auto picks CLI on the hosts where that is safe.
const (
	Auto    Surface = "auto"
	CLI     Surface = "cli"
	Gateway Surface = "gateway"
)

// maxWait is the longest wait for a person. Together with a guardian's time, it must stay under the timeout of the
// installed hook lines.
const maxWait = 4 * time.Minute

// Observer is a command that is run when an event happens. With no Events, it is run for the two approval events.
type Observer struct {
	Command string
	Events  []Event
}

// Event is something that observers hear of.
type Event string

// The events.
const (
	PreApproval  Event = "pre_approval_request"
	PostApproval Event = "post_approval_response"
	StepFinished Event = "step_finished"
	RunFinished  Event = "run_finished"
)

// Rule is the user's own verdict on commands that start with certain words.
type Rule struct {
	Match  string
	Action Action
	Reason string
}

// Action is what a Rule does.
type Action string

// The actions. Pass lifts only the danger guard, and none of the others.
const (
	Ask  Action = "ask"
	Deny Action = "deny"
	Pass Action = "pass"
)
