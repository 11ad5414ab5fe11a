package host

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/sys/text"
)

const codexWayOut = "run it with escalated permissions (sandbox_permissions: require_escalated)"

var codex = Host{
	Name:  "codex",
	Title: "Codex",
	Tools: &Tools{
		Edit:     []string{"apply_patch"},
		Shell:    []string{"Bash", "shell", "exec_command"},
		Dialect:  call.Native,
		Wait:     []string{"wait_agent", "write_stdin", "request_user_input"},
		MCP:      "mcp__.*",
		Optional: []string{"shell", "exec_command"},
		Aliases:  [][2]string{{"apply_patch", "Write"}, {"apply_patch", "Edit"}},
	},
	OwnDirs: []string{"~/.codex/{memories,plans}"},
	Setup: Setup{
		Programs: []string{"codex"}, Signs: []string{".codex", "~/.codex"},
		Project: ".codex/hooks.json", User: "~/.codex/hooks.json", HomeVariable: "CODEX_HOME", HomeDir: "~/.codex",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Root: "hooks", Entry: typedEntry, HasMatchers: true,
		Events: []Event{
			// A matcher would cost the entry its trust, and save little: Codex reads with the shell.
			{Name: "PreToolUse", Kind: call.BeforeTool, Unmatched: true},
			{Name: "UserPromptSubmit", Kind: call.Prompt},
			{Name: "PostToolUse", Kind: call.AfterTool},
		},
		Step: `start codex in the project, trust the folder, ` +
			`and answer "Hooks need review" with "Trust all and continue"; until then it runs no hook`,
		Distrust: codexDistrust,
	},
	Headless: &codexHeadless,
	Sandboxes: []Sandbox{
		{Variable: "CODEX_SANDBOX_NETWORK_DISABLED", Offline: true, WayOut: codexWayOut},
		{Variable: "CODEX_SANDBOX", WayOut: codexWayOut},
	},
	detect: func(p object) bool { return p.has("turn_id") },
	decode: decodeCodex,
	encode: encodeClaude,
	record: codexRecord,
}

func decodeCodex(h *Host, p object) call.Call {
	c := decodeClaudeShape(h, p)
	if c.Message != nil {
		c.Message.Invokes = mentionsSkill(c.Message.Text)
	}
	if p.has("agent_id") { // a sub-agent's own transcript shows its task as a user's message
		c.Transcript = ""
	}
	if p.get("tool_target_is_remote").Bool() {
		c.Actions = nil
	}
	return c
}

// mentionsSkill finds $NAME as a word, which Codex acts on anywhere in a message.
func mentionsSkill(text string) bool {
	isMention := func(word string) bool {
		word, _, _ = strings.Cut(strings.TrimPrefix(word, "["), "](") // the UI may make it a link
		name, mentioned := strings.CutPrefix(strings.TrimRight(word, ".,:;!"), "$")
		return mentioned && isSkill(name)
	}
	return startsWithCommand(text) ||
		strings.Contains(text, call.Skill) && slices.ContainsFunc(strings.Fields(text), isMention)
}

func codexRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "event_msg" {
		return call.Message{}, false
	}
	var text string
	if payload := line.Get("payload"); payload.Get("type").Str == "user_message" {
		text = payload.Get("message").Str
	} else if payload.Get("item.type").Str == "UserMessage" {
		text = joinText(payload.Get("item.content"))
	}
	return call.Message{Text: text, Invokes: mentionsSkill(text), Time: timeOf(line.Get("timestamp"))}, isTyped(text)
}

func codexDistrust(i Installed) string {
	var c struct {
		Projects map[string]struct {
			TrustLevel string `toml:"trust_level"`
		}
		Hooks struct {
			State map[string]struct {
				TrustedHash string `toml:"trusted_hash"`
			}
		}
	}
	_ = toml.Unmarshal([]byte(i.Text("~/.codex/config.toml")), &c) // a file that cannot be read trusts nothing
	if !i.User && c.Projects[i.Root].TrustLevel != "trusted" {
		return folderUntrusted
	}
	for _, hook := range i.Hooks {
		event := strings.Join(wordsOf(hook.Event), "_")
		got := c.Hooks.State[i.File+":"+event+":"+hook.Position].TrustedHash
		// The hash of an entry that install did not write cannot be worked out here.
		isWrong := hook.Standard && got != codexHash(event, hook.Matcher, hook.Command)
		if got == "" || isWrong {
			return "the " + hook.Event + " hook is not trusted, so it does not run"
		}
	}
	return ""
}

func codexHash(event, matcher, command string) string {
	const start = `{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":300,"type":"command"}]`
	identity := fmt.Sprintf(start, event, text.Quote(command))
	if matcher != "" {
		identity += `,"matcher":` + text.Quote(matcher)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity+"}")))
}
