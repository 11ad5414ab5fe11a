package session

import (
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
)

// A host that has the hook in two files runs it twice for each call, side by side or one after the other. Work that
// must be done once, such as asking a guardian or a person, is claimed by the first delivery. The other takes its
// answer.

// Answer is what the first delivery of a call has decided.
type Answer struct {
	Decision call.Decision `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Basis    string        `json:"basis,omitempty"`
	Request  string        `json:"request,omitempty"`
}

type claimed struct {
	// Began tells the claims apart, since the time in Call moves on when there is an answer.
	Began  time.Time     `json:"began"`
	Call   call.Delivery `json:"call"`
	Answer *Answer       `json:"answer,omitempty"`
}

// claimList holds the latest claims for one piece of work on one input, oldest first.
type claimList struct {
	V      store.Version `json:"v"`
	Claims []claimed     `json:"claims"`
}

var claimLists = store.Records[claimList]{Folder: "claims", Keep: 64, Busy: true}

// Claim is one delivery's part in a piece of work.
type Claim struct {
	// IsFirst means that this delivery does the work. It is set too if the claim cannot be stored.
	IsFirst bool
	key     string
	began   time.Time
}

// ClaimWork finds out whether a delivery is the first to reach a piece of work, which may have any name.
func ClaimWork(conversation, work string, d call.Delivery) Claim {
	c := Claim{IsFirst: true, key: store.Digest(conversation, work, d.Input), began: d.Time}
	_ = claimLists.Update(c.key, func(list *claimList) { // At worst the work is done twice.
		for i, earlier := range slices.Backward(list.Claims) {
			if earlier.Call.IsEchoedBy(d) {
				list.Claims[i].Call.HookLines = append(earlier.Call.HookLines, d.HookLines...)
				c.IsFirst, c.began = false, earlier.Began
				return
			}
		}
		list.Claims = append(list.Claims[max(0, len(list.Claims)-recentCalls+1):], claimed{Began: d.Time, Call: d})
	})
	return c
}

func (c Claim) find(list *claimList) *claimed {
	if i := slices.IndexFunc(list.Claims, func(other claimed) bool { return other.Began.Equal(c.began) }); i >= 0 {
		return &list.Claims[i]
	}
	return nil
}

// Settle stores the first delivery's answer. A host that runs its hooks in turn starts the next only now, however long
// the answer has taken.
func (c Claim) Settle(answer Answer, now time.Time) {
	_ = claimLists.Update(c.key, func(list *claimList) { // Without the answer, the other delivery finds its own.
		if own := c.find(list); own != nil {
			own.Answer, own.Call.Time = &answer, now
		}
	})
}

// Await returns the first delivery's answer, or false if none has come within the limit.
func (c Claim) Await(limit time.Duration) (Answer, bool) {
	const pause = 10 * time.Millisecond
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(pause) {
		list, _ := claimLists.Get(c.key)
		first := c.find(&list)
		if first == nil {
			break
		}
		if first.Answer != nil {
			return *first.Answer, true
		}
	}
	return Answer{}, false
}
