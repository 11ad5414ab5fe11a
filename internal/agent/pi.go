package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
)

var piDriver = driver{
	Host: host.Named("pi"), Signs: []string{"PI_SESSION_ID"},
	TakesHook: true, ReportsCost: true, ShellOrNone: true,
	LoginFix: "start pi and type /login, or correct the API key of its provider",

	always: []string{"-p", "--mode", "json"},
	writer: piWriter,
	reader: func(l *launch) { l.add("--tools", "read,grep,find,ls", "--no-mcp") },
	last: func(l *launch) {
		if l.Origin != "" && host.PiTrusts(l.Origin) {
			l.add("--approve") // a worktree is trusted if the user's workspace is
		}
	},
	read: readPi,
}

func piWriter(l *launch) {
	if !l.Shell {
		l.add("--exclude-tools", "bash,powershell")
	}
	if l.Binary != "" {
		l.add("--extension", l.write("loopguard-run.js", l.plugin()))
	}
}

func readPi(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	switch kind := e.Text("type"); kind {
	case "tool_execution_start":
		s.called(e.Text("toolCallId"), e.Text("toolName"), subjectOf(e.Get("args")))
	case "tool_execution_end":
		readPiResult(e, s)
	case "message_end":
		readPiMessage(rawjson.Fields(e.Get("message")), s)
	case "auto_retry_start":
		s.print(e.Text("errorMessage") + "; retrying")
		s.retrying(report{message: e.Text("errorMessage")}, e.Get("attempt").Int())
	default:
		return startsWithAny(kind, "session", "agent_", "turn_", "message_", "tool_execution_", "queue_", "entry_",
			"compaction_", "auto_retry_", "summarization_", "thinking_")
	}
	return true
}

func readPiResult(e rawjson.Object, s *stream) {
	if !e.Get("isError").Bool() {
		s.returned(e.Text("toolCallId"), Succeeded, "")
		return
	}
	reason := rawjson.JoinText(e.Get("result").Get("content"))
	if _, status, exited := strings.Cut(reason, "Command exited with code "); exited {
		status, _, _ = strings.Cut(status, "\n")
		reason = "exit " + status
	}
	s.erred(e.Text("toolCallId"), reason, strings.HasPrefix(reason, "Tool ") && strings.HasSuffix(reason, " not found"))
}

func readPiMessage(message rawjson.Object, s *stream) {
	if message.Text("role") != "assistant" {
		return
	}
	usage := message.Get("usage")
	s.spend("", usage.Get("totalTokens").Int(), usage.Get("cost.total").Float())
	s.answer.Priced = s.answer.Cost > 0 // it gives 0 for a model whose price it does not know
	s.said(rawjson.JoinText(message.Get("content")))
	if message.Text("stopReason") == "error" {
		s.fail(report{message: message.Text("errorMessage")})
	}
}
