package kit

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"
)

// Reply is the hook's answer to Antigravity or Claude Code.
type Reply struct {
	Result
	Decision string // "allow" for any pass
	Reason   string
}

// Hook sends one payload, with its places filled in, to the hook, which must exit 0.
func (w *World) Hook(payload string, args ...string) Reply {
	w.T.Helper()
	return w.Feed(w.Fill(payload)).Run("loopguard", append([]string{"hook"}, args...)...).Want(0).Reply()
}

// Reply reads the output as the hook's.
func (r Result) Reply() Reply {
	r.t.Helper()
	body := Decode[struct {
		Decision, Reason   string
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}](r.t, cmp.Or(r.Stdout, "{}"))
	specific := body.HookSpecificOutput
	return Reply{r, cmp.Or(body.Decision, specific.PermissionDecision, "allow"), body.Reason + specific.PermissionDecisionReason}
}

// Passes checks for a pass.
func (r Reply) Passes() Reply {
	r.t.Helper()
	if r.Decision != "allow" {
		r.t.Errorf("want a pass, got %s", r.Stdout)
	}
	return r
}

// Denies checks for a denial whose reason has each phrase.
func (r Reply) Denies(phrases ...string) Reply {
	r.t.Helper()
	if r.Decision != "deny" || !strings.HasPrefix(r.Reason, "Blocked") {
		r.t.Errorf("want a denial, got %q; stderr: %s", r.Stdout, r.Stderr)
		return r
	}
	Contains(r.t, r.Reason, phrases...)
	return r
}

// Is checks for a denial or for a pass.
func (r Reply) Is(denied bool) {
	r.t.Helper()
	if denied {
		r.Denies()
	} else {
		r.Passes()
	}
}

var calls atomic.Int64

// Claude is a Claude Code payload for one tool call, with an id of its own.
func Claude(tool, input string) string {
	return fmt.Sprintf(`{"session_id":"s1","transcript_path":"{transcript}","cwd":"{ws}","permission_mode":"default",`+
		`"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s,"tool_use_id":"call_%d"}`, tool, input, calls.Add(1))
}

// Edit is Claude Code's payload for writing path.
func Edit(path string) string { return Claude("Write", `{"file_path":`+Quote(path)+`}`) }

// Bash is Claude Code's payload for a shell command, which the hook only reads.
func Bash(command string) string { return Claude("Bash", `{"command":`+Quote(command)+`}`) }

// PowerShell is the same for its PowerShell tool.
func PowerShell(command string) string { return Claude("PowerShell", `{"command":`+Quote(command)+`}`) }

// Prompt is Claude Code's payload for a message from the user.
func Prompt(text string) string {
	return `{"session_id":"s1","transcript_path":"{transcript}","cwd":"{ws}","hook_event_name":"UserPromptSubmit","prompt":` + Quote(text) + `}`
}

// After turns Claude Code's payload for a call into one for an event that follows it, with more members.
func After(payload, event, members string) string {
	return strings.Replace(payload, `"PreToolUse"`, Quote(event)+","+members, 1)
}

// WithOutput is the payload for the result of a call that has succeeded.
func WithOutput(payload, output string) string {
	return After(payload, "PostToolUse", `"tool_response":{"stdout":`+Quote(output)+`,"stderr":""}`)
}
