package host

import (
	"strings"

	"loopguard/internal/call"

	"github.com/tidwall/gjson"
)

// jsonReply writes one object from alternating keys and already encoded values.
// Hosts void a reply that has a key they do not know, so each host lists its own exactly.
func jsonReply(members ...string) Reply { return Reply{Stdout: jsonObject(members...) + "\n"} }

func jsonObject(members ...string) string {
	var pairs []string
	for i := 0; i < len(members); i += 2 {
		pairs = append(pairs, `"`+members[i]+`":`+members[i+1])
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

func quote[T ~string](text T) string {
	return string(gjson.AppendJSONString(nil, string(text)))
}

func jsonList(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, quote(text))
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

// hasNote reports whether the reply is one that only carries a note for the model.
func hasNote(c call.Call, v call.Verdict) bool {
	return v.Decision == call.Pass && v.Note != "" && c.TakesNote
}

// noteReply is the form that Claude Code defined and many hosts copy.
func noteReply(c call.Call, v call.Verdict) Reply {
	return jsonReply("hookSpecificOutput",
		jsonObject("hookEventName", quote(c.EventName), "additionalContext", quote(v.Note)))
}
