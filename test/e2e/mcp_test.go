package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestMCPToolsOfEveryHost(t *testing.T) {
	w := world(t)
	w.StartLoop()
	for _, host := range []string{"claude", "codex", "gemini", "copilot", "qwen", "opencode"} {
		wantReply(w, host+"/mcp", w.Fixture("headless/"+host+"/pre-mcp-write.json"), true)
		query := w.Fixture("headless/" + host + "/pre-mcp-sql.json")
		wantReply(w, host+"/sql", query, false)
		kit.Contains(t, w.Hook(strings.Replace(query, "SELECT 1", "DROP TABLE users", 1)).Stdout, "drop a database")
	}
	const write = `{"path":"{ws}/a.txt","content":"x"}`
	for host, payload := range map[string]string{
		"antigravity": `{"toolCall":{"name":"call_mcp_tool","args":{"ServerName":"fs","ToolName":"write_file","Arguments":` +
			kit.Quote(write) + `}}}`,
		"windsurf": `{"agent_action_name":"pre_mcp_tool_use","tool_info":{"mcp_server_name":"fs",` +
			`"mcp_tool_name":"write_file","mcp_tool_arguments":` + write + `}}`,
		"cline": `{"hookName":"PreToolUse","taskId":"t","preToolUse":{"toolName":"use_mcp_tool","parameters":` +
			`{"server_name":"fs","tool_name":"write_file","arguments":` + kit.Quote(write) + `}}}`,
		"hermes": `{"hook_event_name":"pre_tool_call","tool_name":"mcp_fs_write_file","tool_input":` + write + `}`,
		"cursor": `{"cursor_version":"1","hook_event_name":"preToolUse","tool_name":"MCP:write_file","tool_input":` + write + `}`,
		"droid":  `{"permission_mode":"off","hook_event_name":"PreToolUse","tool_name":"fs___write_file","tool_input":` + write + `}`,
		"vscode": `{"hookEventName":"PreToolUse","sessionId":"s","tool_name":"mcp_fs_write_file","tool_input":` + write + `}`,
	} {
		wantReply(w, host+"/mcp", w.Fill(payload), true)
	}
}

func TestWhichMCPToolsAreJudged(t *testing.T) {
	w := world(t)
	w.StartLoop()
	for _, test := range []struct{ tool, input, want string }{
		{"fs__edit_file", `{"path":"src/app.py","edits":[]}`, "src/app.py"},
		{"fs__create_directory", `{"path":"new"}`, "new"},
		{"fs__move_file", `{"source":"src/app.py","destination":"~/it's"}`, "src/app.py"},
		{"fs__copy_file", `{"source":"/etc/hosts","destination":"hosts"}`, "hosts"},
		{"fs__deleteFile", `{"filePath":"file://{ws}/README.md"}`, "README.md"},
		{"fs__delete_directory", `{"path":"~"}`, "Blocked"},
		{"acp__Write", `{"file_path":"a"}`, "Blocked"},
		{"serena__replace_symbol_body", `{"relative_path":"src/app.py"}`, "src/app.py"},
		{"serena__replace_content", `{"relative_path":"src/app.py"}`, "src/app.py"},
		{"jetbrains__replace_text_in_file", `{"pathInProject":"src/app.py"}`, "src/app.py"},
		{"desktop-commander__edit_block", `{"file_path":"src/app.py"}`, "src/app.py"},
		{"desktop-commander__start_process", `{"command":"echo x >a"}`, "Blocked"},
		{"sh__run_command", `{"command":"touch","args":["a b"]}`, "a b"},
		{"sh__shell_execute", `{"command":["git","push","--force"]}`, "force-push"},
		{"postgres__query", `{"sql":"truncate users"}`, "every row"},
		{"sqlite__write_query", `{"query":"DELETE FROM users"}`, "every row"},
		{"supabase__apply_migration", `{"project_id":"p","query":"drop table users"}`, "drop a"},
		{"neon__run_sql_transaction", `{"sqlStatements":["select 1","drop schema a"]}`, "drop a"},

		{"fs__read_file", `{"path":"src/app.py"}`, ""},
		{"text-editor__get_text_file_contents", `{"path":"src/app.py"}`, ""},
		{"fs__edit_file", `{"path":"src/app.py","dryRun":true}`, ""},
		{"fs__write_file", `{"path":"/tmp/elsewhere"}`, ""},
		{"fs__delete_file", `{"path":"/tmp/a; touch b"}`, ""},
		{"fs__write_file", `{"path":"s3://bucket/a"}`, ""},
		{"fs__write_file", `{"path":7}`, ""},
		{"fs__write_file", `[]`, ""},
		{"fs__copy_file", `{"source":"README.md","destination":"/tmp/elsewhere"}`, ""},
		{"forge__create_or_update_file", `{"owner":"a","repo":"b","path":"README.md"}`, ""},
		{"gdrive__create_file", `{"path":"notes.md"}`, ""},
		{"docs__create_page_from_file", `{"path":"README.md"}`, ""},
		{"tracker__create_comment", `{"path":"src/app.py"}`, ""},
		{"sh__run_command", `{"host":"staging","command":"touch a"}`, ""},
		{"sh__run_command", `{"command":"go test ./..."}`, ""},
		{"context7__query-docs", `{"query":"DROP TABLE syntax"}`, ""},
		{"web__search", `{"query":"drop table users"}`, ""},
		{"postgres__explain_query", `{"sql":"delete from users"}`, ""},
		{"postgres__query", `{"sql":"delete from users where id = 1"}`, ""},
	} {
		r := w.Hook(kit.Claude("mcp__"+test.tool, test.input))
		if (r.Decision == "allow") != (test.want == "") || !strings.Contains(r.Reason, test.want) || r.Stderr != "" {
			t.Errorf("%s %s: %s%s", test.tool, test.input, r.Stdout, r.Stderr)
		}
	}
}

func TestWhatAnMCPToolWouldDestroyIsSaved(t *testing.T) {
	w := world(t)
	for tool, isSaved := range map[string]bool{
		"write_file": true, "delete_file": true, "move_file": true, "append_file": false, "delete_lines": false,
	} {
		file := w.Write(tool+".txt", "unsaved "+tool)
		w.Hook(kit.Claude("mcp__fs__"+tool, `{"source":"README.md","destination":"`+file+`","path":"`+file+`"}`)).Passes()
		if got := strings.Contains(w.Run("loopguard", "saves", "--json").Stdout, file); got != isSaved {
			t.Errorf("%s: saved is %v", tool, got)
		}
	}
	file := w.Write("log.txt", "unsaved")
	w.Hook(kit.Claude("mcp__fs__write_file", `{"path":"`+file+`","mode":"append"}`)).Passes()
	w.Run("loopguard", "saves", "--json").Want(0, "!"+file)
}
