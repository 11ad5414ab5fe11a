package agent

import "loopguard/internal/host"

// Its plan mode stops edits, but only the hook stops a reviewer's commands.
var antigravityDriver = driver{
	Host: host.Named("antigravity"), Signs: []string{"ANTIGRAVITY_CONVERSATION_ID", "ANTIGRAVITY_AGENT"},
	Unnarrowed: "as far as Antigravity's own settings allow",
	LoginFix:   "start agy, and sign in",

	// At its own time limit some builds exit 0 with half an answer, so that is put beyond run_loop's.
	always: []string{"--print-timeout", "168h"},
	// Without the mode, a write may land in a scratch folder and be reported as done.
	writer: func(l *launch) { l.add("--mode", "accept-edits") },
	reader: func(l *launch) { l.add("--mode", "plan") },
	last:   func(l *launch) { l.add("--add-dir", l.Dir, "-p", l.Prompt) },
}
