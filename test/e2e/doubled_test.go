package e2e

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// deliverTwice sends a payload through a project's hook line and the user's, in turn or at once, and returns the
// replies.
func deliverTwice(w *kit.World, atOnce bool, payload string) (replies []kit.Result) {
	w.T.Helper()
	var started []*kit.Process
	for _, program := range []string{"loopguard", filepath.Join(kit.Bin, "loopguard")} {
		hook := w.Feed(w.Fill(payload)).Start("sh", "-c", `exec "$0" hook`, program)
		if started = append(started, hook); !atOnce {
			hook.Wait()
		}
	}
	for _, hook := range started {
		replies = append(replies, hook.Wait().Want(0))
	}
	return replies
}

func withoutID(payload string) string { return strings.Replace(payload, `"tool_use_id"`, `"other"`, 1) }

func wantCount(t *testing.T, text, phrase string, want int) {
	t.Helper()
	if got := strings.Count(text, phrase); got != want {
		t.Errorf("%q comes %d times, want %d, in:\n%s", phrase, got, want, text)
	}
}

func TestTwoInstallsActAsOne(t *testing.T) {
	t.Parallel()
	for name, atOnce := range map[string]bool{"in turn": false, "at once": true} {
		t.Run(name, func(t *testing.T) {
			w := observed(t, gateway)
			w.Write("notes.txt", "mine")
			deliverTwice(w, atOnce, kit.Prompt("Tidy up"))
			deliverTwice(w, atOnce, withoutID(kit.Bash("rm notes.txt")))
			w.Run("rm", "notes.txt").Want(0)
			denial := deliverTwice(w, atOnce, withoutID(kit.Bash(forcePush)))[1].Reply().Denies("!CIRCUIT")
			deliverTwice(w, atOnce, withoutID(kit.Bash("if (")))
			deliverTwice(w, atOnce, kit.Stop())
			wantCount(t, w.Run("loopguard", "history", "--json").Stdout, `"kind":`, 2)

			for _, reply := range deliverTwice(w, atOnce, kit.Prompt(quotedID.FindString(denial.Reason))) {
				reply.Want(0, "!loopguard pending")
			}
			for _, reply := range deliverTwice(w, atOnce, withoutID(kit.Bash(forcePush))) {
				reply.Reply().Passes()
			}
			wantPair(w, "gateway", "once")
			log := w.Run("loopguard", "log", "--json").Stdout
			wantCount(t, log, forcePush, 2)
			wantCount(t, log, `"fail-open"`, 1)
		})
	}
}

// Hooks that a host starts together may reach the ledger in either order.
func TestOnceIsOnceWhicheverInstallGetsTheRetryFirst(t *testing.T) {
	w := observed(t, gateway)
	push := withoutID(kit.Bash(forcePush))
	w.Run("loopguard", "approve", held(w, kit.Bash(forcePush))).Want(0)
	time.Sleep(2 * time.Second) // A person takes longer to answer than a second delivery does to come.
	through := func(program string) kit.Reply {
		return w.Feed(w.Fill(push)).Run("sh", "-c", `exec "$0" hook --host claude`, program).Want(0).Reply()
	}
	projects, users := "loopguard", filepath.Join(kit.Bin, "loopguard")
	through(projects).Passes()
	through(users).Passes()
	through(users).Denies("loopguard approve")
}

func TestTwoInstallsAskTheGuardianOnce(t *testing.T) {
	t.Parallel()
	for name, atOnce := range map[string]bool{"in turn": false, "at once": true} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Config("[approvals]\nmode = 'smart'\nguardian = 'echo asked >>~/asked; echo APPROVE'")
			for range 2 { // A second call is a call of its own.
				for _, reply := range deliverTwice(w, atOnce, withoutID(kit.Bash(forcePush))) {
					reply.Reply().Passes()
				}
			}
			wantCount(t, w.Read("~/asked"), "asked", 2)
			wantCount(t, w.Run("loopguard", "log").Stdout, "by the guardian", 2)
		})
	}
}
