package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

const copilotUsageFile = "usage.json"

var copilotHeadless = Headless{
	Program: "copilot", Preference: 4, Signs: []string{"COPILOT_CLI"},
	TakesHook:  true,
	Widen:      copilotStem,
	LoginFix:   "run copilot login, or correct COPILOT_PROVIDER_API_KEY",
	AccountFix: "raise the budget at github.com/settings/billing, or add credit with the provider of its model",

	always: []string{"--output-format", "json"},
	writer: copilotWriter,
	reader: func(l *Launch) { l.add("--available-tools", "view,grep,glob") },
	last: func(l *Launch) {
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

func copilotWriter(l *Launch) {
	l.add("--allow-tool", "write")
	l.rules("--allow-tool", "shell", "shell(", ":*)")
	if l.Binary == "" {
		return
	}
	hooks := l.hooks("preToolUse", "postToolUse", "postToolUseFailure")
	l.write("plugin/hooks.json", jsonObject("version", "1", "hooks", hooks))
	manifest := l.write("plugin/plugin.json", `{"name":"loopguard-run","version":"1.0.0","hooks":"hooks.json"}`)
	l.add("--plugin-dir", filepath.Dir(manifest))
}

func readCopilot(event gjson.Result, s *Stream) bool {
	e := fields(event)
	data := fields(e.get("data"))
	switch kind := e.text("type"); kind {
	case "assistant.message":
		if !e.has("agentId") && !data.has("parentToolCallId") { // a sub-agent speaks to its parent
			s.said(data.text("content"))
		}
	case "tool.execution_start":
		s.called(data.text("toolCallId"), data.text("toolName"), subjectOf(data.get("arguments")))
	case "tool.execution_complete":
		readCopilotResult(data, s)
	case "model.call_failure":
		readCopilotRetry(data, s)
	case "session.error":
		r := s.report // the failed call has the provider's own code, and the time of the reset
		r.status, r.message = int(data.get("statusCode").Int()), data.text("message")
		r.detail += " " + data.text("errorType")
		s.fail(r)
	case "result":
		if e.get("exitCode").Raw == "0" && s.answer.Text != "" {
			s.goesOn()
		}
	default:
		family, _, dotted := strings.Cut(kind, ".")
		return e.get("ephemeral").Bool() || kind == "abort" || dotted &&
			oneOf(family, "session", "assistant", "user", "model", "tool", "hook", "subagent", "skill", "system")
	}
	return true
}

func readCopilotResult(data object, s *Stream) {
	id, problem := data.text("toolCallId"), fields(data.get("error"))
	if data.get("success").Bool() {
		s.exited(id, data.get("shellExecution").Get("exitCode").Int())
		return
	}
	s.erred(id, problem.text("message"), oneOf(problem.text("code"), "denied", "rejected"))
}

func readCopilotRetry(data object, s *Stream) {
	if !oneOf(data.text("source"), "top_level", "") { // the run outlives a sub-agent's failure
		return
	}
	body := data.text("errorMessage")
	r := report{status: int(data.get("statusCode").Int()), message: body, detail: body}
	if problem := fields(unwrap(data.get("errorMessage"))); problem.has("message") {
		r.message, r.until = problem.text("message"), epoch(problem.get("resets_at"))
	}
	s.print(r.message)
	// It soon gives up on a bad login by itself, and then says more about it.
	s.retrying(r, 1)
}

func endCopilot(_ int, _ string, s *Stream) {
	for _, model := range fields(readSettings(filepath.Join(s.Private, copilotUsageFile)).Get("modelMetrics")) {
		s.answer.Tokens += sum(model.value, "usage.inputTokens", "usage.outputTokens")
	}
}
