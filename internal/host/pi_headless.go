package host

import (
	"strings"

	"github.com/tidwall/gjson"
)

var piHeadless = Headless{
	Program: "pi", Preference: 8, Signs: []string{"PI_SESSION_ID"},
	TakesHook: true, ReportsCost: true, ShellOrNone: true,
	LoginFix: "start pi and type /login, or correct the API key of its provider",

	always: []string{"-p", "--mode", "json"},
	writer: piWriter,
	reader: func(l *Launch) { l.add("--tools", "read,grep,find,ls", "--no-mcp") },
	last: func(l *Launch) {
		if l.Origin != "" && piTrusts(l.Origin) {
			l.add("--approve") // a worktree is trusted if the user's workspace is
		}
	},
	read: readPi,
}

func piWriter(l *Launch) {
	if !l.Shell {
		l.add("--exclude-tools", "bash,powershell")
	}
	if l.Binary != "" {
		l.add("--extension", l.write("loopguard-run.js", l.plugin()))
	}
}

func readPi(event gjson.Result, s *Stream) bool {
	e := fields(event)
	switch kind := e.text("type"); kind {
	case "tool_execution_start":
		s.called(e.text("toolCallId"), e.text("toolName"), subjectOf(e.get("args")))
	case "tool_execution_end":
		readPiResult(e, s)
	case "message_end":
		readPiMessage(fields(e.get("message")), s)
	case "auto_retry_start":
		s.print(e.text("errorMessage") + "; retrying")
		s.retrying(report{message: e.text("errorMessage")}, e.get("attempt").Int())
	default:
		return startsWithAny(kind, "session", "agent_", "turn_", "message_", "tool_execution_", "queue_", "entry_",
			"compaction_", "auto_retry_", "summarization_", "thinking_")
	}
	return true
}

func readPiResult(e object, s *Stream) {
	if !e.get("isError").Bool() {
		s.returned(e.text("toolCallId"), Succeeded, "")
		return
	}
	reason := joinText(e.get("result").Get("content"))
	if _, status, exited := strings.Cut(reason, "Command exited with code "); exited {
		status, _, _ = strings.Cut(status, "\n")
		reason = "exit " + status
	}
	s.erred(e.text("toolCallId"), reason, strings.HasPrefix(reason, "Tool ") && strings.HasSuffix(reason, " not found"))
}

func readPiMessage(message object, s *Stream) {
	if message.text("role") != "assistant" {
		return
	}
	usage := message.get("usage")
	s.spend("", usage.Get("totalTokens").Int(), usage.Get("cost.total").Float())
	s.answer.Priced = s.answer.Cost > 0 // it gives 0 for a model whose price it does not know
	s.said(joinText(message.get("content")))
	if message.text("stopReason") == "error" {
		s.fail(report{message: message.text("errorMessage")})
	}
}
