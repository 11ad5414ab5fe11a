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

// openRequests lists the calls of a run, or of a backlog's tasks, that wait for a person. If the ledger cannot be read
// there are none, since none could be answered.
func openRequests(r *journal.Run) (open []journal.PendingApproval) {
	observers := func() []config.Observer {
		c, _ := config.Load(r.Root, host.IsAgent) // starting a run reports its problems
		return c.Observers
	}
	requests, _, _ := approval.Ledger{Now: time.Now, Observers: observers, Warn: warn}.Standing()
	for _, asked := range requests {
		// The hook files the calls of a run's agents under the run's ID.
		isOfRun := r.ID != "" && asked.Conversation == r.ID
		isOfTask := r.Backlog != nil && strings.HasPrefix(asked.Conversation, r.ID+"-")
		if isOfRun || isOfTask {
			request := journal.PendingApproval{ID: asked.ID, Command: asked.Command, What: asked.Description}
			request.Asked = asked.Call.Time
			open = append(open, request)
		}
	}
	return open
}

// refreshRequests updates a run's requests and its hint, since a person may have answered after the run was recorded.
func refreshRequests(r *journal.Run) {
	r.Requests = openRequests(r)
	if r.Needs == nil || r.Needs.Kind != journal.Approval {
		return
	}
	if !slices.ContainsFunc(r.Requests, func(open journal.PendingApproval) bool { return open.ID == r.Needs.Request }) {
		r.Hint = "that request is no longer open, so run_loop --resume goes on"
	}
}
