package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

const invocation = "/multi-agent-mux-loop add a greeting"

func claudeLine(text string, at time.Time) string {
	return fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%s},"timestamp":%q}`+"\n", kit.Quote(text), at.Format(time.RFC3339Nano))
}

func TestA5PlainRecordArmsUntilARunHasEnded(t *testing.T) {
	w := world(t)
	line := `{"content": "user typed /multi-agent-mux-loop --task test"}`
	w.Write(kit.TranscriptFile, line)
	w.Hook(agy("file_change")).Denies(`run_loop.sh --task "..."`, "new message from the user")
	wantEdits(w, true)
	w.StartLoop().Finish()
	wantEdits(w, false)
	w.Write(kit.TranscriptFile, line+"\n"+line)
	wantEdits(w, true)
}

func TestTalkNeverArms(t *testing.T) {
	w := world(t)
	for _, text := range []string{
		"what does /multi-agent-mux-loop do?", "`/multi-agent-mux-loop` is broken", "/multi-agent-mux-loop-old go",
		"/multi-agent-mux-loop/SKILL.md needs a fix", "multi-agent-mux-loop go", "why is <command-name>/multi-agent-mux-loop</command-name> logged?",
	} {
		w.Hook(kit.Prompt(text)).Passes()
		w.Write(kit.TranscriptFile, claudeLine(text, time.Now()))
		w.Hook(kit.Edit("a")).Passes()
	}
	w.Write(kit.TranscriptFile, `{"content":"see skills/multi-agent-mux-loop/SKILL.md"}`+"\n"+`{"role":"assistant","content":"/multi-agent-mux-loop x"}`)
	wantEdits(w, false)
}

func TestPromptEventArmsAndTheNextMessageLifts(t *testing.T) {
	w := world(t)
	w.Write(kit.TranscriptFile, claudeLine("an earlier message", time.Now().Add(-time.Minute)))
	w.Hook(kit.Prompt("/tools:multi-agent-mux-loop\ngo")).Passes()
	w.Hook(kit.Edit("a")).Denies()
	w.Hook(kit.Edit("{home}/task.md")).Passes()
	w.Hook(strings.Replace(kit.Edit("{home}/task.md"), `"cwd":"{ws}"`, `"cwd":"{home}"`, 1)).Passes()
	w.Hook(strings.Replace(kit.Edit("a"), `"s1"`, `"s2"`, 1)).Passes()
	w.With("LOOPGUARD_RUN=r1", "LOOPGUARD_ROLE=worker").Hook(kit.Edit("a")).Passes()
	w.Hook(kit.Prompt("<task-notification>\ndone</task-notification>"))
	w.Hook(kit.Edit("a")).Denies()

	w.Write(kit.TranscriptFile, claudeLine(invocation, time.Now().Add(-time.Second)))
	w.Hook(kit.Prompt("never mind, do it yourself"))
	w.Hook(kit.Edit("a")).Passes()
}

func TestOnlyARunThatStartedLaterLifts(t *testing.T) {
	w := world(t)
	earlier := w.StartLoop()
	w.Hook(kit.Prompt(invocation))
	earlier.Finish()
	w.Hook(kit.Edit("a")).Denies("--task", "!--verify")
	w.Hook(kit.Bash("run_loop --task t --verify 'gofmt -w . && go test'")).Denies("leave it out")
	w.Run("loopguard", "status").Want(0, "invoked")
	w.StartLoop().Finish()
	w.Hook(kit.Edit("a")).Passes()
	w.Hook(kit.Prompt(invocation))
	w.Hook(kit.Edit("a")).Denies("--task")

	w.Write(markerFile, markerOf(w, os.Getpid())) // another loop runner, which keeps no journal
	w.Hook(kit.Edit("a")).Denies("wait")
	kit.Check(t, os.Remove(w.Path(markerFile)))
	w.Hook(kit.Edit("a")).Passes()
}

func TestLastUserInput(t *testing.T) {
	w := world(t)
	plain := w.Fixture("payloads/antigravity/write-1.5.json")
	invoked := strings.Replace(plain, "Change the greeting", invocation, 1)
	w.Hook(invoked).Denies()
	w.StartLoop().Finish()
	w.Hook(invoked).Passes()
	w.Write(kit.TranscriptFile, w.Fixture("transcripts/antigravity/invoked.jsonl"))
	w.Hook(plain).Passes()
	w.Hook(invoked).Denies()
}

func TestOnlyTheTranscriptsTailCounts(t *testing.T) {
	w := world(t)
	filler := func(size int) string {
		return `{"type":"assistant","message":{"content":"` + strings.Repeat("x", size) + "\"}}\n"
	}
	asked := claudeLine(invocation, time.Now())
	w.Write(kit.TranscriptFile, filler(2<<20)+asked+filler(300<<10)+strings.Repeat(filler(1000), 600)+`{"type":"us`)
	w.Hook(kit.Edit("a")).Denies()
	w.Write(kit.TranscriptFile, asked+filler(1<<20))
	w.Hook(kit.Edit("a")).Passes()
}
