package host

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

const codexWayOut = "run it with escalated permissions (sandbox_permissions: require_escalated)"

var codex = Host{
	Name:  "codex",
	Title: "Codex",
	CLI:   "codex",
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
		Rejects: Comment | TrailingComma | BOM,
		Root:    "hooks", Entry: typedEntry, HasMatchers: true,
		Events: []Event{
			// A matcher would cost the entry its trust, and save little: Codex reads with the shell.
			{Name: "PreToolUse", Kind: call.BeforeTool, Unmatched: true},
			{Name: "UserPromptSubmit", Kind: call.Prompt},
			{Name: "PostToolUse", Kind: call.AfterTool},
		},
		Step: `start codex in the project, trust the folder, ` +
			`and answer "Hooks need review" with "Trust all and continue"; until then it runs no hook`,
		Distrust: codexDistrust, HashesEntry: true, WindowsKey: "commandWindows",
	},
	hooksOff: codexHooksOff,
	Sandboxes: []Sandbox{
		{Variable: "CODEX_SANDBOX_NETWORK_DISABLED", Offline: true, WayOut: codexWayOut},
		{Variable: "CODEX_SANDBOX", WayOut: codexWayOut},
	},
	detect: func(p rawjson.Object) bool { return p.Has("turn_id") },
	decode: decodeCodex,
	encode: encodeClaude,
	record: codexRecord,
}

func decodeCodex(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	if c.Message != nil {
		c.Message.Invokes = mentionsSkill(c.Message.Text)
	}
	if p.Has("agent_id") { // a sub-agent's own transcript shows its task as a user's message
		c.Transcript = ""
	}
	if p.Get("tool_target_is_remote").Bool() {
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
		text = rawjson.JoinText(payload.Get("item.content"))
	}
	return call.Message{Text: text, Invokes: mentionsSkill(text), Time: timeOf(line.Get("timestamp"))}, isTyped(text)
}

func CodexHome() string { return folderOf("CODEX_HOME", ".codex") }

// CodexConfig is the part of one config.toml that bears on hooks, or on a run.
type CodexConfig struct {
	file     string
	Features struct {
		Hooks   *bool
		OldName *bool `toml:"codex_hooks"`
	}
	Servers  map[string]struct{ URL string } `toml:"mcp_servers"`
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
}

func readCodexConfig(folder string) CodexConfig {
	c := CodexConfig{file: filepath.Join(folder, "config.toml")}
	_ = toml.Unmarshal([]byte(settings.ReadText(c.file)), &c) // Codex itself will say what is wrong with it
	return c
}

// CodexConfigs reads the files that may apply in dir, the one that outranks the others first.
func CodexConfigs(dir string) (configs []CodexConfig) {
	for folder := range workspace.Upward(dir) {
		configs = append(configs, readCodexConfig(filepath.Join(folder, ".codex")))
		if folder == workspace.Root(dir) {
			break
		}
	}
	return append(configs, readCodexConfig(CodexHome()), readCodexConfig("/etc/codex"))
}

func isFalse(value *bool) bool { return value != nil && !*value }

func codexHooksOff(s Site) string {
	for _, c := range CodexConfigs(s.Dir) {
		switch {
		case isFalse(c.Features.Hooks):
			return SwitchedOff("features.hooks = false", c.file)
		case c.Features.Hooks == nil && isFalse(c.Features.OldName):
			return SwitchedOff("features.codex_hooks = false", c.file)
		}
	}
	return ""
}

func codexDistrust(i Installed) Obstacle {
	c := readCodexConfig(CodexHome())
	if !i.User && c.Projects[i.Root].TrustLevel != "trusted" {
		return untrustedFolder
	}
	for _, hook := range i.Hooks {
		event := strings.Join(wordsOf(hook.Event), "_")
		state := c.Hooks.State[i.File+":"+event+":"+hook.Position]
		entry := rawjson.Fields(gjson.Parse(hook.Entry))
		hash := CodexHash(event, hook.Matcher, hook.Command, cmp.Or(entry.Get("timeout").Int(), codexTimeout))
		// How it hashes the other keys that an entry may have is not known.
		isKnown := !slices.ContainsFunc(entry, func(m rawjson.Member) bool {
			return !oneOf(m.Key, "type", "command", "timeout") &&
				(m.Key != "commandWindows" || runtime.GOOS == "windows")
		})
		switch {
		case entry.Get("async").Bool():
			return Obstacle{Why: keptOff("async", i.File), Fix: takeItOut}
		case isFalse(state.Enabled):
			return Obstacle{Why: keptOff("enabled = false for "+hook.Event, c.file), Fix: takeItOut}
		case state.TrustedHash == "" || isKnown && state.TrustedHash != hash:
			return Obstacle{Why: "the " + hook.Event + " hook is not trusted, so it does not run"}
		}
	}
	return Obstacle{}
}

// codexTimeout is that of an entry which names none.
const codexTimeout = 600

func CodexHash(event, matcher, command string, timeout int64) string {
	const start = `{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]`
	identity := fmt.Sprintf(start, event, text.Quote(command), timeout)
	if matcher != "" {
		identity += `,"matcher":` + text.Quote(matcher)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity+"}")))
}
