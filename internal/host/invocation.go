package host

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// isTyped reports false for the texts that hosts send in the user's name.
func isTyped(text string) bool {
	return strings.TrimSpace(text) != "" && !startsWithAny(text,
		"<task-notification>", "<system-reminder>", "<system_notification>", "<subagent_notification>",
		"<session_context>", "<local-command-", "<bash-stdout>", "<bash-stderr>", "<teammate-message",
		"[Request interrupted by user", "[IMPORTANT: Background process", "[SYSTEM:")
}

// message reads a prompt, and is nil unless the user typed it.
func message(text string) *call.Message {
	if !isTyped(text) {
		return nil
	}
	return &call.Message{Text: text, Invokes: startsWithCommand(text)}
}

// recorded is message for a transcript's record, where the host may say more of who wrote it.
func recorded(text string, time gjson.Result, byUser bool) (call.Message, bool) {
	return call.Message{Text: text, Invokes: startsWithCommand(text), Time: timeOf(time)}, byUser && isTyped(text)
}

// expandsSkill recognises the skill's text where a host puts it in place of the command.
func expandsSkill(text string) bool {
	for line := range strings.Lines(text) {
		if dir, ok := strings.CutPrefix(line, "Base directory for this skill: "); ok {
			return filepath.Base(strings.TrimSpace(dir)) == call.Skill
		}
	}
	return false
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

// plainRecord reads the transcript lines that follow no host's format.
func plainRecord(record gjson.Result) (call.Message, bool) {
	if record.Get("type").Exists() {
		return call.Message{}, false
	}
	r := rawjson.Fields(record)
	text := rawjson.JoinText(r.Get("content"))
	m, ok := recorded(text, r.Get("timestamp", "created_at"), r.Text("role") == "user")
	if !r.Has("role") && !r.Has("source") {
		// Nothing says who wrote it, so it can arm the guard but never lift it.
		m.Invokes = slices.Contains(strings.Fields(text), "/"+call.Skill)
		return m, m.Invokes
	}
	return m, ok
}
