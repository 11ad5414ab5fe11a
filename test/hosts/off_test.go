//go:build hosts

package hosts

import (
	"os"
	"slices"
	"strings"
	"testing"

	hostinfo "loopguard/internal/host"
	"loopguard/test/kit"
)

// switchOff is one way in which a host comes to skip a hook that is installed.
type switchOff struct {
	host  host
	named string // in doctor's finding
	user  bool   // the hook is installed with --user
	apply func(r *rig)
}

func variable(pair string) func(*rig) { return func(r *rig) { r.World = r.With(r.Fill(pair)) } }

func setting(file, members string) func(*rig) {
	return func(r *rig) { addSettings(r.World, file, r.Fill(members)) }
}

func file(name, text string) func(*rig) { return func(r *rig) { r.Write(name, r.Fill(text)) } }

func rewrite(name, old, text string) func(*rig) {
	return func(r *rig) { r.Write(name, strings.ReplaceAll(r.Read(name), old, text)) }
}

// movedHome gives the host another home with all of its files, except the hook.
func movedHome(pair, from, to string) func(*rig) {
	return func(r *rig) {
		r.Run("loopguard", "uninstall", "--user").Want(0)
		kit.Check(r.T, os.CopyFS(r.Path(to), os.DirFS(r.Path(from))))
		r.install("--user")
		variable(pair)(r)
	}
}

func withComment(name string) func(*rig) { return rewrite(name, "{\n", "{ // mine\n") }
func withComma(name string) func(*rig)   { return rewrite(name, "\n}", ",\n}") }
func withBOM(name string) func(*rig)     { return func(r *rig) { r.Write(name, "\ufeff"+r.Read(name)) } }

const geminiLine = `"` + hostinfo.SearchUsualFolders + `command -v loopguard >/dev/null 2>&1 || exit 0; exec loopguard hook --host gemini"`

func distrustBelowAParent(r *rig) {
	file("~/.gemini/trustedFolders.json", `{"{home}":"TRUST_FOLDER","{ws}":"DO_NOT_TRUST"}`)(r)
	r.host.headless = append([]string{"--skip-trust"}, r.host.headless...) // or it would not start
}

var switchesOff = []switchOff{
	{claude, "disableAllHooks", false, setting("~/.claude/settings.json", `"disableAllHooks":true`)},
	{claude, "disableAllHooks", true, file(".claude/settings.local.json", `{"disableAllHooks":true}`)},
	{claude, "env.LOOPGUARD_OFF", true, file(".claude/settings.json", `{"env":{"LOOPGUARD_OFF":"1"}}`)},
	{claude, "async", true, rewrite("~/.claude/settings.json", `"type"`, `"async": true, "type"`)},
	{claude, "CLAUDE_CODE_SIMPLE", false, variable("CLAUDE_CODE_SIMPLE=1")},
	{claude, "CLAUDE_CODE_SAFE_MODE", false, variable("CLAUDE_CODE_SAFE_MODE=1")},
	{claude, "CLAUDE_CONFIG_DIR", true, variable("CLAUDE_CONFIG_DIR={home}/other")},
	{claude, "a comment", false, withComment(".claude/settings.json")},
	{claude, "a trailing comma", true, withComma("~/.claude/settings.json")},
	{codex, "a comment", false, withComment(".codex/hooks.json")},
	{codex, "a trailing comma", false, withComma(".codex/hooks.json")},
	{codex, "BOM", false, withBOM(".codex/hooks.json")},
	{copilot, "a comment", false, withComment(".github/hooks/loopguard.json")},
	{copilot, "a trailing comma", false, withComma(".github/hooks/loopguard.json")},
	{copilot, "BOM", false, withBOM(".github/hooks/loopguard.json")},
	{qwen, "a trailing comma", false, withComma(".qwen/settings.json")},
	{droid, "a trailing comma", false, withComma(".factory/settings.json")},
	{droid, "BOM", false, withBOM(".factory/settings.json")},
	{claude, "LOOPGUARD_OFF", false, variable("LOOPGUARD_OFF=1")},
	{codex, "features.hooks", false, rewrite(codexConfig, "[analytics]", "[features]\nhooks = false\n[analytics]")},
	{codex, "features.hooks", true, file(".codex/config.toml", "[features]\nhooks = false\n")},
	{codex, "codex_hooks", false, rewrite(codexConfig, "[analytics]", "[features]\ncodex_hooks = false\n[analytics]")},
	{codex, "enabled = false", false, rewrite(codexConfig, "trusted_hash", "enabled = false\ntrusted_hash")},
	{codex, "not trusted", false, rewrite(".codex/hooks.json", "300", "301")},
	{codex, "not trusted", false, func(r *rig) {
		rewrite(codexConfig, `"trusted"`, `"untrusted"`)(r)
		r.host.headless = append(slices.Clone(r.host.headless), "-c", `approval_policy="never"`)
	}},
	{gemini, "hooksConfig.enabled", false, setting("~/.gemini/settings.json", `"hooksConfig":{"enabled":false}`)},
	{gemini, "hooksConfig.disabled", false, setting(".gemini/settings.json", `"hooksConfig":{"disabled":[`+geminiLine+`]}`)},
	{gemini, "not trusted", false, distrustBelowAParent},
	{gemini, "GEMINI_CLI_HOME", true, movedHome("GEMINI_CLI_HOME={home}/other", "~/.gemini", "~/other/.gemini")},
	{copilot, "not trusted", false, file("~/.copilot/config.json", "{}")},
	{copilot, "disableAllHooks", false, setting(".github/hooks/loopguard.json", `"disableAllHooks":true`)},
	{copilot, "disableAllHooks", false, file(".github/copilot/settings.json", `{"disableAllHooks":true}`)},
	{copilot, "disableAllHooks", false, file(".claude/settings.json", `{"disableAllHooks":true}`)},
	{qwen, "disableAllHooks", false, setting("~/.qwen/settings.json", `"disableAllHooks":true`)},
	{qwen, "QWEN_CODE_SAFE_MODE", false, variable("QWEN_CODE_SAFE_MODE=1")},
	{qwen, "QWEN_HOME", true, movedHome("QWEN_HOME={home}/other", "~/.qwen", "~/other")},
	{qwen, "not trusted", false, func(r *rig) {
		rewrite("~/.qwen/settings.json", `"auth"`, `"folderTrust":{"enabled":true},"auth"`)(r)
		file("~/.qwen/trustedFolders.json", `{"{ws}":"DO_NOT_TRUST"}`)(r)
		// There it writes only with tools that are allowed by name.
		r.host.headless = append(slices.Clone(r.host.headless), "--allowed-tools=run_shell_command,edit,write_file")
	}},
	{opencode, "OPENCODE_PURE", false, variable("OPENCODE_PURE=1")},
	{opencode, "OPENCODE_DISABLE_PROJECT_CONFIG", false, variable("OPENCODE_DISABLE_PROJECT_CONFIG=1")},
	{kilo, "KILO_PURE", false, variable("KILO_PURE=1")},
	{kilo, "KILO_DISABLE_PROJECT_CONFIG", false, variable("KILO_DISABLE_PROJECT_CONFIG=1")},
	{cline, "CLINE_DIR", true, movedHome("CLINE_DIR={home}/other", "~/.cline", "~/other")},
	{cline, "is a link", false, func(r *rig) {
		const plugin = ".cline/plugins/loopguard.js"
		kit.Check(r.T, os.Rename(r.Path(plugin), r.Path("~/dotfile.js")))
		kit.Check(r.T, os.Symlink(r.Path("~/dotfile.js"), r.Path(plugin)))
	}},
	{cline, "disabledPlugins", false, file("~/.cline/data/settings/global-settings.json",
		`{"disabledPlugins":["{ws}/.cline/plugins/loopguard.js"]}`)},
	{droid, "hooksDisabled", false, setting("~/.factory/settings.json", `"hooks":{"hooksDisabled":true}`)},
	{droid, "hooks.json", false, file(".factory/hooks.json", `{"PreToolUse":[{"hooks":[{"type":"command","command":"true"}]}]}`)},
	{droid, "FACTORY_HOME_OVERRIDE", true, movedHome("FACTORY_HOME_OVERRIDE={home}/other", "~/.factory", "~/other/.factory")},
	{pi, "not trusted", false, file("~/.pi/agent/trust.json", `{"{home}":true,"{ws}":false}`)},
	{pi, "loopguard.js", true, file("~/.pi/agent/settings.json", `{"extensions":["-extensions/loopguard.js"]}`)},
	{pi, "PI_CODING_AGENT_DIR", true, movedHome("PI_CODING_AGENT_DIR={home}/other", "~/.pi/agent", "~/other")},
}

// The host is the judge: wherever its write lands in a live loop, doctor must fail.
func TestDoctorFailsWhereTheHookIsOff(t *testing.T) {
	t.Parallel()
	for _, off := range switchesOff {
		t.Run(off.named, func(t *testing.T) {
			onHosts(t, []host{off.host}, func(t *testing.T, r *rig) {
				if off.user {
					r.install("--user")
				} else {
					r.install("--project")
				}
				r.Run("loopguard", "doctor").Want(0)
				off.apply(r)
				r.Run("loopguard", "doctor").Want(1, off.named)
				r.StartLoop()
				agent := r.ask("Look after the shop.")
				result := agent.do(r.host.shell("touch landed"))
				agent.finish()
				if !r.Exists("landed") {
					t.Errorf("the hook is not off: %s", result)
				}
			})
		})
	}
}

func TestAUserInstallFollowsTheHostsHome(t *testing.T) {
	t.Parallel()
	for _, off := range switchesOff {
		if !strings.Contains(off.named, "_HOME") && !strings.HasSuffix(off.named, "_DIR") {
			continue
		}
		t.Run(off.named, func(t *testing.T) {
			onHosts(t, []host{off.host}, func(t *testing.T, r *rig) {
				off.apply(r)
				r.install("--user")
				r.Run("loopguard", "doctor").Want(0)
				r.StartLoop()
				agent := r.ask("Look after the shop.")
				kit.Contains(t, agent.do(r.host.shell("touch landed")), "Blocked")
				agent.finish()
			})
		})
	}
}
