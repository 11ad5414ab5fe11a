package host

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

var droidHeadless = Headless{
	Program: "droid", Preference: 10,
	TakesHook: true, ShellOrNone: true,
	LoginFix:   "start droid and type /login, or correct FACTORY_API_KEY",
	AccountFix: "add credit at app.factory.ai, or with the provider of its model",

	// At a lower level it ends the session at the first call above it, even of a tool that it was not given.
	always:   []string{"exec", "-o", "stream-json", "--auto", "high"},
	writer:   droidWriter,
	reader:   func(l *Launch) { l.add("--only-tools", "Read,Grep,Glob,LS") },
	offFlags: []string{"--settings"},
	read:     readDroid,
	end:      endDroid,
}

func droidWriter(l *Launch) {
	removed := "Task" // a sub-agent runs in its daemon, which is not known to have our hook, or to lose the shell
	if !l.Shell {
		removed += ",Execute"
	}
	l.add("--remove-tools", removed)
	if l.Binary != "" {
		l.add("--settings", l.write("settings.json", jsonObject("hooks", l.hooks("PreToolUse", "PostToolUse"))))
	}
}

func readDroid(event gjson.Result, s *Stream) bool {
	e := fields(event)
	switch kind := e.text("type"); kind {
	case "system":
		s.session = cmp.Or(s.session, kept(e.text("session_id")))
	case "message":
		if e.text("role") == "assistant" {
			s.said(e.text("text"))
		}
	case "tool_call":
		s.called(e.text("id"), e.text("toolName"), subjectOf(e.get("parameters")))
	case "tool_result":
		readDroidResult(e, s)
	case "completion":
		s.spend("", claudeTokens(e.get("usage")), 0)
		s.settled = true
	case "error":
		if s.answer.Failure.Class == "" { // after the cause comes a bare "Exec failed"
			s.fail(report{message: e.text("message")})
		}
	default:
		return kind == "reasoning"
	}
	return true
}

func readDroidResult(e object, s *Stream) {
	if !e.get("isError").Bool() {
		s.returned(e.text("id"), Succeeded, "")
		return
	}
	reason := strings.TrimPrefix(e.get("error").Get("message").Str+e.text("value"), "Error: ")
	if strings.HasPrefix(reason, "Command failed") { // its output follows
		reason, _, _ = strings.Cut(reason, "\n")
	}
	s.erred(e.text("id"), reason, containsAny(reason, "is not permitted", "insufficient permission"))
}

// endDroid finds the tokens of a session that did not complete, which only its own settings have.
func endDroid(_ int, _ string, s *Stream) {
	if s.settled {
		return
	}
	file := sessionFile(folderOf(droidHomeVariable, ""), ".factory/sessions/*/", s.session, ".settings.json")
	usage := readSettings(file).Get("inclusiveTokenUsage")
	s.answer.Tokens = sum(usage, "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
}
