package agent

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/sys/text"
)

// codexDriver relies on Codex's sandbox, since Codex has no list of allowed commands. The last argument, -, has it read
// the prompt from stdin.
var codexDriver = driver{
	Host: host.Named("codex"), envSigns: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
	takesHook:  true,
	ownLimits:  "in Codex's sandbox, which cannot be narrowed to commands",
	catch:      "in Codex's sandbox; to fetch a dependency it needs network_access and writable_roots in its config",
	loginFix:   "run codex login, or correct the API key of its model provider",
	accountFix: "add credit at platform.openai.com/settings/organization/billing, or run codex login",

	projectSettings: []string{".codex/config.toml", ".codex/rules", ".codex/hooks"},
	passOnTrust:     passOnCodexTrust,

	args:        []string{"exec", "--json", "--skip-git-repo-check"},
	setUpWriter: codexWriter,
	setUpReader: codexReader,
	setUpLast:   func(l *launch) { l.addArgs("-") },
	readEvent:   readCodex,
	readStderr:  readCodexStderr,
	readExit:    endCodex,
}

// codexWriter lets Codex write inside its sandbox, and gives it the hook, already trusted, in -c settings.
func codexWriter(l *launch) {
	// A login shell would reset PATH, and compilers fail without their caches.
	l.addArgs("-s", "workspace-write", "-c", "allow_login_shell=false")
	if caches, err := os.UserCacheDir(); err == nil && os.MkdirAll(caches, 0o700) == nil {
		l.addArgs("--add-dir", caches)
	}
	var trusted []string
	if l.binary != "" {
		trusted = addCodexHook(l)
	}
	trustCodexHooks(l, trusted)
}

// addCodexHook gives Codex the hook, and returns the entries for hooks.state without which Codex would skip it.
func addCodexHook(l *launch) (trusted []string) {
	line := l.hookLine()
	events := []struct{ name, key string }{{"PreToolUse", "pre_tool_use"}, {"PostToolUse", "post_tool_use"}}
	for _, event := range events {
		const hook = `hooks.%s=[{hooks=[{type="command",command=%s,timeout=300}]}]`
		l.addArgs("-c", fmt.Sprintf(hook, event.name, text.Quote(line)))
		key := "/<session-flags>/config.toml:" + event.key + ":0:0"
		trusted = append(trusted, codexHookTrust(key, host.CodexHash(event.key, "", line, 300)))
	}
	return trusted
}

// codexReader makes the sandbox read-only, and closes the ways out of it: allow rules, approvals, and the apps, plugins
// and MCP servers that run outside it.
func codexReader(l *launch) {
	l.addArgs("-s", "read-only", "--ignore-rules", "-c", `approval_policy="never"`, "-c", "allow_login_shell=false")
	l.addArgs("-c", "features.apps=false", "-c", "features.plugins=false")
	trustCodexHooks(l, nil)
	// A server's entry must be whole, since Codex may not have loaded the file that has the rest.
	entries := map[string]string{}
	for _, c := range slices.Backward(host.CodexConfigs(l.Dir)) {
		for name, server := range c.Servers {
			transport := `command="false"`
			if server.URL != "" || strings.Contains(entries[name], "{url=") {
				transport = `url="http://localhost"`
			}
			entries[name] = text.Quote(name) + "={" + transport + ",enabled=false}"
		}
	}
	if len(entries) > 0 {
		l.addArgs("-c", "mcp_servers={"+strings.Join(slices.Sorted(maps.Values(entries)), ",")+"}")
	}
}

// readCodex reads an event of Codex's stream. An error event may be followed by a retry, so a completed turn clears it.
func readCodex(event gjson.Result, s *stream) bool {
	switch kind := event.Get("type").Str; kind {
	case "thread.started":
		s.session = clipped(event.Get("thread_id").Str)
	case "item.started", "item.completed":
		return readCodexItem(rawjson.Fields(event.Get("item")), kind == "item.completed", s)
	case "turn.completed":
		s.clearFailure()
		s.hasTotalUsage = true
		s.addUsage("", sum(event.Get("usage"), "input_tokens", "output_tokens"), 0)
	case "turn.failed":
		s.fail(errorReport{message: event.Get("error.message").Str})
	case "error":
		message := event.Get("message").Str
		s.print(message)
		s.fail(errorReport{message: message})
	default:
		return oneOf(kind, "turn.started", "item.updated")
	}
	return true
}

// readCodexItem reads an item of a turn when it starts and when it ends, and reports whether its type is known.
func readCodexItem(item rawjson.Object, ended bool, s *stream) bool {
	id, kind := item.Text("id"), item.Text("type")
	switch kind {
	case "agent_message":
		if ended {
			s.addMessage(item.Text("text"))
		}
		return true
	case "error": // a warning
		s.print(item.Text("message"))
		return true
	case "command_execution":
		s.startCall(id, "Bash", scriptIn(item.Text("command")))
	case "file_change":
		var paths []string
		for change := range rawjson.Items(item.Get("changes")) {
			paths = append(paths, change.Get("path").Str)
		}
		s.startCall(id, "apply_patch", strings.Join(paths, " "))
	case "mcp_tool_call":
		s.startCall(id, "mcp__"+item.Text("server")+"__"+item.Text("tool"), subjectOf(item.Get("arguments")))
	case "web_search", "collab_tool_call":
		s.startCall(id, cmp.Or(item.Text("tool"), kind), item.Text("query", "prompt"))
	default:
		return oneOf(kind, "reasoning", "todo_list")
	}
	if ended {
		endCodexCall(item, s)
	}
	return true
}

// endCodexCall ends a call by its status. A command that failed with no exit code never started: it needed an approval.
func endCodexCall(item rawjson.Object, s *stream) {
	id, status := item.Text("id"), item.Text("status")
	neverStarted := status == "failed" && item.Has("command") && !item.Has("exit_code")
	switch {
	case status == "declined" || neverStarted:
		s.endCall(id, Refused, "it needs an approval, which Codex cannot ask for in a loop")
	case item.Has("exit_code"):
		s.endCommand(id, item.Get("exit_code").Int())
	case status == "failed":
		s.endCallWithError(id, cmp.Or(item.Get("error").Get("message").Str, "it failed"), false)
	default:
		s.endCall(id, Succeeded, "")
	}
}

// readCodexStderr finds the calls that never started, for which the stream has no event.
func readCodexStderr(line string, s *stream) {
	_, reason, found := strings.Cut(line, "tools::router: error=")
	if !found {
		return
	}
	_, blocked := denialIn(reason)
	command, why, rejected := strings.Cut(codexRejection(reason), "` rejected: ")
	switch {
	case blocked:
		tool, subject := s.trace.Next(host.TraceIn(s.privateDir))
		s.startCall("", cmp.Or(tool, "Bash"), subject)
		s.endCallWithError("", reason, true)
	case rejected:
		s.startCall("", "Bash", scriptIn(strings.TrimPrefix(command, "`")))
		s.endCallWithError("", why, true)
	case startsWithAny(reason, "apply_patch", "patch rejected"):
		s.startCall("", "apply_patch", "")
		s.endCallWithError("", reason, strings.HasPrefix(reason, "patch rejected"))
	}
}

// codexRejection undoes the two rounds of quoting in: message: "Rejected(\"TEXT\")".
func codexRejection(reason string) string {
	for range 2 {
		quoted, _ := strconv.QuotedPrefix(reason[max(0, strings.IndexByte(reason, '"')):])
		reason, _ = strconv.Unquote(quoted) // what is not quoted so leaves nothing
	}
	return reason
}

// endCodex finds the tokens of a turn that did not complete, which only the session's log has.
func endCodex(_ int, _ string, s *stream) {
	if s.hasTotalUsage {
		return
	}
	for record := range lastRecords(host.CodexHome(), "sessions/*/*/*/rollout-*-", s.session, ".jsonl") {
		s.answer.Tokens = max(s.answer.Tokens, record.Get("payload.info.total_token_usage.total_tokens").Int())
	}
}

// scriptIn returns the script of a line such as bash -lc 'SCRIPT', without its quotes. Any other line comes back as it
// is.
func scriptIn(line string) string {
	program, rest, _ := strings.Cut(line, " ")
	flag, word, _ := strings.Cut(rest, " ")
	if !strings.HasSuffix(program, "sh") || !oneOf(flag, "-c", "-lc") {
		return line
	}
	var script strings.Builder
	var open byte // the quote that has not been closed
	for i := 0; i < len(word); i++ {
		switch b := word[i]; {
		case open == 0 && (b == '\'' || b == '"'):
			open = b
		case b == open:
			open = 0
		case b == '\\' && open != '\'' && i+1 < len(word):
			i++
			script.WriteByte(word[i])
		default:
			script.WriteByte(b)
		}
	}
	return script.String()
}
