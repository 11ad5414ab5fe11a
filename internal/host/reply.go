package host

import (
	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// jsonReply returns a reply of one object, from alternating keys and encoded values. Hosts ignore a reply with a key
// that they do not know, so each host's encoder lists exactly its own keys.
func jsonReply(members ...string) Reply { return Reply{Stdout: rawjson.ObjectOf(members...) + "\n"} }

// hasNote reports whether the verdict is a pass with a note for the model, at an event at which the host takes one.
func hasNote(c call.Call, v call.Verdict) bool {
	return v.Decision == call.Pass && v.Note != "" && c.TakesNote
}

// noteReply returns a note in the form that Claude Code defined and many hosts copy.
func noteReply(c call.Call, v call.Verdict) Reply {
	return jsonReply("hookSpecificOutput",
		rawjson.ObjectOf("hookEventName", rawjson.Quote(c.EventName), "additionalContext", rawjson.Quote(v.Note)))
}
