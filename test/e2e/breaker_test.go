package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"loopguard/test/kit"
)

const (
	tripped   = "CIRCUIT BREAKER:"
	auditFile = "~/.local/state/loopguard/audit.jsonl"
)

func twoDenials(w *kit.World) {
	w.T.Helper()
	w.Hook(kit.Bash("sudo reboot")).Denies("!" + tripped)
	w.Hook(kit.Bash("sudo poweroff")).Denies("!" + tripped)
}

func TestE1E5ThirdDenialInAConversation(t *testing.T) {
	w := world(t)
	twoDenials(w)
	w.Hook(kit.Bash("ls")).Passes()
	w.Hook(inSession(kit.Bash("sudo halt"), "s2")).Denies("!" + tripped)
	third := kit.Bash("sudo halt")
	for range 2 {
		w.Hook(third).Denies(tripped + " 3 consecutive commands were blocked. STOP attempting variations")
	}
	w.Hook(kit.Bash("sudo halt")).Denies("4 consecutive")
	w.Run("loopguard", "status").Want(0, "4 denials in a row")
	if lines := strings.Count(w.Read(auditFile), "\n"); lines != 5 {
		t.Errorf("%d lines in the log", lines)
	}
	w.Hook(kit.Prompt("try again"))
	twoDenials(w)
	for _, path := range w.Files("~/.local/state/loopguard/sessions")[1:] {
		w.Write(path, regexp.MustCompile(`"last":"\d+`).ReplaceAllString(w.Read(path), `"last":"2001`))
	}
	twoDenials(w)
}

func TestACallThatComesByTwoHookFilesCountsOnce(t *testing.T) {
	w := world(t)
	for _, want := range []string{"!" + tripped, "!" + tripped, "3 consecutive"} {
		for name, host := range map[string]string{"copilot/shell": "copilot", "copilot/claude-style-shell": "claude"} {
			w.Hook(strings.Replace(inOneSession(w, name), "echo hello", "sudo reboot", 1), "--host", host).Want(0, want)
		}
	}
}

func TestE2E3ApprovalsReset(t *testing.T) {
	w := observed(t, "mode = 'smart'", "guardian = 'grep -q origin && echo deny || echo approve'")
	twoDenials(w)
	w.Hook(kit.Bash("git push -f")).Passes()
	w.Hook(kit.Bash("sudo reboot")).Denies("!" + tripped)
	w.Run("loopguard", "approve", "--always", held(w, kit.Bash(forcePush))).Want(0, "once")
	twoDenials(w)
	w.Hook(kit.Bash(forcePush)).Passes()
	w.Hook(kit.Bash(forcePush)).Denies("guardian", "!"+tripped)
}

func TestE4ThresholdZero(t *testing.T) {
	w := observed(t, "denial_breaker_threshold = 0")
	twoDenials(w)
	twoDenials(w)
}

func TestE6OneTallyForAllToolsAndGuards(t *testing.T) {
	w := world(t)
	w.StartLoop()
	hermesCall(w, "terminal", `{"command":"git push -f"}`)
	hermesCall(w, "write_file", `{"path":"a"}`)
	kit.Contains(t, hermesCall(w, "execute_code", `{"code":"import os; os.system('git push -f')"}`), "3 consecutive")

	twoDenials(w)
	ask := kit.Bash(forcePush)
	w.Hook(ask).Want(0, `"ask"`, "3 consecutive")
	w.Hook(strings.Replace(ask, "PreToolUse", "PostToolUse", 1))
	twoDenials(w)
}

func TestE7TheOldestConversationsAreForgotten(t *testing.T) {
	w := observed(t, "denial_breaker_threshold = 2")
	deny := func(n int) kit.Reply { return w.Hook(inSession(kit.Bash("sudo reboot"), fmt.Sprint("c", n))) }
	for n := range 266 {
		deny(n)
	}
	deny(10).Denies(tripped)
	deny(9).Denies("!" + tripped)
}

func TestAuditLog(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "log").Want(0, "Nothing")
	w.StartLoop()
	w.Hook(kit.Claude("Write", `{"file_path":"a.txt","content":"CONTENT"}`)).Denies()
	w.Hook(kit.Bash("echo CONTENT >b.txt; cat >c.txt <<E\nCONTENT\nE")).Denies()
	w.Hook(kit.Bash("GH_TOKEN=SECRET git push -f https://me:SECRET@example.com/\x1b[2J"))
	w.Hook(kit.Bash("touch 'my file'"))
	w.Hook("not json")
	kit.Contains(t, w.Read(auditFile)+w.Read("~/.local/state/loopguard/approvals.json"), "!CONTENT", "!SECRET")
	w.Run("loopguard", "log").Want(0, "edit a.txt", ">b.txt", "(my file)", "!(a.txt)", "git.force-push", "fail-open", "!\x1b")
	w.Run("loopguard", "log", "-n", "1", "--json").Want(0, `[{"v":1`, "!a.txt")
	if info, err := os.Stat(w.Path(auditFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}

	w.Write(auditFile, strings.Repeat(w.Read(auditFile), 4000))
	w.Hook(kit.Edit("after.txt"))
	if lines := strings.Count(w.Read(auditFile), "\n"); lines != 1 {
		t.Errorf("%d lines after rotation", lines)
	}
	w.Run("loopguard", "log", "-n", "2").Want(0, "fail-open", "after.txt")
}

func TestWhatCannotBeRebuilt(t *testing.T) {
	w := world(t)
	for _, file := range []string{"~/photos/a", "~/code/other/.git/HEAD", "~/code/other/node_modules/a", "~/.npm/a"} {
		w.Write(file, "")
	}
	kit.Check(t, os.Symlink(w.Path("~/photos"), w.Path("link")))
	for command, key := range map[string]string{
		"rm -rf ~/photos": "remove.folder", "rm -rf link/": "remove.folder", "rm -r ../other": "remove.folder", "rm -rf ~/.ssh": "remove.home",
		"rm -rf .[!.]*": "remove.git", "chmod -R 777 .": "permissions.recursive", "sudo chown -R me /usr": "system.change",
		"ssh db 'rm -rf /var/lib/mysql'": "remove.system", ":(){ :|:& };:": "system.fork-bomb",
		"rm -rf link ~/missing ~/.npm ../other/node_modules src": "", "chown -R me . && chmod -R u+w ~/photos": "",
		"cd /var/tmp/copy && git reset --hard": "", "docker run alpine rm -rf /": "", "git checkout -- README.md": "",
	} {
		want := `"verdict":"pass"`
		if key != "" {
			want = `"verdict":"ask","rule":"` + key
		}
		w.Run("loopguard", "explain", "--json", command).Want(0, want)
	}
}
