package agent

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
)

// claudeDriver gives a reviewer only the tools that read, and no MCP servers. Claude Code is the one host that can be
// given a budget, and stops itself when that is spent.
var claudeDriver = driver{
	Host: host.Named("claude"), envSigns: []string{"CLAUDECODE"},
	folderFlag: "--add-dir",
	takesHook:  true, reportsCost: true,
	loginFix:   "run claude auth login, or correct ANTHROPIC_API_KEY",
	accountFix: "add credit at console.anthropic.com/settings/billing, or run claude auth login for another account",

	projectSettings: []string{".claude/hooks", ".mcp.json"},

	args:        []string{"-p", "--output-format", "stream-json", "--verbose"},
	setUpWriter: claudeWriter,
	setUpReader: func(l *launch) {
		l.addArgs("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config")
	},
	setUpLast: func(l *launch) {
		if l.budget > 0 {
			l.addArgs("--max-budget-usd", strconv.FormatFloat(l.budget, 'f', -1, 64))
		}
	},
	hookOffFlags: []string{"--bare", "--safe-mode", "--settings"}, // only the last --settings counts
	readEvent:    readClaude,
	readExit:     endClaude,
}

// claudeWriter accepts edits, and gives the hook in settings that also undo a project's disableAllHooks.
func claudeWriter(l *launch) {
	l.addArgs("--permission-mode", "acceptEdits")
	l.allowCommands("--allowedTools", "Bash", "Bash(", ":*)")
	if l.binary != "" {
		hooks := l.hooksJSON("PreToolUse", "PostToolUse", "PostToolUseFailure")
		l.addArgs("--settings", rawjson.ObjectOf("disableAllHooks", "false", "hooks", hooks))
	}
}

// readClaude reads Claude Code's stream, which Qwen Code copies.
func readClaude(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	s.session = cmp.Or(s.session, clipped(e.Text("session_id")))
	switch kind := e.Text("type"); {
	case kind == "assistant":
		readClaudeReply(e, s)
	case kind == "user":
		readClaudeResults(e, s)
	case kind == "result" || kind == "" && e.Has("result"):
		readClaudeEnd(e, s)
	case kind == "rate_limit_event":
		info := e.Get("rate_limit_info")
		if info.Get("status").Str == "rejected" && !info.Get("isUsingOverage").Bool() {
			s.fail(errorReport{status: 429, message: "usage limit reached", until: unixTime(info.Get("resetsAt"))})
		}
	case e.Text("subtype") == "api_retry":
		readClaudeRetry(e, s)
	default:
		return oneOf(kind, "system", "stream_event", "tool_progress", "tool_use_summary", "auth_status")
	}
	return true
}

// readClaudeReply reads a message of the model's, which has the usage so far and may hold both text and tool calls.
func readClaudeReply(e rawjson.Object, s *stream) {
	if e.Has("error") {
		// The host wrote this message, not the model, and the result will repeat it.
		return
	}
	message := e.Get("message")
	s.addUsage(message.Get("id").Str, claudeTokens(message.Get("usage")), 0)
	for block := range rawjson.Items(message.Get("content")) {
		switch block.Get("type").Str {
		case "tool_use":
			s.startCall(block.Get("id").Str, block.Get("name").Str, subjectOf(block.Get("input")))
		case "text":
			if !e.Has("parent_tool_use_id") { // a sub-agent's words are not the answer
				s.addMessage(block.Get("text").Str)
			}
		}
	}
}

// claudeTokens counts the tokens in a usage object. It prefers a total, because a host that gives one has counted the
// cached tokens in the input too.
func claudeTokens(usage gjson.Result) int64 {
	return cmp.Or(usage.Get("total_tokens").Int(),
		sum(usage, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"))
}

// modelTokens adds up the tokens of each model. Unlike the result's usage, this includes sub-agents.
func modelTokens(models gjson.Result) (total int64) {
	for _, model := range rawjson.Fields(models) {
		total += sum(model.Value, "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
	}
	return total
}

// readClaudeResults ends the calls whose results a user message carries.
func readClaudeResults(e rawjson.Object, s *stream) {
	rejected := e.Get("tool_result_meta").Get("0.permission_decision.decision").Str == "reject"
	for block := range rawjson.Items(e.Get("message").Get("content")) {
		if block.Get("type").Str != "tool_result" {
			continue
		}
		id := block.Get("tool_use_id").Str
		if !block.Get("is_error").Bool() {
			s.endCall(id, Succeeded, "")
			continue
		}
		reason := rawjson.JoinText(block.Get("content"))
		if status := exitStatusIn(reason); status != 0 {
			s.endCommand(id, status)
			continue
		}
		refused := rejected || containsAny(reason, "has been denied", "requires approval", "requested permissions",
			"denied by permission rules", "permission was declined")
		s.endCallWithError(id, cmp.Or(host.InsideTag(reason, "tool_use_error"), reason), refused)
	}
}

// exitStatusIn finds the exit status in a failed command's result, or returns 0. Claude Code puts it on the first line,
// and Qwen Code after the output.
func exitStatusIn(result string) int64 {
	const label = "\nExit Code: "
	rest, found := strings.CutPrefix(result, "Exit code ")
	if i := strings.LastIndex(result, label); !found && i >= 0 {
		rest, found = result[i+len(label):], true
	}
	if !found {
		return 0
	}
	digits, _, _ := strings.Cut(rest, "\n")
	status, _ := strconv.ParseInt(digits, 10, 32) // anything else is no status
	return status
}

// readClaudeRetry reads the notice of a failed request. It has no status if the connection failed, and no reset time,
// so the time from an earlier rate_limit_event is kept.
func readClaudeRetry(e rawjson.Object, s *stream) {
	r := errorReport{status: int(e.Get("error_status").Int()), detail: e.Text("error"), until: s.lastError.until}
	r.message = "connection error"
	if r.status != 0 {
		r.message = "API error " + strconv.Itoa(r.status) + ": " + strings.ReplaceAll(r.detail, "_", " ")
	}
	s.print(r.message + "; retrying")
	s.failAndRetry(r, e.Get("attempt").Int())
}

// readClaudeEnd reads the result event, which has the total usage, and the last message or the error.
func readClaudeEnd(e rawjson.Object, s *stream) {
	s.hasTotalUsage = true
	s.answer.Cost, s.answer.Priced = e.Get("total_cost_usd").Float(), e.Has("total_cost_usd")
	s.answer.Tokens = max(s.answer.Tokens, modelTokens(e.Get("modelUsage")), claudeTokens(e.Get("usage")))
	if !s.sawCall {
		// With --output-format json there are no events, and only this list tells of refused calls.
		for denial := range rawjson.Items(e.Get("permission_denials")) {
			s.startCall("", denial.Get("tool_name").Str, subjectOf(denial.Get("tool_input")))
			s.endCall("", Refused, "permission was denied")
		}
	}
	result := e.Text("result")
	if !e.Get("is_error").Bool() {
		s.clearFailure()
		if result != s.answer.Text {
			s.addMessage(result)
		}
		return
	}
	message := cmp.Or(result, e.Get("error").Get("message").Str, e.Get("errors").Get("0").Str, e.Text("subtype"))
	if strings.HasPrefix(message, "Operation cancelled") { // it was stopped, and has not failed
		return
	}
	s.fail(errorReport{
		status: int(e.Get("api_error_status").Int()), message: cmp.Or(message, "it failed"), until: s.lastError.until,
		detail: e.Text("subtype") + " " + e.Text("api_error") + " " + e.Text("terminal_reason"),
	})
}

// endClaude finds the cost of a run that was cut off before its result. Claude Code still writes that to its
// transcript.
func endClaude(_ int, _ string, s *stream) {
	if s.hasTotalUsage {
		return
	}
	for record := range lastRecords(host.ClaudeHome(), "projects/*/", s.session, ".jsonl") {
		if record.Get("type").Str == "cost-state" {
			s.answer.Cost = record.Get("totalCostUSD").Float()
			s.answer.Priced = !record.Get("hasUnknownModelCost").Bool()
			s.answer.Tokens = max(s.answer.Tokens, modelTokens(record.Get("modelUsage")))
		}
	}
}
