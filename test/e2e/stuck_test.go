package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// turnOf is one call of an agent's, with what it gave.
type turnOf struct {
	Command, Output string
	Exit            int
	Edit, Old, New  string
}

func (c turnOf) payloads() (before, result string) {
	before = kit.Bash(c.Command)
	if c.Edit != "" {
		const input = `{"file_path":%s,"old_string":%s,"new_string":%s}`
		before = kit.Claude("Edit", fmt.Sprintf(input, kit.Quote(c.Edit), kit.Quote(c.Old), kit.Quote(c.New)))
	}
	if c.Exit != 0 {
		failure := fmt.Sprintf("Exit code %d\n%s", c.Exit, c.Output)
		return before, kit.After(before, "PostToolUseFailure", `"error":`+kit.Quote(failure))
	}
	return before, kit.WithOutput(before, c.Output)
}

// play gives a letter for each call: . for nothing, n for a note, D for a denial.
func play(w *kit.World, calls ...turnOf) (letters string) {
	for _, c := range calls {
		before, result := c.payloads()
		switch {
		case strings.Contains(w.Hook(before).Reason, "stuck"):
			letters += "D"
		case strings.Contains(w.Hook(result).Stdout, `"additionalContext":"STUCK`):
			letters += "n"
		default:
			letters += "."
		}
	}
	return letters
}

func wantPlay(w *kit.World, c turnOf, want string) {
	w.T.Helper()
	got := ""
	for range want {
		got += play(w, c)
	}
	if got != want {
		w.T.Errorf("%s: got %s, want %s", c.Command, got, want)
	}
}

const stuckCourse = "...nnnnnD"

var sameSearch = turnOf{Command: "grep -n total src/app.py", Output: "14:the-secret-total"}

func TestLabelledSequences(t *testing.T) {
	for line := range strings.Lines(world(t).Fixture("cases/stuck.jsonl")) {
		c := kit.Decode[struct {
			Kind, Want string
			Calls      []turnOf
		}](t, line)
		t.Run(c.Kind, func(t *testing.T) {
			got := play(world(t), c.Calls...)
			before, _, isDenied := strings.Cut(got, "D")
			if isDenied != (c.Want == "stuck") || isDenied && !strings.Contains(before, "n") {
				t.Errorf("it is %s, and got %s", c.Want, got)
			}
		})
	}
}

func TestWhatClearsTheCounts(t *testing.T) {
	t.Parallel()
	sleep := turnOf{Command: "sleep 5"}
	for name, clear := range map[string]func(*kit.World){
		"a new result":  func(w *kit.World) { play(w, turnOf{Command: "ls"}) },
		"an old wait":   func(w *kit.World) { play(w, sleep) },
		"a message":     func(w *kit.World) { w.Hook(kit.Prompt("go on")) },
		"a job's news":  func(w *kit.World) { w.Hook(kit.Prompt("<task-notification>done")) },
		"another agent": func(w *kit.World) { w.Hook(kit.WithOutput(kit.Claude("Agent", "{}"), "done")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			play(w, sleep)
			wantPlay(w, sameSearch, stuckCourse)
			w.Hook(kit.WithOutput(kit.Claude("Read", `{"file_path":"a"}`), "news"))
			w.Hook(kit.Bash(sameSearch.Command)).Denies("8 times", "sleep")
			w.Hook(inSession(kit.Bash(sameSearch.Command), "other")).Passes()
			clear(w)
			wantPlay(w, sameSearch, stuckCourse)
			w.Run("loopguard", "log").Want(0, "stuck.repeat")
			w.Run("grep", "-r", "the-secret", w.Path("~/.local")).Want(1)
		})
	}
}

func TestFilesThatChangeBetweenTheCallsAreProgress(t *testing.T) {
	t.Parallel()
	check := turnOf{Command: "tsc --noEmit"}
	t.Run("after the last call", func(t *testing.T) {
		w := world(t)
		wantPlay(w, check, stuckCourse[:8])
		w.Write("src/app.py", "edited through another tool\n")
		wantPlay(w, check, stuckCourse)
	})
	t.Run("after an earlier call", func(t *testing.T) {
		w := world(t)
		wantPlay(w, check, stuckCourse[:2])
		time.Sleep(50 * time.Millisecond)
		w.Write("src/app.py", "edited through another tool\n")
		time.Sleep(50 * time.Millisecond)
		wantPlay(w, check, stuckCourse[2:8]+stuckCourse)
	})
	t.Run("but not the call's own, nor ignored ones", func(t *testing.T) {
		w := world(t)
		w.Write(".gitignore", "*.db\n")
		for i := range 8 {
			before, result := check.payloads()
			w.Hook(before).Passes()
			w.Write("report.txt", fmt.Sprint(i))
			w.Write("dev.db", "")
			w.Hook(result)
		}
		w.Write("dev.db", "written by a server")
		w.Hook(kit.Bash(check.Command)).Denies("stuck")
	})
}

func TestAnAgentThatWaitsIsLeftAlone(t *testing.T) {
	w := world(t)
	w.Config("[stuck]\nnote = 2\ndeny = 2")
	for _, command := range []string{
		"sleep 1; cat log", "wait", "watch -n1 -g ls", "gh run view 12", "gh pr view --json statusCheckRollup",
		"gh api repos/a/b/commits/main/check-runs", "glab ci status", "kubectl get pods", "docker wait db",
		"aws ec2 wait instance-running", "timeout 60 tail -f log", "./scripts/wait-for-db.sh", "run_loop status",
		"until curl -s localhost:3000; do sleep 2; done", `python3 -c "import time; time.sleep(9)"`, "squeue -u me",
		"aws cloudformation describe-stacks", "gcloud run services describe shop", "docker inspect -f '{{.State.Health.Status}}' db",
		"curl --retry 9 --retry-delay 5 localhost", "read -t 30; cat log", "systemctl is-active shop",
	} {
		wantPlay(w, turnOf{Command: command}, "....")
	}
	for _, command := range []string{"grep -rn wait src", "gh issue view 1", "tail -1 log", "echo sleep", "pytest -k wait", "docker inspect db"} {
		wantPlay(w, turnOf{Command: command}, ".nD")
	}
}

func TestStuckSettings(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"note = 0": "........D", "deny = 0": "...nnnnnnn", "note = 0\ndeny = 0": "..........",
		"note = 2\ndeny = 3": ".nnDD", "deny = -1": stuckCourse,
	} {
		w := kit.New(t)
		w.Config("[stuck]\n" + config)
		wantPlay(w, sameSearch, want)
	}
}

func TestTheLowestLimitDeniesNoWait(t *testing.T) {
	w := world(t)
	w.Config("[stuck]\nnote = 0\ndeny = 1")
	wantPlay(w, sameSearch, ".D")
	wantPlay(w, turnOf{Command: "sleep 1"}, "...")
}

func TestADenialThatComesBackAsAResultIsNoNews(t *testing.T) {
	w := world(t)
	wantPlay(w, sameSearch, stuckCourse)
	before := kit.Bash(sameSearch.Command)
	w.Hook(kit.WithOutput(before, w.Hook(before).Reason))
	wantPlay(w, sameSearch, "D")
}

func TestDifferentEditsOfOneFileAreNotStuck(t *testing.T) {
	w := world(t)
	for n := range 10 {
		wantPlay(w, turnOf{Edit: "src/app.py", Old: "a", New: strconv.Itoa(n), Output: "updated"}, ".")
	}
}

func TestTheNoteHoldsNoSecret(t *testing.T) {
	w := world(t)
	w.Config("[stuck]\nnote = 1")
	w.Hook(kit.WithOutput(kit.Bash("API_TOKEN=hunter2hunter2 ./sync"), "no")).Want(0, "STUCK", "./sync", "!hunter2")
}

func TestSubAgentsThatStartAlikeAreNotStuck(t *testing.T) {
	w := world(t)
	for n := range 10 {
		payload := strings.Replace(kit.Bash("git status"), "{", fmt.Sprintf(`{"agent_id":"a%d",`, n), 1)
		w.Hook(payload).Passes()
		w.Hook(kit.WithOutput(payload, "clean")).Want(0, "!STUCK")
	}
}

var hostsOwnID = regexp.MustCompile(`(call_|toolu_|PGID: |shellId: )\w+`)

// Each result comes twice, as it does with a project's hook beside the user's.
func TestEachHostGetsTheNoteOnceAndInTime(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"claude", "codex", "gemini", "copilot", "qwen", "opencode"} {
		t.Run(host, func(t *testing.T) {
			w := world(t)
			got := ""
			for n, name := range strings.Fields("shell-pass shell-fail shell-fail shell-fail shell-fail edit edit edit edit") {
				text := hostsOwnID.ReplaceAllString(w.Fixture("headless/"+host+"/post-"+name+".json"), "${1}"+strconv.Itoa(n))
				replies := w.Hook(text, "--host", host).Stdout
				replies += w.Feed(text).Run("env", "loopguard", "hook", "--host", host).Stdout
				got += strconv.Itoa(strings.Count(replies, "STUCK"))
			}
			if got != "000010001" {
				t.Errorf("the notes came so: %s", got)
			}
		})
	}
}

func TestAResultOfAnyShapePasses(t *testing.T) {
	w := quietWorld(t)
	for _, result := range []string{
		"null", "1e999", "[]", `"\ud800"`, strings.Repeat("[", 900) + strings.Repeat("]", 900),
		`"` + strings.Repeat("1:", 8<<20) + `"`, `"` + strings.Repeat("1.1 m ", 1<<20) + `"`,
	} {
		r := w.Hook(kit.After(kit.Bash("ls"), "PostToolUse", `"tool_response":`+result))
		if r.Stdout != "" {
			t.Errorf("%.20s: %s%s", result, r.Stdout, r.Stderr)
		}
	}
	wantPlay(w, sameSearch, stuckCourse)
}

// writeRepeatedCall leaves the two payloads of one call in ~/before and ~/result, for a worker to send.
func writeRepeatedCall(w *kit.World) {
	before, result := sameSearch.payloads()
	withoutID := regexp.MustCompile(`,"tool_use_id":"\w+"`)
	w.Write("~/before", w.Fill(withoutID.ReplaceAllString(before, "")))
	w.Write("~/result", w.Fill(withoutID.ReplaceAllString(result, "")))
}

func TestAWorkerThatHeedsTheBreakerIsNotEnded(t *testing.T) {
	w := world(t)
	writeRepeatedCall(w)
	const worker = `until loopguard hook <~/before >~/reply; grep -q BREAKER ~/reply; do
			grep -q Blocked ~/reply || loopguard hook <~/result
		done; sleep 1; touch made`
	task(w, worker, "--reviewer", "none", "--verify", "none", "--max-rounds", "1").Want(0, "!got stuck")
}

func TestAWorkerThatGoesOnIsEnded(t *testing.T) {
	w := world(t)
	writeRepeatedCall(w)
	const worker = `cat >~/prompt$LOOPGUARD_ROUND
		[ $LOOPGUARD_ROUND = 2 ] && { loopguard hook <~/before >~/fresh; touch made; exit; }
		while :; do loopguard hook <~/before | tee -a ~/replies | grep -q Blocked || loopguard hook <~/result; done`
	task(w, worker, "--reviewer", "none", "--verify", "none", "--timeout", "2m").Want(0, "got stuck", "2 rounds", "!timed out")
	kit.Contains(t, w.Read("~/replies"), "CIRCUIT BREAKER: 4")
	kit.Contains(t, w.Read("~/prompt2"), "got stuck", sameSearch.Command)
	kit.Contains(t, w.Read("~/fresh"), "!Blocked")
}
