package e2e

import (
	"os"
	"testing"

	"loopguard/test/kit"
)

func TestAFileThatTheHostWouldDropIsNamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, file, text, flaw string }{
		{"claude", ".claude/settings.json", `{"a":"//",/* mine */"b":1}`, "a comment"},
		{"claude", ".claude/settings.json", `{"a":[1,],"b":1}`, "a trailing comma"},
		{"claude", ".claude/settings.json", "\ufeff" + `{"a":"http://b,}" , "c":[ ], "d":[1 ] }`, ""},
		{"droid", ".factory/settings.json", "\ufeff{}", "a byte order mark"},
		{"qwen", ".qwen/settings.json", "{} // mine", ""},
		{"qwen", ".qwen/settings.json", `{"a":{"b":1 /* mine */ , }}`, "a trailing comma"},
	} {
		w := kit.New(t)
		w.Write(c.file, c.text)
		w.Write(".claude/settings.local.json", "{} // it holds no hook")
		exit, phrase := 0, "!drops"
		if c.flaw != "" {
			exit, phrase = 1, "drops a file that has "+c.flaw
		}
		w.Run("loopguard", "install", "--project", "--host", c.host).Want(0, phrase)
		w.Run("loopguard", "doctor").Want(exit, phrase)
		w.Run("loopguard", "validate").Want(exit, phrase)
	}
}

func TestUninstallSaysWhatStaysAndWhatElseItReaches(t *testing.T) {
	const plugin = ".kilo/plugins/loopguard.js"
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "codex").Want(0)
	w.Run("loopguard", "uninstall").Want(0, "Codex", "SKILL.md", "!Antigravity", "!note:")

	w.Run("loopguard", "install", "--project", "--host", "hermes").Want(0)
	w.Run("loopguard", "uninstall", "--project").Want(0, "for every project")

	w.Run("loopguard", "install", "--project", "--host", "kilo").Want(0)
	w.Write(plugin, w.Read(plugin)+"// mine\n")
	w.Run("loopguard", "uninstall").Want(0, plugin+" stays in use")
	kit.Contains(t, w.Read(plugin), "// mine")
}

func TestAProjectWhoseFileIsTheUsersLeavesTheirInstallAlone(t *testing.T) {
	const settings, skill = "~/.claude/settings.json", "~/.claude/skills/multi-agent-mux-loop/SKILL.md"
	w := world(t)
	w.Run("loopguard", "install", "--host", "claude", "--user").Want(0)
	installed := w.Read(settings)
	kit.Check(t, os.Symlink(w.Path(settings), w.In(".claude").Path("settings.json")))
	for _, project := range []*kit.World{w, w.In("~/")} {
		for _, command := range []string{"install", "uninstall"} {
			project.Run("loopguard", command, "--project", "--host", "claude").Want(0)
			if w.Read(settings) != installed || !w.Exists(skill) {
				t.Fatalf("%s in %s changed it", command, project.Dir)
			}
		}
		project.Run("loopguard", "doctor").Want(0, "!doubled")
	}
}
