package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestDoctorCountsAnyCall(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "droid").Want(0)
	w.Run("loopguard", "doctor").Want(0, "never called")
	w.Hook(payload(w, "droid/shell"), "--host", "droid")
	record := w.Run("sh", "-c", "cat ~/.local/state/loopguard/hosts/*").Stdout
	w.Hook(payload(w, "droid/shell"), "--host", "droid")
	w.Run("sh", "-c", "cat ~/.local/state/loopguard/hosts/*").Want(0, record) // only the first is written
	w.Run("loopguard", "doctor").Want(0, "droid: last called", "!never called")

	teammate := kit.New(t)
	teammate.Write(".factory/settings.json", w.Read(".factory/settings.json"))
	teammate.Hook(strings.Replace(payload(w, "droid/shell"), "PreToolUse", "PostToolUse", 1), "--host", "droid")
	teammate.Run("loopguard", "doctor").Want(0, "droid: last called")
}

func TestDoctorShowsWhereEachSettingIsFrom(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	w.Config("[loop]\nworker = 'codex'\nmax_rounds = 5\nprotect = ['a']\ntimeout = 'long'\n" +
		"[[observers]]\ncommand = 'TOKEN=hunter22 notify'")
	w.Write(".loopguard.toml", "[approvals]\nmode = 'off'\n[loop]\nworker = 'qwen'\nprotect = ['b']\nreviewer = 'pi'")
	const user = "~/.config/loopguard/config.toml"
	w.Run("loopguard", "doctor").Want(0,
		`loop.worker = "codex", from `+user+":2\n", ".loopguard.toml:4: loop.worker",
		"loop.max_rounds = 5, from "+user+":3",
		`loop.protect = ["a", "b"], from `+user+":4 and .loopguard.toml:5",
		`loop.reviewers = ["pi"], from .loopguard.toml:6`,
		`[loop] by default: timeout = "30m"`, `[approvals] by default: mode = "manual"`, "notify", "!hunter22")
}

func TestWindsurfsNewerFileAndDevin(t *testing.T) {
	const theirs = `{"hooks":{"pre_read_code":[{"command":"mine"}]}}`
	w := world(t)
	w.Write(".devin/hooks.json", "{}")
	w.Write(".windsurf/hooks.json", theirs)
	w.Run("loopguard", "install", "--project", "--host", "windsurf").Want(0, ".windsurf/hooks.json", ".devin/hooks.v1.json")
	kit.Contains(t, w.Read(".devin/hooks.v1.json"), "|exec|", `!"hooks": {`)
	w.Run("loopguard", "doctor").Want(0)
	w.Write(".devin/hooks.json", theirs)
	w.Run("loopguard", "doctor").Want(1, ".windsurf/hooks.json has the hook, but it reads .devin/hooks.json")
	w.Run("loopguard", "install", "--project", "--host", "windsurf").Want(0, "updated .devin/hooks.json")
	w.Run("loopguard", "doctor").Want(0)
	w.Run("loopguard", "validate").Want(0, ".devin/hooks.json: ok")
	w.Run("loopguard", "uninstall", "--host", "windsurf").Want(0)
	if w.Read(".devin/hooks.json") != theirs || w.Read(".windsurf/hooks.json") != theirs || w.Exists(".devin/hooks.v1.json") {
		t.Errorf("left: %q", w.Files("."))
	}
}

func TestClinesHookFilesAreRemovedIfLoopguardWroteThem(t *testing.T) {
	const script = "#!/bin/sh\n# Installed by loopguard; \"loopguard uninstall\" removes it.\n" +
		"command -v loopguard >/dev/null 2>&1 || exit 0; exec loopguard hook --host cline\n"
	t.Parallel()
	for _, command := range []string{"install", "uninstall"} {
		w := kit.New(t)
		w.Write(".clinerules/hooks/PreToolUse", script)
		w.Write(".clinerules/hooks/UserPromptSubmit", "#!/bin/sh\nmine\n")
		w.Write("~/Documents/Cline/Hooks/UserPromptSubmit", script)
		w.Run("loopguard", "doctor").Want(1, "loopguard install --host cline")
		w.Run("loopguard", command, "--host", "cline", "--project").Want(0, "removed .clinerules/hooks/PreToolUse", "!Documents")
		kit.Contains(t, w.Read(".clinerules/hooks/UserPromptSubmit"), "mine")
		w.Run("loopguard", command, "--host", "cline", "--user").Want(0, "removed ~/Documents/Cline/Hooks/UserPromptSubmit")
	}
}
