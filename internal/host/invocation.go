package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// isTyped reports whether a person could have typed text. It is false for the notices that hosts send in the user's
// name.
func isTyped(text string) bool {
	return strings.TrimSpace(text) != "" && !startsWithAny(text,
		"<task-notification>", "<system-reminder>", "<system_notification>", "<subagent_notification>",
		"<session_context>", "<local-command-", "<bash-stdout>", "<bash-stderr>", "<teammate-message",
		"[Request interrupted by user", "[IMPORTANT: Background process", "[SYSTEM:")
}

// typedMessage returns the message in a prompt event, or nil if the user did not type it.
func typedMessage(text string) *call.Message {
	if !isTyped(text) {
		return nil
	}
	return &call.Message{Text: text, Invokes: startsWithCommand(text)}
}

// recordedMessage returns the message in a transcript's record, and whether the user typed it. byUser is what the
// record itself says about that.
func recordedMessage(text string, time gjson.Result, byUser bool) (call.Message, bool) {
	return call.Message{Text: text, Invokes: startsWithCommand(text), Time: timeOf(time)}, byUser && isTyped(text)
}

// expandsSkill reports whether text is the skill's own text, which some hosts send in place of the slash command.
func expandsSkill(text string) bool {
	for line := range strings.Lines(text) {
		if dir, ok := strings.CutPrefix(line, "Base directory for this skill: "); ok {
			return filepath.Base(strings.TrimSpace(dir)) == call.Skill
		}
	}
	return false
}

// startsWithCommand reports whether text starts with the skill's slash command. Anywhere else the name is only talk,
// which no host acts on.
func startsWithCommand(text string) bool {
	for word := range strings.FieldsSeq(text) {
		name, isCommand := strings.CutPrefix(word, "/")
		return isCommand && isSkill(name)
	}
	return false
}

// isSkill reports whether name is the skill's, bare or after the name of a plugin.
func isSkill(name string) bool {
	return name == call.Skill || strings.HasSuffix(name, ":"+call.Skill)
}

// InsideTag returns what is in the first <tag>...</tag>, or all of text if it has none.
func InsideTag(text, tag string) string {
	if _, rest, found := strings.Cut(text, "<"+tag+">"); found {
		text, _, _ = strings.Cut(rest, "</"+tag+">")
	}
	return text
}

func startsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// plainRecord reads a transcript line that follows no host's format, but has a role and content.
func plainRecord(record gjson.Result) (call.Message, bool) {
	if record.Get("type").Exists() {
		return call.Message{}, false
	}
	r := rawjson.Fields(record)
	text := rawjson.JoinText(r.Get("content"))
	m, ok := recordedMessage(text, r.Get("timestamp", "created_at"), r.Text("role") == "user")
	if !r.Has("role") && !r.Has("source") {
		// Nothing says who wrote the line, so it can arm the guard but never lift it.
		m.Invokes = slices.Contains(strings.Fields(text), "/"+call.Skill)
		return m, m.Invokes
	}
	return m, ok
}
