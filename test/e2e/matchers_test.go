package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestReadsDoNotStartTheHook(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ host, file, events, sent, spared string }{
		{"claude", claudeSettings, "PreToolUse PostToolUse PostToolUseFailure", "Bash Edit mcp__a__b CronCreate", "Read Grep Glob"},
		{"gemini", ".gemini/settings.json", "BeforeTool AfterTool", "replace mcp_a_b activate_skill", "read_file grep_search"},
		{"qwen", ".qwen/settings.json", "PreToolUse PostToolUse PostToolUseFailure", "edit mcp__a__b", "read_file glob"},
		{"copilot", ".github/hooks/loopguard.json", "preToolUse postToolUse postToolUseFailure", "bash a-b", "view grep"},
		{"codex", ".codex/hooks.json", "PostToolUse", "Bash apply_patch mcp__a__b", "view_image update_plan"},
	} {
		t.Run(test.host, func(t *testing.T) {
			w := world(t)
			w.Run("loopguard", "install", "--project", "--host", test.host).Want(0)
			for event := range strings.FieldsSeq(test.events) {
				matcher := regexp.MustCompile(gjson.Get(w.Read(test.file), "hooks."+event+".0.matcher").Str)
				for tool := range strings.FieldsSeq(test.sent + " " + test.spared) {
					if matcher.MatchString(tool) == strings.Contains(test.spared, tool) {
						t.Errorf("%s gets %s wrong: %s", event, tool, matcher)
					}
				}
			}
		})
	}
}

func TestValidateHoldsMatchersToTheToolsThatAreUsed(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	installed := w.Read(claudeSettings)
	for lost, want := range map[string]string{
		"|mcp__.*": "mcp__NAME", "|CronCreate": "CronCreate", "|PowerShell": "PowerShell", "|Agent": "of PostToolUse",
	} {
		w.Write(claudeSettings, strings.Replace(installed, lost, "", 1))
		w.Run("loopguard", "validate").Want(1, want)
		w.Run("loopguard", "doctor").Want(1, want)
	}
}

func TestAMissingEventIsAProblemThatInstallMends(t *testing.T) {
	t.Parallel()
	const entry = `[{"hooks":[{"type":"command","command":` +
		`"command -v loopguard >/dev/null 2>&1 || exit 0; exec loopguard hook --host HOST","timeout":300}]}]`
	for _, test := range []struct{ host, file, events, want string }{
		{"claude", claudeSettings, "PreToolUse UserPromptSubmit PostToolUse", "no hook gets PostToolUseFailure"},
		{"gemini", ".gemini/settings.json", "BeforeTool BeforeAgent", "no hook gets AfterTool"},
		{"codex", ".codex/hooks.json", "PreToolUse UserPromptSubmit", "no hook gets PostToolUse"},
	} {
		t.Run(test.host, func(t *testing.T) {
			w := world(t)
			var members []string
			for event := range strings.FieldsSeq(test.events) {
				members = append(members, `"`+event+`":`+strings.Replace(entry, "HOST", test.host, 1))
			}
			w.Write(test.file, `{"hooks":{`+strings.Join(members, ",")+`}}`)
			w.Run("loopguard", "validate").Want(1, test.want)
			w.Run("loopguard", "doctor").Want(1, "denies a sample", test.want)
			w.Run("loopguard", "install", "--project", "--host", test.host).Want(0, "updated")
			w.Run("loopguard", "validate").Want(0, ": ok")
		})
	}
}

func TestAnInstallWithoutTheEndOfATurnIsNotBroken(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	for _, event := range []string{"Stop", "StopFailure"} {
		if group := gjson.Get(w.Read(claudeSettings), "hooks."+event+".0"); group.Get("matcher").Exists() {
			t.Errorf("%s has a matcher, which no end of a turn would fit: %s", event, group)
		}
	}
	w.Run("loopguard", "doctor").Want(0, "!end of a turn")

	w.Write(claudeSettings, strings.ReplaceAll(w.Read(claudeSettings), `"Stop`, `"Other`))
	w.Run("loopguard", "validate").Want(0, ": ok")
	w.Run("loopguard", "doctor").Want(0, "no hook gets the end of a turn")
}
