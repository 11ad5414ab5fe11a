package agent

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
)

var claudeDriver = driver{
	Host: host.Named("claude"), Signs: []string{"CLAUDECODE"},
	TakesHook: true, ReportsCost: true,
	LoginFix:   "run claude auth login, or correct ANTHROPIC_API_KEY",
	AccountFix: "add credit at console.anthropic.com/settings/billing, or run claude auth login for another account",

	always: []string{"-p", "--output-format", "stream-json", "--verbose"},
	writer: claudeWriter,
	reader: func(l *launch) {
		l.add("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config")
	},
	last: func(l *launch) {
		if l.Budget > 0 {
			l.add("--max-budget-usd", strconv.FormatFloat(l.Budget, 'f', -1, 64))
		}
	},
	offFlags: []string{"--bare", "--safe-mode", "--settings"}, // only the last --settings counts
	read:     readClaude,
	end:      endClaude,
}

func claudeWriter(l *launch) {
	l.add("--permission-mode", "acceptEdits")
	l.rules("--allowedTools", "Bash", "Bash(", ":*)")
	if l.Binary != "" {
		hooks := l.hooks("PreToolUse", "PostToolUse", "PostToolUseFailure")
		l.add("--settings", rawjson.ObjectOf("disableAllHooks", "false", "hooks", hooks))
	}
}

// readClaude reads Claude Code's stream, which Qwen Code copies.
func readClaude(event gjson.Result, s *stream) bool {
	e := rawjson.Fields(event)
	s.session = cmp.Or(s.session, kept(e.Text("session_id")))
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
			s.fail(report{status: 429, message: "usage limit reached", until: epoch(info.Get("resetsAt"))})
		}
	case e.Text("subtype") == "api_retry":
		readClaudeRetry(e, s)
	default:
		return oneOf(kind, "system", "stream_event", "tool_progress", "tool_use_summary", "auth_status")
	}
	return true
}

func readClaudeReply(e rawjson.Object, s *stream) {
	if e.Has("error") { // the host wrote it, not the model, and the result will repeat it
		return
	}
	message := e.Get("message")
	s.spend(message.Get("id").Str, claudeTokens(message.Get("usage")), 0)
	for block := range rawjson.Items(message.Get("content")) {
		switch block.Get("type").Str {
		case "tool_use":
			s.called(block.Get("id").Str, block.Get("name").Str, subjectOf(block.Get("input")))
		case "text":
			if !e.Has("parent_tool_use_id") { // a sub-agent speaks to its parent
				s.said(block.Get("text").Str)
			}
		}
	}
}

// claudeTokens prefers a total, since where there is one the input already holds what was cached.
func claudeTokens(usage gjson.Result) int64 {
	return cmp.Or(usage.Get("total_tokens").Int(),
		sum(usage, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"))
}

// modelTokens, unlike the result's usage, includes sub-agents.
func modelTokens(models gjson.Result) (total int64) {
	for _, model := range rawjson.Fields(models) {
		total += sum(model.Value, "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
	}
	return total
}

func readClaudeResults(e rawjson.Object, s *stream) {
	rejected := e.Get("tool_result_meta").Get("0.permission_decision.decision").Str == "reject"
	for block := range rawjson.Items(e.Get("message").Get("content")) {
		if block.Get("type").Str != "tool_result" {
			continue
		}
		id := block.Get("tool_use_id").Str
		if !block.Get("is_error").Bool() {
			s.returned(id, Succeeded, "")
			continue
		}
		reason := rawjson.JoinText(block.Get("content"))
		if status := exitStatusIn(reason); status != 0 {
			s.exited(id, status)
			continue
		}
		refused := rejected || containsAny(reason, "has been denied", "requires approval", "requested permissions",
			"denied by permission rules", "permission was declined")
		s.erred(id, cmp.Or(host.InsideTag(reason, "tool_use_error"), reason), refused)
	}
}

// exitStatusIn finds the status of a failed command, on the first line or on one after its output.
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

func readClaudeRetry(e rawjson.Object, s *stream) {
	r := report{status: int(e.Get("error_status").Int()), detail: e.Text("error"), until: s.report.until}
	r.message = "connection error"
	if r.status != 0 {
		r.message = "API error " + strconv.Itoa(r.status) + ": " + strings.ReplaceAll(r.detail, "_", " ")
	}
	s.print(r.message + "; retrying")
	s.retrying(r, e.Get("attempt").Int())
}

func readClaudeEnd(e rawjson.Object, s *stream) {
	s.settled = true
	s.answer.Cost, s.answer.Priced = e.Get("total_cost_usd").Float(), e.Has("total_cost_usd")
	s.answer.Tokens = max(s.answer.Tokens, modelTokens(e.Get("modelUsage")), claudeTokens(e.Get("usage")))
	if !s.anyCall { // without a stream, this is the only word of them
		for denial := range rawjson.Items(e.Get("permission_denials")) {
			s.called("", denial.Get("tool_name").Str, subjectOf(denial.Get("tool_input")))
			s.returned("", Refused, "permission was denied")
		}
	}
	result := e.Text("result")
	if !e.Get("is_error").Bool() {
		s.goesOn()
		if result != s.answer.Text {
			s.said(result)
		}
		return
	}
	message := cmp.Or(result, e.Get("error").Get("message").Str, e.Get("errors").Get("0").Str, e.Text("subtype"))
	if strings.HasPrefix(message, "Operation cancelled") { // it was ended from outside
		return
	}
	s.fail(report{
		status: int(e.Get("api_error_status").Int()), message: cmp.Or(message, "it failed"), until: s.report.until,
		detail: e.Text("subtype") + " " + e.Text("api_error") + " " + e.Text("terminal_reason"),
	})
}

// endClaude finds the cost of a run that was cut off, which it still writes to its transcript.
func endClaude(_ int, _ string, s *stream) {
	if s.settled {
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
