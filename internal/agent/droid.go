package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

var droidDriver = driver{
	Host:      host.Named("droid"),
	TakesHook: true, ShellOrNone: true,
	LoginFix:   "start droid and type /login, or correct FACTORY_API_KEY",
	AccountFix: "add credit at app.factory.ai, or with the provider of its model",

	// At a lower level it ends the session at the first call above it, even of a tool that it was not given.
	always:   []string{"exec", "-o", "stream-json", "--auto", "high"},
	writer:   droidWriter,
	reader:   func(l *launch) { l.add("--only-tools", "Read,Grep,Glob,LS") },
	offFlags: []string{"--settings"},
	read:     readDroid,
	end:      endDroid,
}

func droidWriter(l *launch) {
	removed := "Task" // a sub-agent runs in its daemon, which is not known to have our hook, or to lose the shell
	if !l.Shell {
		removed += ",Execute"
	}
	l.add("--remove-tools", removed)
	if l.Binary != "" {
		l.add("--settings", l.write("settings.json", rawjson.ObjectOf("hooks", l.hooks("PreToolUse", "PostToolUse"))))
	}
}

func readDroid(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	switch kind := e.Text("type"); kind {
	case "system":
		s.session = cmp.Or(s.session, kept(e.Text("session_id")))
	case "message":
		if e.Text("role") == "assistant" {
			s.said(e.Text("text"))
		}
	case "tool_call":
		s.called(e.Text("id"), e.Text("toolName"), subjectOf(e.Get("parameters")))
	case "tool_result":
		readDroidResult(e, s)
	case "completion":
		s.spend("", claudeTokens(e.Get("usage")), 0)
		s.settled = true
	case "error":
		if s.answer.Failure.Class == "" { // after the cause comes a bare "Exec failed"
			s.fail(report{message: e.Text("message")})
		}
	default:
		return kind == "reasoning"
	}
	return true
}

func readDroidResult(e rawjson.Object, s *stream) {
	if !e.Get("isError").Bool() {
		s.returned(e.Text("id"), Succeeded, "")
		return
	}
	reason := strings.TrimPrefix(e.Get("error").Get("message").Str+e.Text("value"), "Error: ")
	if strings.HasPrefix(reason, "Command failed") { // its output follows
		reason, _, _ = strings.Cut(reason, "\n")
	}
	s.erred(e.Text("id"), reason, containsAny(reason, "is not permitted", "insufficient permission"))
}

// endDroid finds the tokens of a session that did not complete, which only its own settings have.
func endDroid(_ int, _ string, s *stream) {
	if s.settled {
		return
	}
	file := sessionFile(host.DroidHome(), ".factory/sessions/*/", s.session, ".settings.json")
	usage := settings.Read(file).Get("inclusiveTokenUsage")
	s.answer.Tokens = sum(usage, "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
}
