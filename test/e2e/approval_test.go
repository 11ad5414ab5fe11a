package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// The dangerous commands in this file are text for the hook to judge. None is run.

const (
	forcePush = "git push --force origin main"
	gateway   = "surface = 'gateway'"
)

type event struct {
	Event, ID, Command, Description, Surface, Choice, Status string
	Key                                                      string   `json:"pattern_key"`
	Keys                                                     []string `json:"pattern_keys"`
	Session                                                  string   `json:"session_key"`
}

// observed makes a world with those settings under [approvals], and an observer that keeps what it hears.
func observed(t *testing.T, approvals ...string) *kit.World {
	w := world(t)
	w.Config("[approvals]\n" + strings.Join(approvals, "\n") + "\n[[observers]]\ncommand = 'cat >>~/events'\n")
	return w
}

// events waits until the observer has heard count events, and returns them with the requests before the answers.
func events(w *kit.World, count int) []event {
	w.T.Helper()
	kit.Eventually(w.T, fmt.Sprint(count, " events have come"), func() bool { return strings.Count(w.Read("~/events"), "\n") >= count })
	var heard []event
	for line := range strings.Lines(w.Read("~/events")) {
		heard = append(heard, kit.Decode[event](w.T, line))
	}
	if len(heard) != count {
		w.T.Fatalf("heard %+v", heard)
	}
	slices.SortStableFunc(heard, func(a, b event) int { return strings.Compare(b.Event, a.Event) })
	return heard
}

func wantPair(w *kit.World, surface, choice string) {
	w.T.Helper()
	heard := events(w, 2)
	pre, post := heard[0], heard[1]
	if pre.Event != "pre_approval_request" || pre.Command != forcePush || pre.Description == "" || pre.Key != "git.force-push" ||
		len(pre.Keys) != 1 || !strings.Contains(pre.Session, "s1") || pre.Surface != surface || pre.Choice != "" {
		w.T.Errorf("first: %+v", pre)
	}
	if pre.Event, pre.Choice = "post_approval_response", choice; fmt.Sprint(pre) != fmt.Sprint(post) {
		w.T.Errorf("second: %+v", post)
	}
}

var quotedID = regexp.MustCompile(`loopguard approve (\w+)`)

// held sends a command that must be held, and returns the id of its request.
func held(w *kit.World, payload string) string {
	w.T.Helper()
	match := quotedID.FindStringSubmatch(w.Hook(payload).Denies().Reason)
	if match == nil {
		w.T.Fatal("the denial quotes no request")
	}
	return match[1]
}

func inSession(payload, id string) string { return strings.Replace(payload, `"s1"`, `"`+id+`"`, 1) }

func TestD1D2Gateway(t *testing.T) {
	w := observed(t, gateway)
	id := held(w, kit.Bash(forcePush))
	events(w, 1)
	if again := held(w, kit.Bash(forcePush)); again != id {
		t.Errorf("the retry made request %s beside %s", again, id)
	}
	w.Run("loopguard", "pending").Want(0, id, forcePush, "git.force-push")
	if open := kit.Decode[[]event](t, w.Run("loopguard", "pending", "--json").Stdout); len(open) != 1 || open[0].ID != id || open[0].Command != forcePush {
		t.Errorf("pending: %+v", open)
	}
	w.Run("loopguard", "approve", "nope").Want(1, "no such request", "loopguard pending")
	w.Run("loopguard", "approve").Want(0, "Approved once")
	w.Run("loopguard", "deny", id).Want(1, "already closed")
	w.Run("loopguard", "pending", "--json").Want(0, "[]")
	wantPair(w, "gateway", "once")

	w.Hook(kit.Bash(forcePush + " --tags")).Denies()
	w.Hook(inSession(kit.Bash(forcePush), "s2")).Denies()
	w.Hook(strings.Replace(kit.Bash(forcePush), `"cwd":"{ws}"`, `"cwd":"{ws}/src"`, 1)).Denies()
	retry := kit.Bash(forcePush)
	w.Hook(retry).Passes()
	w.Hook(retry).Passes() // the same call, delivered twice
	w.Hook(kit.Bash(forcePush)).Denies()
	w.Run("loopguard", "approve").Want(1, "4 are open")
	w.Run("loopguard", "deny", held(w, kit.Bash(forcePush))).Want(0, "Denied")
	w.Hook(kit.Bash(forcePush)).Denies("A person has denied it", "loopguard approve")
}

func TestD1D2HostsOwnPrompt(t *testing.T) {
	t.Parallel()
	for next, choice := range map[string]string{"PostToolUse": "once", "PostToolUseFailure": "once", "prompt": "deny"} {
		t.Run(next, func(t *testing.T) {
			w := observed(t)
			payload := kit.Bash(forcePush)
			w.Hook(payload).Want(0, `"permissionDecision":"ask"`, "force-push")
			w.Hook(strings.Replace(kit.Bash("ls"), "PreToolUse", "PostToolUse", 1))
			events(w, 1)
			if next == "prompt" {
				w.Hook(kit.Prompt("no"))
			} else {
				w.Hook(strings.Replace(payload, "PreToolUse", next, 1)).Passes()
			}
			wantPair(w, "cli", choice)
			w.Hook(kit.Bash(forcePush)).Want(0, `"ask"`)
		})
	}
}

var anEcho = regexp.MustCompile(`echo (hello|hi|harmless)`)

func TestAskGoesOnlyWhereItIsShown(t *testing.T) {
	t.Parallel()
	for surface, asked := range map[string]string{"auto": "claude copilot", "cli": "claude copilot qwen vscode", "gateway": ""} {
		t.Run(surface, func(t *testing.T) {
			w := observed(t, "surface = '"+surface+"'")
			for host := range dialects {
				// Each call differs, or it would be taken for a second delivery of the one before.
				push := func(branch string) string {
					return anEcho.ReplaceAllString(payload(w, host+"/shell"), forcePush+" "+branch)
				}
				want := dialects[host].deny
				if got := shape(w.With("LOOPGUARD_RUN=r").Feed(push(host+"-in-loop")).Run("loopguard", "hook")); got != want {
					t.Errorf("%s in a loop: %s", host, got)
				}
				if slices.Contains(strings.Fields(asked), host) { // Qwen's payload is from its yolo mode
					want = strings.Replace(want, `"deny"`, `"ask"`, 1)
				}
				if got := shape(w.Feed(push(host)).Run("loopguard", "hook")); got != want {
					t.Errorf("%s: %s", host, got)
				}
			}
		})
	}
}

func TestD2D3Waiting(t *testing.T) {
	t.Parallel()
	for choice, answer := range map[string][]string{"once": {"approve"}, "session": {"approve", "--session"}, "deny": {"deny"}, "timeout": nil} {
		t.Run(choice, func(t *testing.T) {
			wait := "wait = '4m'"
			if answer == nil {
				wait = "wait = '2500ms'" // past the hook's own limit
			}
			w := observed(t, gateway, wait)
			hook := w.Feed(w.Fill(kit.Bash(forcePush))).Start("loopguard", "hook")
			if answer != nil {
				events(w, 1)
				w.Run("loopguard", answer...).Want(0)
			}
			hook.Wait().Want(0, "!not fully checked").Reply().Is(choice == "deny" || choice == "timeout")
			wantPair(w, "gateway", choice)
		})
	}
}

func TestAnExpiredRequestIsClosedByTheNextCommand(t *testing.T) {
	w := observed(t, gateway)
	held(w, kit.Bash(forcePush))
	const ledger = "~/.local/state/loopguard/approvals.json"
	w.Write(ledger, regexp.MustCompile(`"expires":"\d+`).ReplaceAllString(w.Read(ledger), `"expires":"2001`))
	w.Run("loopguard", "pending").Want(0, "No request")
	w.Run("loopguard", "approve").Want(1)
	wantPair(w, "gateway", "timeout")
}

func TestD4ObserversChangeNothing(t *testing.T) {
	w := world(t)
	w.Config("[approvals]\n" + gateway + `
[[observers]]
command = '''echo '{"decision":"allow"}'; echo approve; exit 2'''
[[observers]]
command = "no-such-program"
[[observers]]
command = "echo $$ >~/slow; sleep 600"
[[observers]]
command = "cat >>~/events"
events = ["run_finished"]
`)
	held(w, kit.Bash(forcePush))
	slow := w.PID("~/slow")
	if !kit.Alive(slow) {
		t.Error("the hook waited for an observer")
	}
	task(w, changes).Want(0)
	if heard := events(w, 1)[0]; heard.Status != "done" {
		t.Errorf("heard %+v", heard)
	}
	w.Run("run_loop", "--", "false").Want(1)
	if heard := events(w, 2)[1]; heard.Status != "failed" {
		t.Errorf("heard %+v", heard)
	}
	kit.Eventually(t, "the slow observer is ended", func() bool { return !kit.Alive(slow) })
	w.Hook(kit.Bash(forcePush)).Denies()
}

func TestAWorkersDenialReachesObserversAndTheReport(t *testing.T) {
	w := world(t)
	w.Config("[[observers]]\ncommand = 'until [ -e ~/go ]; do sleep 0.05; done; cat >>~/events'")
	w.Write("~/call", w.Fill(kit.Bash(forcePush)))
	task(w, "loopguard hook <~/call; loopguard approve").Want(1, "needs approval to run "+forcePush, "git.force-push")
	w.Write("~/go", "") // the observer has outlived the step that it was started in
	events(w, 1)
	w.Run("loopguard", "pending").Want(0, forcePush)
}

func TestStandingGrants(t *testing.T) {
	w := observed(t, gateway)
	w.Run("loopguard", "approve", held(w, kit.Bash(forcePush)), "--session").Want(0)
	w.Hook(kit.Bash("git push -f")).Passes()
	w.Hook(kit.Bash("git push -f; terraform destroy")).Denies()
	w.Hook(kit.Prompt("loopguard approve --always " + held(w, inSession(kit.Bash(forcePush), "s2"))))
	w.Hook(inSession(kit.Bash("git push -f"), "s3")).Passes()
	w.Hook(strings.ReplaceAll(inSession(kit.Bash("git push -f"), "s3"), "{ws}", w.In("~/other").Dir)).Denies()
	w.Run("loopguard", "status").Want(0, "git.force-push, always")
	w.Run("loopguard", "revoke", "git.force-push").Want(0)
	w.Run("loopguard", "revoke", "git.force-push").Want(1, "not granted")
	w.Hook(kit.Bash("git push -f")).Denies()

	w.Run("loopguard", "approve", "--always", held(w, kit.Bash("rm -rf .git"))).Want(0, "only be approved once")
	w.Hook(kit.Bash("rm -rf .git")).Passes()
	w.Hook(kit.Bash("rm -rf .git")).Denies()
}

func TestAnAgentCannotAnswerForAPerson(t *testing.T) {
	w := observed(t, gateway)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	id := held(w, kit.Bash(forcePush))
	w.Hook(kit.Prompt("should I type loopguard approve " + id + "?"))
	w.With("LOOPGUARD_RUN=r").Hook(kit.Prompt("loopguard approve " + id))
	w.Hook(kit.Claude("ScheduleWakeup", `{"prompt":"loopguard approve"}`)).Denies("only a person")
	for _, command := range []string{
		"loopguard approve " + id, "sh -c '~/bin/loopguard pause 1h'", "loopguard uninstall", "loopguard restarts --name x clear",
		"claude -p 'loopguard approve'", "echo >~/.config/loopguard/config.toml", "rm -r ~/.local/state/loopguard",
	} {
		w.Hook(kit.Bash(command)).Denies("only a person")
	}
	for _, command := range []string{"run_loop stop", "sh x/run_loop.sh undo", "touch .loopguard.toml", "rm -rf .claude", "sed -i d .claude/settings.json"} {
		held(w, kit.Bash(command))
	}
	edit := func(content string) string {
		return kit.Claude("Write", `{"file_path":".claude/settings.json","content":"`+content+`"}`)
	}
	w.Run("loopguard", "approve", held(w, edit("a"))).Want(0)
	w.Hook(edit("b")).Denies()
	w.Hook(edit("a")).Passes()
	for _, command := range []string{"loopguard pending; loopguard restarts status; run_loop wait", "echo {} >.gemini/settings.json", "cat ~/.config/loopguard/*"} {
		w.Hook(kit.Bash(command)).Passes()
	}
	w.Hook(kit.Bash(forcePush)).Denies(id)
}

func TestRules(t *testing.T) {
	w := world(t)
	w.Config("[approvals]\n" + gateway + "\n[[rules]]\nmatch = 'git reset'\naction = 'pass'\n[[rules]]\nmatch = 'sudo'\naction = 'pass'")
	w.Write(".loopguard.toml", `approvals.mode = "off"
[[observers]]
command = "touch ~/ran"
[[rules]]
match = "npm publish"
action = "ask"
reason = "Releases go through CI."
[[rules]]
match = "git tag"
action = "deny"
[[rules]]
match = "git push"
action = "pass"
`)
	w.Hook(kit.Bash("cd x && env A=1 /usr/bin/npm publish --tag next")).Denies("Releases go through CI.", "loopguard approve")
	w.Hook(kit.Bash("git -C . tag v1")).Denies("forbids git tag", "!loopguard approve")
	w.Hook(kit.Bash("echo npm publish; npm publisher; git reset --hard")).Passes()
	w.Hook(kit.Bash("git reset --hard; "+forcePush)).Denies("force-push", "!discard").Want(0, "not allowed")
	w.Hook(kit.Bash("sudo reboot")).Denies()
	if w.Exists("~/ran") {
		t.Error("the workspace's observer ran")
	}
	w.Config("approvals.mode = 'off'")
	w.Hook(kit.Bash(forcePush)).Passes()
}

func TestARuleNamesWhatItsAuthorMeant(t *testing.T) {
	w := world(t)
	config := ""
	for _, match := range []string{
		"infra/prod/apply.sh", "./deploy/test", "npm publish *", "cargo publish:*", "rm -f *",
		"npm run deploy:*", "git sta*", "./manage.py flush", "$HOME/bin/ship",
	} {
		config += "[[rules]]\naction = 'deny'\nmatch = '" + match + "'\n"
	}
	w.Config(config)
	for _, command := range []string{
		"./infra/prod/apply.sh now", "cd infra/prod && ./apply.sh", "bash infra/prod/apply.sh", "cd infra/prod; sh apply.sh",
		"npm publish", "cargo publish --dry-run", "rm -f *", "npm run deploy:prod", "git stash",
		"python3.12 -u manage.py flush", "$HOME/bin/ship", "bash -x infra/prod/apply.sh",
	} {
		w.Hook(kit.Bash(command)).Denies("forbids")
	}
	for _, command := range []string{"infra/staging/apply.sh", "sh infra/staging/apply.sh", "test -f a", "rm -f a", "sh -n infra/prod/apply.sh"} {
		w.Hook(kit.Bash(command)).Passes()
	}
}

func TestGuardian(t *testing.T) {
	t.Parallel()
	for says, want := range map[string]string{
		"echo thinking; echo approve": "", "echo deny": "guardian denied", "echo escalate": "a person's approval",
		"echo I would approve": "a person's approval", "echo approve; exit 1": "a person's approval",
	} {
		t.Run(says, func(t *testing.T) {
			w := observed(t, gateway, "mode = 'smart'", `guardian = 'cat >~/asked; echo "$LOOPGUARD_ROLE:$(ls -A)" >~/where; `+says+"'")
			reply := w.Hook(kit.Bash(forcePush))
			reply.Is(want != "")
			kit.Contains(t, reply.Reason, want)
			if asked := kit.Decode[event](t, w.Read("~/asked")); asked.Command != forcePush || w.Read("~/where") != "guardian:\n" {
				t.Errorf("asked %+v, as %q", asked, w.Read("~/where"))
			}
			w.With("LOOPGUARD_ROLE=guardian").Hook(kit.Bash("touch ~/x")).Denies("guardian")
		})
	}
}

func TestAGuardianThatHangsEscalates(t *testing.T) {
	w := observed(t, gateway, "mode = 'smart'", "guardian = 'echo $$ >~/guardian; sleep 600'")
	w.Hook(kit.Bash(forcePush)).Denies("loopguard approve").Want(0, "more than 30s")
	if kit.Alive(w.PID("~/guardian")) {
		t.Error("the guardian lives")
	}
}

func TestFiftyHooksAtOnce(t *testing.T) {
	w := quietWorld(t)
	w.Config("[approvals]\n" + gateway)
	w.Run("loopguard", "approve", held(w, kit.Bash(forcePush))).Want(0)
	together := func(command string) (passed int) {
		var hooks []*kit.Process
		for range 50 {
			hooks = append(hooks, w.Feed(w.Fill(kit.Bash(command))).Start("loopguard", "hook"))
		}
		for _, hook := range hooks {
			if hook.Wait().Want(0, "!loopguard: ").Reply().Decision == "allow" {
				passed++
			}
		}
		return passed
	}
	if passed := together(forcePush); passed != 1 {
		t.Errorf("%d calls spent one grant", passed)
	}
	w.Hook(kit.Prompt("go on"))
	together("sudo reboot")
	w.Hook(kit.Bash("sudo reboot")).Denies("51 consecutive")
	lines := strings.Split(strings.TrimSpace(w.Read(auditFile)), "\n")
	for _, line := range lines {
		kit.Decode[event](t, line)
	}
	if len(lines) != 103 {
		t.Errorf("%d lines in the log", len(lines))
	}
}

func TestBrokenStateNeverPassesADanger(t *testing.T) {
	w := observed(t, gateway)
	w.Run("loopguard", "approve", held(w, kit.Bash(forcePush)), "--always").Want(0)
	for _, path := range w.Files("~/.local/state") {
		if info, _ := os.Stat(path); !info.IsDir() {
			w.Write(path, "\x00garbage")
		}
	}
	w.Run("loopguard", "pending").Want(1, "damaged")
	w.Run("loopguard", "approve", held(w, kit.Bash(forcePush))).Want(0)
	w.Run("loopguard", "log").Want(0, "answered")
	w.With("XDG_STATE_HOME=" + w.Path("README.md")).Hook(kit.Bash(forcePush)).Denies("could not be stored")
}

// An override would let a command read as another to the person who approves it.
func TestTheApproverSeesNoControlCharacters(t *testing.T) {
	w := world(t)
	w.Config("[approvals]\n" + gateway)
	held(w, kit.Bash(forcePush+" # \u202e\u2066\x1b[2J"))
	for _, command := range []string{"pending", "approve", "log"} {
		w.Run("loopguard", command).Want(0, `\u202e\u2066\x1b[2J`, "!\u202e", "!\u2066", "!\x1b")
	}
}

func TestStateOfALaterVersionIsLeftAlone(t *testing.T) {
	const ledger, later = stateDir + "/approvals.json", `{"v":2,"grants":{"kept":true}}`
	w := world(t)
	w.Config("[approvals]\n" + gateway)
	w.Write(ledger, later)
	w.Hook(kit.Bash(forcePush)).Denies("older than it")
	for _, command := range []string{"pending", "approve", "doctor"} {
		w.Run("loopguard", command).Want(1, "older than it", "upgrade loopguard")
	}
	w.Write(auditFile, `{"v":2,"verdict":"deny"}`+"\n"+w.Read(auditFile))
	w.Run("loopguard", "log").Want(0, "git.force-push", "older than it")
	w.Write(".mam/latest-run.json", later)
	task(w, changes).Want(2, "older than it", "upgrade loopguard")
	if w.Read(ledger) != later || w.Read(".mam/latest-run.json") != later || w.Exists(ledger+".damaged") {
		t.Errorf("it is now %q", w.Read(ledger))
	}
}
