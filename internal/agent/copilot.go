package agent

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

const copilotUsageFile = "usage.json"

var copilotDriver = driver{
	Host: host.Named("copilot"), Signs: []string{"COPILOT_CLI"},
	TakesHook:  true,
	Widen:      copilotStem,
	LoginFix:   "run copilot login, or correct COPILOT_PROVIDER_API_KEY",
	AccountFix: "raise the budget at github.com/settings/billing, or add credit with the provider of its model",

	always: []string{"--output-format", "json"},
	writer: copilotWriter,
	reader: func(l *launch) { l.add("--available-tools", "view,grep,glob") },
	last: func(l *launch) {
		l.check(os.MkdirAll(l.Private, 0o700))
		l.add("--usage-output-file", filepath.Join(l.Private, copilotUsageFile))
	},
	read: readCopilot,
	end:  endCopilot,
}

// copilotStem is the program, since it matches nearly all commands by that alone.
func copilotStem(words []string) []string {
	if oneOf(words[0], "git", "gh") {
		return words[:min(2, len(words))]
	}
	return words[:1]
}

func copilotWriter(l *launch) {
	l.add("--allow-tool", "write")
	l.rules("--allow-tool", "shell", "shell(", ":*)")
	if l.Binary == "" {
		return
	}
	hooks := l.hooks("preToolUse", "postToolUse", "postToolUseFailure")
	l.write("plugin/hooks.json", rawjson.ObjectOf("version", "1", "hooks", hooks))
	manifest := l.write("plugin/plugin.json", `{"name":"loopguard-run","version":"1.0.0","hooks":"hooks.json"}`)
	l.add("--plugin-dir", filepath.Dir(manifest))
}

func readCopilot(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	data := rawjson.Fields(e.Get("data"))
	switch kind := e.Text("type"); kind {
	case "assistant.message":
		if !e.Has("agentId") && !data.Has("parentToolCallId") { // a sub-agent speaks to its parent
			s.said(data.Text("content"))
		}
	case "tool.execution_start":
		s.called(data.Text("toolCallId"), data.Text("toolName"), subjectOf(data.Get("arguments")))
	case "tool.execution_complete":
		readCopilotResult(data, s)
	case "model.call_failure":
		readCopilotRetry(data, s)
	case "session.error":
		r := s.report // the failed call has the provider's own code, and the time of the reset
		r.status, r.message = int(data.Get("statusCode").Int()), data.Text("message")
		r.detail += " " + data.Text("errorType")
		s.fail(r)
	case "result":
		if e.Get("exitCode").Raw == "0" && s.answer.Text != "" {
			s.goesOn()
		}
	default:
		family, _, dotted := strings.Cut(kind, ".")
		return e.Get("ephemeral").Bool() || kind == "abort" || dotted &&
			oneOf(family, "session", "assistant", "user", "model", "tool", "hook", "subagent", "skill", "system")
	}
	return true
}

func readCopilotResult(data rawjson.Object, s *stream) {
	id, problem := data.Text("toolCallId"), rawjson.Fields(data.Get("error"))
	if data.Get("success").Bool() {
		s.exited(id, data.Get("shellExecution").Get("exitCode").Int())
		return
	}
	s.erred(id, problem.Text("message"), oneOf(problem.Text("code"), "denied", "rejected"))
}

func readCopilotRetry(data rawjson.Object, s *stream) {
	if !oneOf(data.Text("source"), "top_level", "") { // the run outlives a sub-agent's failure
		return
	}
	body := data.Text("errorMessage")
	r := report{status: int(data.Get("statusCode").Int()), message: body, detail: body}
	if problem := rawjson.Fields(rawjson.Unwrap(data.Get("errorMessage"))); problem.Has("message") {
		r.message, r.until = problem.Text("message"), epoch(problem.Get("resets_at"))
	}
	s.print(r.message)
	// It soon gives up on a bad login by itself, and then says more about it.
	s.retrying(r, 1)
}

func endCopilot(_ int, _ string, s *stream) {
	for _, model := range rawjson.Fields(settings.Read(filepath.Join(s.Private, copilotUsageFile)).Get("modelMetrics")) {
		s.answer.Tokens += sum(model.Value, "usage.inputTokens", "usage.outputTokens")
	}
}
