// Package advice words the end of a denial, which tells the agent what to do instead. An agent of a loop has no user to
// turn to: its answer is all that anyone reads.
package advice

import "loopguard/internal/call"

// For returns what an agent in a role is to do about a call that it may not make. outsideLoop is the advice for an
// agent that has no role, and so talks to the user.
func For(role call.Role, outsideLoop string) string {
	if role == "" {
		return outsideLoop
	}
	return InLoop(role)
}

// InLoop returns what an agent of a loop is to do about a call that it may not make.
func InLoop(role call.Role) string {
	if role == call.Worker {
		return "Leave it undone. If the task cannot be finished without it, " + StopBlocked
	}
	return "Leave it undone, and say in your answer what you could not do."
}

// StopBlocked is the end of a sentence that tells a loop's worker how to reach a person.
const StopBlocked = "stop, and end your answer with a line that starts with BLOCKED: and says what you need."
