package journal

import "time"

// Needs is what a run cannot go on without, and only a person can give.
type Needs struct {
	Kind    NeedsKind `json:"kind"`
	Text    string    `json:"text"`
	Request string    `json:"request,omitempty"` // the request's ID, for an Approval
	Fix     string    `json:"fix,omitempty"`     // for a Login, an Account or Trust
}

// NeedsKind says what a run needs from a person.
type NeedsKind string

// Account means that the agent's account has no credit, and Trust that the agent does not trust the folder.
const (
	Question NeedsKind = "question"
	Approval NeedsKind = "approval"
	Login    NeedsKind = "login"
	Account  NeedsKind = "account"
	Trust    NeedsKind = "trust"
)

// The needs that "run_loop accept" answers.
const (
	// Checks means that verify passes only with the checks that the run has changed.
	Checks NeedsKind = "checks"
	// Unchanged means that the worker found nothing to change, and there is no reviewer to agree.
	Unchanged NeedsKind = "unchanged"
	// Commit means that run_loop objects to something that a task's commit would hold.
	Commit NeedsKind = "commit"
)

// CanBeAccepted reports whether "run_loop accept" answers the need, which may be nil.
func (n *Needs) CanBeAccepted() bool {
	return n != nil && (n.Kind == Checks || n.Kind == Unchanged || n.Kind == Commit)
}

// PendingApproval is a call of one of the run's agents that waits for a person's approval.
type PendingApproval struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	What    string    `json:"description"` // in words that follow "it would"
	Asked   time.Time `json:"asked"`       // when the call was last made
}
