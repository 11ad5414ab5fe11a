package config

import (
	"time"
)

// Approvals says who answers for a dangerous call, and how.
type Approvals struct {
	Mode            Mode
	Surface         Surface
	Wait            time.Duration
	Guardian        string
	DenialThreshold int // 0 turns it off
}

// Mode is who decides.
type Mode string

// The modes.
const (
	Manual Mode = "manual"
	Smart  Mode = "smart"
	Off    Mode = "off"
)

// Surface is how a person answers.
type Surface string

// CLI is the host's own prompt; Gateway is loopguard approve.
const (
	Auto    Surface = "auto"
	CLI     Surface = "cli"
	Gateway Surface = "gateway"
)

// maxWait, with a guardian's time, stays under the timeout of the installed hook lines.
const maxWait = 4 * time.Minute

// Observer is a command that hears of events. With no Events, it hears of approvals.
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

// Pass lifts the danger guard only.
const (
	Ask  Action = "ask"
	Deny Action = "deny"
	Pass Action = "pass"
)
