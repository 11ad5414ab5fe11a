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

var codexDriver = driver{
	Host: host.Named("codex"), Signs: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
	TakesHook:  true,
	Unnarrowed: "in Codex's sandbox, which cannot be narrowed to commands",
	LoginFix:   "run codex login, or correct the API key of its model provider",
	AccountFix: "add credit at platform.openai.com/settings/organization/billing, or run codex login",

	always:     []string{"exec", "--json", "--skip-git-repo-check"},
	writer:     codexWriter,
	reader:     codexReader,
	last:       func(l *launch) { l.add("-") },
	read:       readCodex,
	readStderr: readCodexStderr,
	end:        endCodex,
}

func codexWriter(l *launch) {
	// A login shell would reset PATH, and compilers fail without their caches.
	l.add("-s", "workspace-write", "-c", "allow_login_shell=false")
	if caches, err := os.UserCacheDir(); err == nil && os.MkdirAll(caches, 0o700) == nil {
		l.add("--add-dir", caches)
	}
	if l.Binary == "" {
		return
	}
	// It skips a hook whose hash it has not been given.
	line := l.HookLine()
	var trusted []string
	for _, event := range [][2]string{{"PreToolUse", "pre_tool_use"}, {"PostToolUse", "post_tool_use"}} {
		const hook = `hooks.%s=[{hooks=[{type="command",command=%s,timeout=300}]}]`
		const trust = `"/<session-flags>/config.toml:%s:0:0"={trusted_hash=%q}`
		l.add("-c", fmt.Sprintf(hook, event[0], text.Quote(line)))
		trusted = append(trusted, fmt.Sprintf(trust, event[1], host.CodexHash(event[1], "", line, 300)))
	}
	l.add("-c", "hooks.state={"+strings.Join(trusted, ",")+"}")
}

// codexReader closes the ways out of the sandbox: allow rules, approvals, and tools that run outside it.
func codexReader(l *launch) {
	l.add("-s", "read-only", "--ignore-rules", "-c", `approval_policy="never"`, "-c", "allow_login_shell=false")
	l.add("-c", "features.apps=false", "-c", "features.plugins=false")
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
		l.add("-c", "mcp_servers={"+strings.Join(slices.Sorted(maps.Values(entries)), ",")+"}")
	}
}

func readCodex(event gjson.Result, s *stream) bool {
	switch kind := event.Get("type").Str; kind {
	case "thread.started":
		s.session = kept(event.Get("thread_id").Str)
	case "item.started", "item.completed":
		return readCodexItem(rawjson.Fields(event.Get("item")), kind == "item.completed", s)
	case "turn.completed":
		s.goesOn()
		s.settled = true
		s.spend("", sum(event.Get("usage"), "input_tokens", "output_tokens"), 0)
	case "turn.failed":
		s.fail(report{message: event.Get("error.message").Str})
	case "error":
		message := event.Get("message").Str
		s.print(message)
		s.fail(report{message: message})
	default:
		return oneOf(kind, "turn.started", "item.updated")
	}
	return true
}

func readCodexItem(item rawjson.Object, ended bool, s *stream) bool {
	id, kind := item.Text("id"), item.Text("type")
	switch kind {
	case "agent_message":
		if ended {
			s.said(item.Text("text"))
		}
		return true
	case "error": // a warning
		s.print(item.Text("message"))
		return true
	case "command_execution":
		s.called(id, "Bash", withoutShell(item.Text("command")))
	case "file_change":
		var paths []string
		for change := range rawjson.Items(item.Get("changes")) {
			paths = append(paths, change.Get("path").Str)
		}
		s.called(id, "apply_patch", strings.Join(paths, " "))
	case "mcp_tool_call":
		s.called(id, "mcp__"+item.Text("server")+"__"+item.Text("tool"), subjectOf(item.Get("arguments")))
	case "web_search", "collab_tool_call":
		s.called(id, cmp.Or(item.Text("tool"), kind), item.Text("query", "prompt"))
	default:
		return oneOf(kind, "reasoning", "todo_list")
	}
	if ended {
		endCodexCall(item, s)
	}
	return true
}

func endCodexCall(item rawjson.Object, s *stream) {
	id, status := item.Text("id"), item.Text("status")
	switch {
	case status == "declined" || status == "failed" && item.Has("command") && !item.Has("exit_code"):
		s.returned(id, Refused, "it needs an approval, which Codex cannot ask for in a loop")
	case item.Has("exit_code"):
		s.exited(id, item.Get("exit_code").Int())
	case status == "failed":
		s.erred(id, cmp.Or(item.Get("error").Get("message").Str, "it failed"), false)
	default:
		s.returned(id, Succeeded, "")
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
		tool, subject := s.trace.Next(host.TraceIn(s.Private))
		s.called("", cmp.Or(tool, "Bash"), subject)
		s.erred("", reason, true)
	case rejected:
		s.called("", "Bash", withoutShell(strings.TrimPrefix(command, "`")))
		s.erred("", why, true)
	case startsWithAny(reason, "apply_patch", "patch rejected"):
		s.called("", "apply_patch", "")
		s.erred("", reason, strings.HasPrefix(reason, "patch rejected"))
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
	if s.settled {
		return
	}
	for record := range lastRecords(host.CodexHome(), "sessions/*/*/*/rollout-*-", s.session, ".jsonl") {
		s.answer.Tokens = max(s.answer.Tokens, record.Get("payload.info.total_token_usage.total_tokens").Int())
	}
}

// withoutShell takes the script out of a line such as bash -lc 'SCRIPT', where it is one quoted word.
func withoutShell(line string) string {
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
