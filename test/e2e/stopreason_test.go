package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"loopguard/test/kit"
)

// test/hosts shows the same on the real programs.

const stopReason = "Run the tests first."

func now() string { return time.Now().UTC().Format(time.RFC3339Nano) }

func TestQwensStopReasonIsNoMessage(t *testing.T) {
	w := world(t)
	send := func(members string) kit.Reply {
		return w.Hook(`{"session_id":"s1","cwd":"{ws}","timestamp":"t","permission_mode":"yolo",` + members + "}")
	}
	prompt := func(id, text, more string) {
		send(fmt.Sprintf(`"hook_event_name":"UserPromptSubmit","prompt_id":%q,"prompt":%q%s`, id, text, more))
	}
	const edit = `"hook_event_name":"PreToolUse","tool_name":"write_file","tool_input":{"file_path":"a"}`
	prompt("0", "/multi-agent-mux-loop go", `,"submitted_prompt":"go"`)
	send(edit).Denies()
	send(edit).Denies()
	prompt("0", stopReason, "")
	send(edit).Denies("the user invoked", "3 consecutive")
	prompt("1", "Do it yourself.", "")
	send(edit).Passes()
}

func TestCopilotsStopReasonIsNoMessage(t *testing.T) {
	const events = "~/.copilot/session-state/s1/events.jsonl"
	w := world(t)
	send := func(members string) kit.Reply { return w.Hook(`{"sessionId":"s1","cwd":"{ws}",` + members + "}") }
	record := func(kind, data string) {
		w.Write(events, w.Read(events)+fmt.Sprintf(`{"type":%q,"data":%s,"timestamp":%q}`+"\n", kind, data, now()))
	}
	prompt := func(text string) {
		send(`"prompt":` + kit.Quote(text))
		record("user.message", `{"content":`+kit.Quote(text)+"}")
	}
	const edit = `"toolName":"create","toolArgs":{"path":"a"}`
	prompt("/multi-agent-mux-loop go")
	send(`"stopReason":"end_turn"`)
	record("hook.end", `{"hookType":"agentStop","output":{"decision":"block","reason":"`+stopReason+`"}}`)
	prompt(stopReason)
	send(edit).Want(0, "the user invoked")
	send(`"stopReason":"end_turn"`)
	record("hook.end", `{"hookType":"agentStop"}`)
	prompt("Do it yourself.")
	send(edit).Want(0, "!Blocked")
}

// Copilot makes the file only at the first lull, which in a quick conversation is the wait for this very hook.
func TestCopilotsTranscriptMayNotBeThereYet(t *testing.T) {
	const folder = "~/.copilot/session-state/s1/"
	w := world(t)
	payload := func(members string) string { return w.Fill(`{"sessionId":"s1","cwd":"{ws}",` + members + "}") }
	w.Write(folder+"workspace.yaml", "")
	w.Hook(payload(`"prompt":"/multi-agent-mux-loop go"`))
	w.Hook(payload(`"stopReason":"end_turn"`))
	const answer = `{"type":"hook.end","data":{"hookType":"agentStop","output":{"reason":%q}},"timestamp":%q}` + "\n"
	w.Write(folder+"unwritten", fmt.Sprintf(answer, stopReason, now()))
	const writeLate = `(sleep 0.2; mv "$1/unwritten" "$1/events.jsonl") & loopguard hook; wait`
	w.Feed(payload(`"prompt":`+kit.Quote(stopReason))).Run("sh", "-c", writeLate, "sh", w.Path(folder)).Want(0)
	w.Hook(payload(`"toolName":"create","toolArgs":{"path":"a"}`)).Want(0, "the user invoked")
}

// geminiTurn is a process by Gemini's name that ends a turn, runs its first argument, and sends a prompt and an edit.
const geminiTurn = `send() { echo '{"session_id":"s1","transcript_path":"'$HOME'/tmp/chats/s1","hook_event_name":'"$1}" | loopguard hook; }
send '"BeforeAgent","prompt":"/multi-agent-mux-loop go"'
sleep 1.1
send '"AfterAgent"'
sleep 0.02
eval "$1"
send '"BeforeAgent","prompt":"Run the tests first."'
send '"BeforeTool","tool_name":"write_file","tool_input":{"file_path":"a"}'`

func TestGeminisStopReasonIsNoMessage(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		args []string
		want string
	}{
		"a blocked stop":      {[]string{":"}, "the user invoked"},
		"typed in the UI":     {[]string{"touch ~/tmp/logs.json"}, "!Blocked"},
		"sent by an editor":   {[]string{":", "--acp"}, "!Blocked"},
		"with no other hooks": {[]string{"rm .gemini/settings.json"}, "!Blocked"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Write(".gemini/settings.json", `{"hooks":{"AfterAgent":[{"hooks":[{"command":"check"}]}]}}`)
			kit.Check(t, os.Chtimes(w.Write("~/tmp/logs.json", "[]"), time.Time{}, time.Now().Add(-time.Minute)))
			w.Run(w.Program("gemini", geminiTurn), test.args...).Want(0, test.want)
		})
	}
}
