package host

import (
	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// jsonReply writes one object from alternating keys and already encoded values.
// Hosts void a reply that has a key they do not know, so each host lists its own exactly.
func jsonReply(members ...string) Reply { return Reply{Stdout: rawjson.ObjectOf(members...) + "\n"} }

// hasNote reports whether the reply is one that only carries a note for the model.
func hasNote(c call.Call, v call.Verdict) bool {
	return v.Decision == call.Pass && v.Note != "" && c.TakesNote
}

// noteReply is the form that Claude Code defined and many hosts copy.
func noteReply(c call.Call, v call.Verdict) Reply {
	return jsonReply("hookSpecificOutput",
		rawjson.ObjectOf("hookEventName", rawjson.Quote(c.EventName), "additionalContext", rawjson.Quote(v.Note)))
}
