package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

// droidDriver limits Droid by the tools that it is given, since its levels of autonomy cannot name commands.
var droidDriver = driver{
	Host:      host.Named("droid"),
	takesHook: true, shellOrNone: true,
	loginFix:   "start droid and type /login, or correct FACTORY_API_KEY",
	accountFix: "add credit at app.factory.ai, or with the provider of its model",

	projectSettings: []string{".factory/settings.local.json", ".factory/hooks"},

	// At a lower --auto level, Droid ends the session at the first call above it, even of a tool that it lacks.
	args:         []string{"exec", "-o", "stream-json", "--auto", "high"},
	setUpWriter:  droidWriter,
	setUpReader:  func(l *launch) { l.addArgs("--only-tools", "Read,Grep,Glob,LS") },
	hookOffFlags: []string{"--settings"},
	readEvent:    readDroid,
	readExit:     endDroid,
}

func droidWriter(l *launch) {
	// A sub-agent runs in Droid's daemon, which is not known to get the run's hook or its limit on the shell.
	removed := "Task"
	if !l.hasShell {
		removed += ",Execute"
	}
	l.addArgs("--remove-tools", removed)
	if l.binary != "" {
		hooks := rawjson.ObjectOf("hooks", l.hooksJSON("PreToolUse", "PostToolUse"))
		l.addArgs("--settings", l.writePrivate("settings.json", hooks))
	}
}

// readDroid reads an event of Droid's stream, which gives usage only at the end.
func readDroid(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	switch kind := e.Text("type"); kind {
	case "system":
		s.session = cmp.Or(s.session, clipped(e.Text("session_id")))
	case "message":
		if e.Text("role") == "assistant" {
			s.addMessage(e.Text("text"))
		}
	case "tool_call":
		s.startCall(e.Text("id"), e.Text("toolName"), subjectOf(e.Get("parameters")))
	case "tool_result":
		readDroidResult(e, s)
	case "completion":
		s.addUsage("", claudeTokens(e.Get("usage")), 0)
		s.hasTotalUsage = true
	case "error":
		if s.answer.Failure.Class == "" { // after the cause comes a bare "Exec failed"
			s.fail(errorReport{message: e.Text("message")})
		}
	default:
		return kind == "reasoning"
	}
	return true
}

func readDroidResult(e rawjson.Object, s *stream) {
	if !e.Get("isError").Bool() {
		s.endCall(e.Text("id"), Succeeded, "")
		return
	}
	reason := strings.TrimPrefix(e.Get("error").Get("message").Str+e.Text("value"), "Error: ")
	if strings.HasPrefix(reason, "Command failed") { // its output follows
		reason, _, _ = strings.Cut(reason, "\n")
	}
	s.endCallWithError(e.Text("id"), reason, containsAny(reason, "is not permitted", "insufficient permission"))
}

// endDroid finds the tokens of a session that did not complete, which only the session's settings file has.
func endDroid(_ int, _ string, s *stream) {
	if s.hasTotalUsage {
		return
	}
	file := sessionFile(host.DroidHome(), ".factory/sessions/*/", s.session, ".settings.json")
	usage := settings.Read(file).Get("inclusiveTokenUsage")
	s.answer.Tokens = sum(usage, "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")
}
