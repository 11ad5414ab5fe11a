package agent

import "loopguard/internal/host"

// antigravityDriver cannot be given a hook. Plan mode stops a reviewer's edits, but only an installed hook stops its
// commands.
var antigravityDriver = driver{
	Host: host.Named("antigravity"), envSigns: []string{"ANTIGRAVITY_CONVERSATION_ID", "ANTIGRAVITY_AGENT"},
	ownLimits: "as far as Antigravity's own settings allow",
	loginFix:  "start agy, and sign in",

	// At Antigravity's own time limit some builds exit 0 with half an answer, so it is set beyond run_loop's.
	args: []string{"--print-timeout", "168h"},
	// Without the mode, a write may land in a scratch folder and be reported as done.
	setUpWriter: func(l *launch) { l.addArgs("--mode", "accept-edits") },
	setUpReader: func(l *launch) { l.addArgs("--mode", "plan") },
	setUpLast:   func(l *launch) { l.addArgs("--add-dir", l.Dir, "-p", l.prompt) },
}
