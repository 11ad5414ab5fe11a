package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"loopguard/test/kit"
)

const hookSpecific = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":R}}`

// dialects is each host's exact pass and denial, with R for the reason. Windsurf's denial is on stderr.
var dialects = map[string]struct{ pass, deny string }{
	"antigravity": {`{"decision":"allow"}`, `{"decision":"deny","reason":R}`},
	"opencode":    {`{"decision":"allow"}`, `{"decision":"deny","reason":R}`},
	"kilo":        {`{"decision":"allow"}`, `{"decision":"deny","reason":R}`},
	"pi":          {`{"decision":"allow"}`, `{"decision":"deny","reason":R}`},
	"devin":       {"", `{"decision":"block","reason":R,` + hookSpecific[1:]},
	"gemini":      {"", `{"decision":"deny","reason":R}`},
	"claude":      {"", hookSpecific},
	"codex":       {"", hookSpecific},
	"qwen":        {"", hookSpecific},
	"vscode":      {"", hookSpecific},
	"droid":       {"", hookSpecific},
	"copilot":     {"", `{"permissionDecision":"deny","permissionDecisionReason":R}`},
	"hermes":      {"", `{"action":"block","message":R}`},
	"cursor":      {`{"permission":"allow"}`, `{"permission":"deny","user_message":R,"agent_message":R}`},
	"cline":       {`{"cancel":false}`, `{"cancel":true,"errorMessage":R}`},
	"windsurf":    {"", "exit 2"},
}

var otherPasses = map[string]string{
	"antigravity/prompt": "{}", "antigravity/shell": "", "cursor/prompt": `{"continue":true}`,
	"antigravity/stop": "{}", "antigravity/stop-unnamed": "{}", "cursor/stop": "{}",
	"antigravity/midturn-waiting": "{}", "antigravity/midturn-request": "{}",
}

var reason = regexp.MustCompile(`"Blocked(?:[^"\\]|\\.)*"`)

// shape is the hook's whole reply, with R for the reason.
func shape(r kit.Result) string {
	if r.Exit == 2 && r.Stdout == "" && strings.HasPrefix(r.Stderr, "Blocked") {
		return "exit 2"
	}
	r.Want(0)
	return reason.ReplaceAllString(strings.TrimSpace(r.Stdout), "R") + r.Stderr
}

func wantReply(w *kit.World, name, payload string, denied bool, args ...string) {
	w.T.Helper()
	host, _, _ := strings.Cut(name, "/")
	want, special := otherPasses[name]
	if denied {
		want = dialects[host].deny
	} else if !special {
		want = dialects[host].pass
	}
	if got := shape(w.Feed(payload).Run("loopguard", append([]string{"hook"}, args...)...)); got != want {
		w.T.Errorf("%s %v: got %s, want %s", name, args, got, want)
	}
}

func fixtures(t *testing.T, kind, host string) (names []string) {
	files, err := filepath.Glob(kit.Repo("testdata", kind, host, "*"))
	kit.Check(t, err)
	for _, file := range files {
		names = append(names, host+"/"+filepath.Base(file))
	}
	return names
}

func payload(w *kit.World, name string) string {
	text := w.Fixture("payloads/" + name + ".json")
	if strings.HasPrefix(name, "opencode/") { // the plugin adds this
		text = `{"directory":` + kit.Quote(w.Workspace) + "," + text[1:]
	}
	return text
}

var (
	editPayload = regexp.MustCompile(`write|edit|patch|delete`)
	harmless    = strings.NewReplacer("echo harmless", "echo harmless >out", "echo hello", "echo hello >out", "echo hi", "echo hi >out", `print(\"hi\")`, `open('out','w')`)
)

func TestEveryPayloadGetsItsHostsReply(t *testing.T) {
	t.Parallel()
	for host := range dialects {
		t.Run(host, func(t *testing.T) {
			quiet, looping := world(t), kit.New(t)
			looping.StartLoop()
			for _, file := range fixtures(t, "payloads", host) {
				name := strings.TrimSuffix(file, ".json")
				edits := editPayload.MatchString(name) && name != "antigravity/write-artifact"
				text := payload(looping, name)
				wantReply(quiet.With("XDG_STATE_HOME="+t.TempDir()), name, payload(quiet, name), false, "--host", host)
				wantReply(looping, name, text, edits)
				wantReply(looping, name, text, edits, "--host", "claude")
				if strings.Contains(name, "shell") || strings.HasSuffix(name, "/monitor") || strings.HasSuffix(name, "/code") {
					wantReply(looping, name, harmless.Replace(text), true, "--host", host)
				}
				if strings.Contains(name, "schedule") {
					wantReply(quiet, name, strings.NewReplacer("Check the loop", "hermes gateway stop", "echo hi", "hermes gateway stop").Replace(text), true)
				}
			}
		})
	}
}

var anID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}|ses_\w+|\d{8}_\d{6}_\w{6}|conv_\w+`)

// inOneSession is a payload with all its ids made the same.
func inOneSession(w *kit.World, name string) string {
	return anID.ReplaceAllString(payload(w, name), "one")
}

func TestPromptEventsOfEveryHost(t *testing.T) {
	t.Parallel()
	// Each is the payloads in order, and whether the guard is armed after them.
	for names, armed := range map[string]bool{
		"antigravity/prompt": true, "cursor/prompt": true, "vscode/prompt": true, "droid/prompt": true,
		"windsurf/prompt": true, "cline/prompt": true, "hermes/prompt": true,
		"claude/prompt-expansion": true, "claude/prompt-skill claude/prompt-task-notification": true,
		"claude/prompt-skill claude/prompt": false, "claude/skill-tool": false,
		"codex/prompt-skill codex/prompt-subagent": true, "codex/prompt-skill codex/prompt": false,
		"gemini/prompt-skill": true, "gemini/skill-tool-interactive gemini/prompt-skill-interactive": true,
		"gemini/prompt-skill gemini/prompt": false, "gemini/skill-tool": false, "gemini/skill-tool gemini/prompt-skill-interactive": false,
		"copilot/prompt-skill copilot/prompt-subagent": true, "copilot/prompt-skill-interactive": true,
		"copilot/prompt-skill copilot/claude-style-prompt": false,
		"gemini/prompt-skill gemini/stop":                  true, "claude/prompt-skill claude/stop": true,
		"qwen/prompt-skill qwen/prompt-after-tool": true, "qwen/prompt-command": true, "qwen/prompt-skill qwen/prompt": false,
		"pi/prompt-skill": true, "pi/prompt-skill pi/prompt": false, "hermes/prompt hermes/prompt-plain": false,
		"opencode/prompt-skill": true, "opencode/command-before": true, "opencode/command-before opencode/prompt": false,
	} {
		w := kit.New(t)
		for name := range strings.FieldsSeq(names) {
			wantReply(w, name, inOneSession(w, name), false)
		}
		write := strings.Split(names, "/")[0] + "/write"
		if got := shape(w.Feed(inOneSession(w, write)).Run("loopguard", "hook")); (got == dialects[filepath.Dir(write)].deny) != armed {
			t.Errorf("after %s: %s", names, got)
		}
	}
}

func TestEveryTranscript(t *testing.T) {
	t.Parallel()
	for host := range dialects {
		for _, name := range fixtures(t, "transcripts", host) {
			w := kit.New(t)
			text := w.Fixture("transcripts/" + name)
			w.Write(kit.TranscriptFile, text)
			w.Write("~/.copilot/session-state/one/events.jsonl", text)
			switch {
			case host == "opencode": // it keeps its sessions in a database, so the hook learns of them by the prompt event
				for _, parts := range gjson.Get(text, `messages.#(info.role=="user")#.parts`).Array() {
					w.Hook(`{"input":{"sessionID":"one"},"directory":"{ws}","output":{"parts":` + parts.Raw + `}}`)
				}
			case name == "qwen/invoked-command.jsonl": // the transcript has lost the name; the prompt event has it
				w.Hook(inOneSession(w, "qwen/prompt-command"))
				w.Write(kit.TranscriptFile, strings.ReplaceAll(text, "2026-", "2999-"))
			}
			armed := strings.Contains(name, "/invoked") && !strings.Contains(name, "moved-on")
			wantReply(w, host+"/write after "+name, inOneSession(w, host+"/write"), armed)
		}
	}
}
