package main

import (
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/hook/approval"
	"loopguard/internal/host"
	"loopguard/internal/loop/journal"
)

// openRequests lists the calls of a run that wait for a person. Without the ledger there are none to answer.
func openRequests(r *journal.Run) (open []journal.PendingApproval) {
	observers := func() []config.Observer {
		c, _ := config.Load(r.Root, host.IsAgent) // starting a run reports its problems
		return c.Observers
	}
	requests, _, _ := approval.Ledger{Now: time.Now, Observers: observers, Warn: warn}.Standing()
	for _, asked := range requests {
		isTasks := r.Backlog != nil && strings.HasPrefix(asked.Conversation, r.ID+"-")
		if r.ID != "" && asked.Conversation == r.ID || isTasks {
			request := journal.PendingApproval{ID: asked.ID, Command: asked.Command, What: asked.Description}
			request.Asked = asked.Call.Time
			open = append(open, request)
		}
	}
	return open
}

// refreshRequests allows for what has been answered since the run was recorded.
func refreshRequests(r *journal.Run) {
	r.Requests = openRequests(r)
	if r.Needs == nil || r.Needs.Kind != journal.Approval {
		return
	}
	if !slices.ContainsFunc(r.Requests, func(open journal.PendingApproval) bool { return open.ID == r.Needs.Request }) {
		r.Hint = "that request is no longer open, so run_loop --resume goes on"
	}
}
