package host

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

// typed is a message as the user typed it.
func typed(text string) call.Message {
	return call.Message{Text: text, Invokes: startsWithCommand(text)}
}

// startsWithCommand reports whether text is the slash command. Anywhere but at
// the start the name is talk, which no host acts on.
func startsWithCommand(text string) bool {
	for word := range strings.FieldsSeq(text) {
		name, isCommand := strings.CutPrefix(word, "/")
		return isCommand && isSkill(name)
	}
	return false
}

// isSkill accepts the skill's name, bare or as a plugin offers it.
func isSkill(name string) bool {
	return name == call.Skill || strings.HasSuffix(name, ":"+call.Skill)
}

// between returns the text inside the first <tag>...</tag>.
func between(text, tag string) (string, bool) {
	_, rest, found := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return inner, found
}

func startsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// plainRecord reads the transcript lines that follow no host's format.
func plainRecord(record gjson.Result) (call.Message, bool) {
	if record.Get("type").Exists() {
		return call.Message{}, false
	}
	r := fields(record)
	text := joinText(r.get("content"))
	m := typed(text)
	m.Time = timeOf(r.get("timestamp", "created_at"))
	if !r.has("role") && !r.has("source") {
		// Nothing says who wrote it, so it can arm the guard but never lift it.
		m.Invokes = slices.Contains(strings.Fields(text), "/"+call.Skill)
		return m, m.Invokes
	}
	return m, r.text("role") == "user" && text != ""
}
