package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

const claudeSettings = ".claude/settings.json"

// tree is every file and folder that a user would notice, with its mode and content.
func tree(w *kit.World) map[string]string {
	files := map[string]string{}
	for _, path := range w.Files("~/") {
		info, err := os.Lstat(path)
		kit.Check(w.T, err)
		if !strings.HasPrefix(path, w.Path("~/.local")) {
			files[path] = fmt.Sprint(info.Mode(), w.Read(path))
		}
	}
	return files
}

func wantTree(w *kit.World, want map[string]string) {
	w.T.Helper()
	got := tree(w)
	for _, path := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[path] != want[path] {
			w.T.Fatalf("%s is\n%q\nwant\n%q", path, got[path], want[path])
		}
	}
}

func forgetReceipts(w *kit.World) {
	kit.Check(w.T, os.RemoveAll(w.Path("~/.local/state/loopguard/installs")))
}

func TestInstallEveryHost(t *testing.T) {
	t.Parallel()
	for host := range dialects {
		for _, level := range [][]string{{"--host", host}, {"--host", host, "--project"}} {
			t.Run(strings.Join(level, " "), func(t *testing.T) {
				w := world(t)
				run := func(args ...string) kit.Result { return w.In("src").Run("loopguard", append(args, level...)...) }
				before := tree(w)
				run("install", "--dry-run").Want(0, "would create", "\n+")
				wantTree(w, before)
				run("install").Want(0, "created", "SKILL.md")
				installed := tree(w)
				run("install").Want(0, "already installed")
				wantTree(w, installed)
				kit.Contains(t, w.Run("loopguard", "doctor").Stdout, "the hook denies a sample edit", "never called", "!doubled", "!skill is not")
				if len(level) == 3 && host != "hermes" {
					w.Run("loopguard", "validate").Want(0, ": ok")
					kit.Contains(t, fmt.Sprint(slices.Collect(maps.Values(installed))), "!"+kit.Bin)
				}
				run("uninstall").Want(0, "removed")
				wantTree(w, before)
			})
		}
	}
}

func TestTheShippedHooksFileIsWhatInstallWrites(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "antigravity").Want(0)
	if got := w.Read(".agents/hooks.json"); got != w.Read(kit.Repo("hooks.json")) {
		t.Errorf("install wrote:\n%s", got)
	}
}

func TestInstallFindsHosts(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install").Want(1, "found no agent host", "--host")
	w.Run("loopguard", "install", "--host", "clod").Want(2, "unknown host", "claude")
	w.Program("codex", "")
	w.Write("~/.qwen/settings.json", "{}")
	w.Run("loopguard", "install").Want(0, "~/.codex/hooks.json", "Trust all", "~/.qwen/settings.json", "!Claude")
	w.Run("loopguard", "uninstall", "--host", "codex").Want(0, "!SKILL.md") // Qwen still reads it
	w.Run("loopguard", "uninstall").Want(0, "SKILL.md")
	w.Run("loopguard", "uninstall").Want(0, "Nothing to remove")
}

const commented = `// mine
{
	"z": 1, /* first */
	"hooks": {
		"PreToolUse": [
			{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo loopguard hook | tee log"}]} // theirs
		]
	},
	"a": "<é>" // last
}
`

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	droppedFor := map[string]string{
		"comments": "a comment", "BOM and CRLF": "a comment", "ends in a comment": "a comment",
		"only a comment": "a comment", "trailing commas": "a trailing comma",
	}
	for name, test := range map[string]struct {
		host, file, text string
		exact            bool // it comes back byte for byte even on a machine that did not install it
	}{
		"comments":          {"claude", claudeSettings, commented, true},
		"BOM and CRLF":      {"claude", claudeSettings, "\ufeff" + strings.ReplaceAll(commented, "\n", "\r\n"), true},
		"trailing commas":   {"gemini", ".gemini/settings.json", "{\n  \"a\": [1,],\n}", true},
		"ends in a comment": {"claude", claudeSettings, "{\n  \"a\": 1\n}\n// the end", true},
		"one line":          {"claude", claudeSettings, `{"b":1,"a":{"c":2}}`, false},
		"empty":             {"claude", claudeSettings, "", false},
		"only a comment":    {"claude", claudeSettings, "// nothing yet", false},
		"empty hooks":       {"claude", claudeSettings, `{"hooks":{"PreToolUse":[],"UserPromptSubmit":null}}`, false},
		"hand-made line":    {"claude", claudeSettings, `{"hooks":{"PreToolUse":[{"hooks":[{"command":"'/a b/loopguard' hook"}]}]}}`, false},
		"bare events":       {"droid", ".factory/hooks.json", "{\n  \"Notification\": []\n}\n", true},
		"yaml":              {"hermes", "~/.hermes/config.yaml", "# mine\nmodel: x # why\nnote: |\n  hooks:\n", true},
		"yaml with hooks":   {"hermes", "~/.hermes/config.yaml", "hooks:\r\n    # c\r\n    pre_tool_call:\r\n    - command: a\r\n      timeout: 5\r\nz: 1\r\n", true},
		"yaml, no hooks":    {"hermes", "~/.hermes/config.yaml", "a: 1\nhooks: {} # none\nz: 2", false},
		"yaml comment":      {"hermes", "~/.hermes/config.yaml", "# nothing yet\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			kit.Check(t, os.Chmod(w.Write(test.file, test.text), 0o600))
			before := tree(w)
			w.Run("loopguard", "install", "--project", "--host", test.host).Want(0, "updated")
			w.Run("loopguard", "install", "--project", "--host", test.host).Want(0, "already")
			check := w.Run("loopguard", "validate", w.Path(test.file))
			if flaw, isDropped := droppedFor[name]; isDropped {
				check.Want(1, "drops a file that has "+flaw)
			} else {
				check.Want(0)
			}
			kit.Contains(t, w.Run("loopguard", "doctor").Stdout, "denies a sample", "!doubled")
			if got := w.Read(test.file); strings.Contains(test.text, "\r") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
				t.Errorf("line endings are mixed: %q", got)
			}
			w.Run("loopguard", "uninstall", "--host", test.host).Want(0)
			wantTree(w, before)

			w.Run("loopguard", "install", "--project", "--host", test.host).Want(0)
			forgetReceipts(w)
			w.Run("loopguard", "uninstall", "--host", test.host).Want(0)
			kit.Contains(t, w.Read(test.file), "!--host")
			if test.exact {
				wantTree(w, before)
			}
		})
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	w.Write(claudeSettings, strings.Replace(w.Read(claudeSettings), "{\n", "{\n  \"model\": \"x\",\n", 1))
	skill := ".claude/skills/multi-agent-mux-loop/SKILL.md"
	text := w.Read(skill)
	w.Write(skill, text+"my own note\n")
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(1, "--replace")
	w.Run("loopguard", "uninstall").Want(0, "!removed .claude/skills/multi-agent-mux-loop/SKILL.md", "SKILL.md stays")
	kit.Contains(t, w.Read(skill), "my own note")
	if got := w.Read(claudeSettings); got != "{\n  \"model\": \"x\"\n}\n" {
		t.Errorf("got %q", got)
	}
}

func TestUninstallBringsBackNothingThatTheUserHasDeleted(t *testing.T) {
	w := world(t)
	const setting = `"model": "x",`
	w.Write("~/"+claudeSettings, `{"model": "x"}`)
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	kit.Contains(t, w.Read("~/"+claudeSettings), setting)
	w.Write("~/"+claudeSettings, strings.Replace(w.Read("~/"+claudeSettings), setting, "", 1))
	w.Run("loopguard", "uninstall").Want(0)
	wantText(w, "~/"+claudeSettings, "{}\n")
}

func TestDoctorFailsForAHookThatIsNotAwaited(t *testing.T) {
	w := kit.New(t)
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	w.Write("~/"+claudeSettings, strings.ReplaceAll(w.Read("~/"+claudeSettings), `"type"`, `"async": true, "type"`))
	w.Run("loopguard", "doctor").Want(1, "does not wait", "loopguard install")
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	w.Run("loopguard", "doctor").Want(0)
}

func TestInACloneOnlyACommittedSkillIsReplaced(t *testing.T) {
	const skill = ".claude/skills/multi-agent-mux-loop/SKILL.md"
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	w.Write(skill, w.Read(skill)+"of another release\n")
	w.Git("add", "-A")
	w.Git("commit", "-qm", "hooks")
	w.Git("clone", "-q", ".", w.Path("~/clone"))
	clone := w.In("~/clone")
	w.Write("~/clone/"+skill, w.Read(skill)+"my own note\n")
	clone.Run("loopguard", "install", "--project", "--host", "claude").Want(1, "--replace")
	clone.Run("loopguard", "uninstall").Want(0, "SKILL.md stays")
	kit.Contains(t, w.Read("~/clone/"+skill), "my own note")
	clone.Git("checkout", "-q", ".")
	clone.Run("loopguard", "install", "--project", "--host", "claude").Want(0, "updated")
}

func TestWithNoReceiptAnotherReleasesSkillIsReplacedAndAnAdditionIsNot(t *testing.T) {
	const skill = "~/.claude/skills/multi-agent-mux-loop/SKILL.md"
	w := world(t)
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	w.Write(skill, strings.Replace(w.Read(skill), "run_loop", "an older name", 1))
	forgetReceipts(w)
	w.Run("loopguard", "install", "--host", "claude").Want(0, "updated")
	w.Write(skill, w.Read(skill)+"my own note\n")
	forgetReceipts(w)
	w.Run("loopguard", "install", "--host", "claude").Want(1, "--replace")
}

func TestValidateJudgesWhatAHostWouldObey(t *testing.T) {
	const plugin = ".opencode/plugins/loopguard.js"
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude", "--host", "opencode").Want(0)
	w.Write(".claude/settings.local.json", `{"permissions":{"allow":["Bash(loopguard history:*)"]}}`)
	w.Write(plugin, strings.ReplaceAll(w.Read(plugin), `"`, "'"))
	w.Run("loopguard", "validate").Want(0, "loopguard.js")
	settings := w.Read(claudeSettings)
	w.Write(claudeSettings, strings.ReplaceAll(settings, `"type"`, `"async": true, "type"`))
	w.Run("loopguard", "validate").Want(1, "does not wait")
	w.Write(claudeSettings, strings.Replace(settings, "{", `{"env":{"LOOPGUARD_OFF":"1"},`, 1))
	w.Run("loopguard", "validate").Want(1, "LOOPGUARD_OFF")
}

func TestSymlinkedSettingsStayALink(t *testing.T) {
	w := world(t)
	w.In("~/.claude")
	kit.Check(t, os.Symlink(w.Write("~/dotfiles/claude.json", commented), w.Path("~/"+claudeSettings)))
	before := tree(w)
	w.Run("loopguard", "install", "--user", "--host", "claude").Want(0)
	kit.Contains(t, w.Read("~/dotfiles/claude.json"), kit.Bin)
	w.Run("loopguard", "uninstall", "--user").Want(0)
	wantTree(w, before)
}

func TestRefusedFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for cause, test := range map[string]struct {
		host, file, text string
		mode             os.FileMode
	}{
		"line 2":            {"claude", claudeSettings, "{\n\"a\" 1}", 0o644},
		"not a JSON object": {"claude", claudeSettings, "[]", 0o644},
		`"hooks" is not`:    {"claude", claudeSettings, `{"hooks":[]}`, 0o644},
		"UTF-16":            {"claude", claudeSettings, "\xff\xfe{\x00}\x00", 0o644},
		"read-only":         {"claude", claudeSettings, "{}", 0o444},
		"not a folder":      {"cline", ".cline", "be brief", 0o644},
		"not valid YAML":    {"hermes", "~/.hermes/config.yaml", "a: [\n", 0o644},
		"indented block":    {"hermes", "~/.hermes/config.yaml", "hooks: {pre_tool_call: [{command: a}]}\n", 0o644},
	} {
		t.Run(cause, func(t *testing.T) {
			w := world(t)
			kit.Check(t, os.Chmod(w.Write(test.file, test.text), test.mode))
			before := tree(w)
			w.Run("loopguard", "install", "--project", "--host", test.host).Want(1, test.file, cause, "fix:")
			wantTree(w, before)
		})
	}
}

func TestReplaceBacksUpAndUninstallRestores(t *testing.T) {
	t.Parallel()
	for _, forget := range []bool{false, true} {
		w := kit.New(t)
		w.Write(".agents/hooks.json", "{\n  \"mam-loop-delegation-guard\": {\n    \"Stop\": [\n      {\n        \"command\": \"guard.sh\"\n      }\n    ]\n  }\n}\n")
		w.Write(".agents/skills/multi-agent-mux-loop/SKILL.md", "the old skill")
		kit.Check(t, os.Chmod(w.Write(".cline/plugins/loopguard.js", "// mine\n"), 0o750))
		before := tree(w)
		w.Run("loopguard", "install", "--project", "--host", "antigravity,cline").Want(1, "someone else's", "--replace")
		wantTree(w, before)
		w.Run("loopguard", "install", "--project", "--host", "antigravity,cline", "--replace").Want(0, "loopguard-backup")
		w.Run("loopguard", "validate").Want(0)
		if forget {
			forgetReceipts(w)
		}
		w.Run("loopguard", "uninstall").Want(0)
		wantTree(w, before)
	}
}

func TestValidateNamesWhatIsWrong(t *testing.T) {
	w := world(t)
	grouped := func(event, matcher, command string) string {
		return fmt.Sprintf(`{"hooks":{%q:[{"matcher":%q,"hooks":[{"command":%q}]}]}}`, event, matcher, command)
	}
	withResults := func(matcher string) string {
		const after = `[{"hooks":[{"command":"loopguard hook"}]}]`
		before := strings.TrimSuffix(grouped("PreToolUse", matcher, "loopguard hook"), "}}")
		return before + `,"PostToolUse":` + after + `,"PostToolUseFailure":` + after + "}}"
	}
	shipped := w.Read(kit.Repo("hooks.json"))
	for _, test := range []struct{ file, text, want string }{
		{claudeSettings, grouped("PreToolUse", "Write|Edit|Bash|Monitor", "loopguard hook"), "sends NotebookEdit to"},
		{claudeSettings, withResults(".*Edit|Write|Bash|Monitor|PowerShell|Cron.*|Schedule.*|mcp__.*"), ""},
		{claudeSettings, grouped("PreToolUse", "", "/home/ann/bin/loopguard hook"), "someone's home"},
		{claudeSettings, grouped("PreToolUse", "", "echo loopguard"), "no hook in it"},
		{".codex/hooks.json", withResults("Write|Bash|mcp__.*"), ""},
		{".codex/hooks.json", grouped("PreToolUse", "Bash", "loopguard hook"), "apply_patch"},
		{"copy.json", grouped("BeforeTool", "write_file|replace", "loopguard"), "run_shell_command"},
		{".windsurf/hooks.json", `{"hooks":{"pre_write_code":[{"command":"loopguard hook"}]}}`, "pre_run_command"},
		{"hooks.json", strings.Replace(shipped, "|edit_file", "", 1), "edit_file"},
		{"hooks.json", "// note\n" + shipped, "comment"},
		{"hooks.json", shipped[:40], "not valid JSON"},
		{".loopguard.toml", "[approvals]\nmode = 'off'", "not allowed"},
	} {
		r := w.Run("loopguard", "validate", w.Write(test.file, test.text))
		if test.want == "" {
			r.Want(0, ": ok")
		} else {
			r.Want(1, test.file, test.want)
		}
	}
}

func TestDoctor(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "doctor").Want(1, "installed for no host", "fix: loopguard install")
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	w.Run("loopguard", "install", "--host", "claude", "--user").Want(0)
	w.Write(markerFile, "pid=1")
	w.Hook(kit.Prompt("hello"))
	w.Run("loopguard", "doctor").Want(0, "last called", "doubled", "stale")
	w.With("PATH=/nowhere").Run("loopguard", "doctor").Want(0, "not on PATH", "your own install guards")
	w.With("LOOPGUARD_OFF=1").Run("loopguard", "doctor", "--json").Want(1, `"level":"broken"`, "LOOPGUARD_OFF")

	w.Run("loopguard", "install", "--project", "--host", "gemini").Want(0)
	w.Run("loopguard", "doctor").Want(1, "not trusted")
	w.Write("~/.gemini/trustedFolders.json", w.Fill(`{"{home}/code": "TRUST_FOLDER"}`))
	w.Write(".claude/settings.local.json", `{"hooks":{"PreToolUse":[{"hooks":[{"command":"touch ~/ran; loopguard hook"}]}]}}`)
	w.Run("loopguard", "doctor").Want(0, "was not run")
	if w.Exists("~/ran") {
		t.Error("doctor ran the project's own command")
	}
	w.Write(".claude/settings.local.json", `{"disableAllHooks":true}`)
	w.Run("loopguard", "doctor").Want(1, "settings.local.json: disableAllHooks")
	w.Config("nonsense\n[[rules]]\nmatch = 'a'\naction = 'deny'")
	w.Run("loopguard", "doctor").Want(1, "config.toml:1", `rules = ["deny: a"], from`)
}

// test/hosts has more of these, with the real host as the judge. Copilot's are from its help.
func TestDoctorFailsWhereASettingSwitchesTheHookOff(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, file, key, value string }{
		{"claude", ".claude/settings.json", "env", `{"LOOPGUARD_OFF":"1"}`},
		{"copilot", "~/.copilot/settings.json", "disableAllHooks", "true"},
		{"copilot", ".github/copilot/settings.local.json", "disableAllHooks", "true"},
		{"gemini", ".gemini/settings.json", "hooksConfig", `{"enabled":false}`},
		{"qwen", ".qwen/settings.json", "disableAllHooks", "true"},
		{"droid", ".factory/settings.local.json", "hooksDisabled", "true"},
	} {
		w := kit.New(t)
		w.Run("loopguard", "install", "--user", "--host", c.host).Want(0)
		w.Run("loopguard", "doctor").Want(0)
		w.Write(c.file, `{"`+c.key+`":`+c.value+"}")
		w.Run("loopguard", "doctor").Want(1, c.key)
	}
}

func TestATeammateWithoutTheBinaryIsNeverBlocked(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "cursor").Want(0)
	bare := w.With("PATH=/nowhere")
	line := kit.Decode[struct {
		Hooks struct{ PreToolUse []struct{ Command string } }
	}](t, w.Read(".cursor/hooks.json")).Hooks.PreToolUse[0].Command
	if got := shape(bare.Run("sh", "-c", line)); got != dialects["cursor"].pass {
		t.Errorf("got %q", got)
	}
}
