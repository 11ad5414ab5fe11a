package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
)

// piDriver limits pi by the tools that it is given, since pi has no rules for commands.
var piDriver = driver{
	Host: host.Named("pi"), envSigns: []string{"PI_SESSION_ID"},
	takesHook: true, reportsCost: true, shellOrNone: true,
	loginFix: "start pi and type /login, or correct the API key of its provider",

	projectSettings: []string{".pi/settings.json", ".pi/extensions"},
	passOnTrust:     passOnPiTrust,

	args:        []string{"-p", "--mode", "json"},
	setUpWriter: piWriter,
	setUpReader: func(l *launch) { l.addArgs("--tools", "read,grep,find,ls", "--no-mcp") },
	readEvent:   readPi,
}

func piWriter(l *launch) {
	if !l.hasShell {
		l.addArgs("--exclude-tools", "bash,powershell")
	}
	if l.binary != "" {
		l.addArgs("--extension", l.writePrivate("loopguard-run.js", l.plugin()))
	}
}

func readPi(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	switch kind := e.Text("type"); kind {
	case "tool_execution_start":
		s.startCall(e.Text("toolCallId"), e.Text("toolName"), subjectOf(e.Get("args")))
	case "tool_execution_end":
		readPiResult(e, s)
	case "message_end":
		readPiMessage(rawjson.Fields(e.Get("message")), s)
	case "auto_retry_start":
		s.print(e.Text("errorMessage") + "; retrying")
		s.failAndRetry(errorReport{message: e.Text("errorMessage")}, e.Get("attempt").Int())
	default:
		return startsWithAny(kind, "session", "agent_", "turn_", "message_", "tool_execution_", "queue_", "entry_",
			"compaction_", "auto_retry_", "summarization_", "thinking_")
	}
	return true
}

// readPiResult ends a call. Of a failed command's result, which has all its output, only the exit status is kept.
func readPiResult(e rawjson.Object, s *stream) {
	if !e.Get("isError").Bool() {
		s.endCall(e.Text("toolCallId"), Succeeded, "")
		return
	}
	reason := rawjson.JoinText(e.Get("result").Get("content"))
	if _, status, exited := strings.Cut(reason, "Command exited with code "); exited {
		status, _, _ = strings.Cut(status, "\n")
		reason = "exit " + status
	}
	lacksTool := strings.HasPrefix(reason, "Tool ") && strings.HasSuffix(reason, " not found")
	s.endCallWithError(e.Text("toolCallId"), reason, lacksTool)
}

// readPiMessage reads a finished message. A failed request arrives as one too, with an error as its reason for
// stopping.
func readPiMessage(message rawjson.Object, s *stream) {
	if message.Text("role") != "assistant" {
		return
	}
	usage := message.Get("usage")
	s.addUsage("", usage.Get("totalTokens").Int(), usage.Get("cost.total").Float())
	s.answer.Priced = s.answer.Cost > 0 // the cost is 0 for a model of unknown price
	s.addMessage(rawjson.JoinText(message.Get("content")))
	if message.Text("stopReason") == "error" {
		s.fail(errorReport{message: message.Text("errorMessage")})
	}
}
