package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/host/transcript"
	"loopguard/internal/sys/proc"
	"loopguard/internal/workspace"
)

// When another hook blocks a stop, some hosts send that hook's reason as the next prompt. This file tells such a prompt
// from the user's. In doubt it is the user's, since a message of theirs that went unheard would leave a guard armed.

// LastTurn is what the hook remembers of the turn before a prompt.
type LastTurn struct {
	ID      string // as the host gave it with the user's message
	Stopped time.Time
}

// SendsStopReasons reports whether the host sends such prompts, so that the time of each stop has to be remembered.
func (h *Host) SendsStopReasons() bool { return h.isStopReason != nil }

// IsStopReason reports whether the message of a prompt event is the reason for which another hook has blocked a stop.
func (h *Host) IsStopReason(c *call.Call, last LastTurn) bool {
	return h.SendsStopReasons() && c.Message.Submitted == "" && h.isStopReason(c, last)
}

// isQwenStopReason goes by the turn's id, which only a new message changes.
func isQwenStopReason(c *call.Call, last LastTurn) bool {
	return c.Message.Turn != "" && c.Message.Turn == last.ID
}

// isCopilotStopReason looks for the reason in the transcript, which holds the answer of the stop's hooks.
func isCopilotStopReason(c *call.Call, last LastTurn) bool {
	// Copilot writes its transcript after a lull of 100 ms. A person types more slowly, and so never waits here.
	const longestWait, pause = time.Second, 20 * time.Millisecond
	path := workspace.Join(c.Dir, c.Transcript)
	// The file itself may be yet to come. Without its folder, as in a sandbox that hides it, waiting is of no use.
	if last.Stopped.IsZero() || !workspace.Exists(filepath.Dir(path)) {
		return false
	}
	stopped := last.Stopped.Truncate(time.Millisecond)
	for deadline := time.Now().Add(longestWait); time.Now().Before(deadline); time.Sleep(pause) {
		if answer, ok := transcript.Latest(path, copilotStopAnswer, false); ok && !answer.Time.Before(stopped) {
			reason := strings.TrimSpace(answer.Text)
			return reason != "" && strings.TrimSpace(c.Message.Text) == reason
		}
	}
	return false
}

// copilotStopAnswer reads the line of Copilot's transcript that ends a stop's hooks. Its text is their reason, if any.
func copilotStopAnswer(line string) (call.Message, bool) {
	if !strings.HasPrefix(line, `{"type":"hook.end"`) || gjson.Get(line, "data.hookType").Str != "agentStop" {
		return call.Message{}, false
	}
	reason := gjson.Get(line, "data.output.reason").Str
	return call.Message{Text: reason, Time: timeOf(gjson.Get(line, "timestamp"))}, true
}

// isGeminiStopReason has no mark to go by, so it rules out each way in which a person could have sent the prompt.
func isGeminiStopReason(c *call.Call, last LastTurn) bool {
	if last.Stopped.IsZero() || c.Transcript == "" || !geminiHasOtherStopHook(c.Dir) {
		return false
	}
	// The UI logs each line that is typed before it sends it, in a file beside the folder of transcripts.
	typed, err := os.Stat(filepath.Join(filepath.Dir(filepath.Dir(c.Transcript)), "logs.json"))
	if err == nil && typed.ModTime().After(last.Stopped) {
		return false
	}
	ancestors := proc.Ancestors()
	i := slices.IndexFunc(ancestors, isGeminiProcess)
	if i < 0 {
		return false
	}
	// Without its UI a process takes one prompt, unless it serves an editor.
	// Linux dates a process up to a second early.
	isSameProcess := ancestors[i].Started.Add(time.Second).Before(last.Stopped)
	words := strings.Fields(ancestors[i].CommandLine)
	return isSameProcess && !slices.Contains(words, "--acp") && !slices.Contains(words, "--experimental-acp")
}

func isGeminiProcess(p proc.Described) bool {
	line := filepath.ToSlash(p.CommandLine) + " "
	return strings.Contains(line, "/gemini ") || strings.Contains(line, "/gemini-cli/")
}

// geminiHasOtherStopHook reports whether a hook other than loopguard's may run at a stop. Any extension may have one.
func geminiHasOtherStopHook(dir string) bool {
	for _, file := range GeminiSettings(dir) {
		for command := range rawjson.Items(settings.Read(file).Get("hooks.AfterAgent.#.hooks.#.command|@flatten")) {
			if !strings.Contains(command.Str, " hook --host gemini") {
				return true
			}
		}
	}
	extensions, _ := os.ReadDir(filepath.Join(GeminiHome(), ".gemini", "extensions")) // Most users have no such folder.
	return len(extensions) > 0
}
