package config

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Approvals says who answers for a dangerous call, and how.
type Approvals struct {
	Mode            Mode     `toml:"mode"`
	Surface         Surface  `toml:"surface"`
	Wait            Duration `toml:"wait"`
	Guardian        string   `toml:"guardian"`
	DenialThreshold int      `toml:"denial_breaker_threshold"` // 0 turns it off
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
	Command string  `toml:"command"`
	Events  []Event `toml:"events"`
}

// Event is something that observers hear of.
type Event string

// The events.
const (
	PreApproval  Event = "pre_approval_request"
	PostApproval Event = "post_approval_response"
	RunFinished  Event = "run_finished"
)

// Rule is the user's own verdict on commands that start with certain words.
type Rule struct {
	Match  string `toml:"match"`
	Action Action `toml:"action"`
	Reason string `toml:"reason"`
}

// Action is what a Rule does.
type Action string

// Pass lifts the danger guard only.
const (
	Ask  Action = "ask"
	Deny Action = "deny"
	Pass Action = "pass"
)

func (l *layer) checkApprovals(a, before *Approvals) {
	require(l, "approvals.mode", &a.Mode, before.Mode, slices.Contains([]Mode{Manual, Smart, Off}, a.Mode), "manual, smart or off")
	require(l, "approvals.surface", &a.Surface, before.Surface, slices.Contains([]Surface{Auto, CLI, Gateway}, a.Surface), "auto, cli or gateway")
	require(l, "approvals.denial_breaker_threshold", &a.DenialThreshold, before.DenialThreshold, a.DenialThreshold >= 0, "0 or more")
	wait, err := time.ParseDuration(string(a.Wait))
	require(l, "approvals.wait", &a.Wait, before.Wait, err == nil && wait >= 0, `a duration such as "0s" or "2m"`)
	require(l, "approvals.wait", &a.Wait, "4m", wait <= maxWait, `at most "4m", which is used instead`)

	l.Observers = slices.DeleteFunc(l.Observers, func(o Observer) bool {
		unknown := slices.ContainsFunc(o.Events, func(e Event) bool { return !slices.Contains([]Event{PreApproval, PostApproval, RunFinished}, e) })
		return l.refuse(strings.TrimSpace(o.Command) == "", "observers", "an observer needs a command") ||
			l.refuse(unknown, "events", fmt.Sprintf("an observer's events are %s, %s and %s", PreApproval, PostApproval, RunFinished))
	})
	l.Rules = slices.DeleteFunc(l.Rules, func(r Rule) bool {
		return l.refuse(strings.TrimSpace(r.Match) == "", "rules", "a rule needs words to match") ||
			l.refuse(!slices.Contains([]Action{Ask, Deny, Pass}, r.Action), r.Match, fmt.Sprintf("the action of the rule for %q must be ask, deny or pass", r.Match)) ||
			l.refuse(l.inWorkspace && r.Action == Pass, r.Match, fmt.Sprintf("the pass rule for %q is not allowed in a workspace's file", r.Match))
	})
}
