package agent

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestACheckoutIsTrustedAsTheUsersWorkspaceIs(t *testing.T) {
	for _, test := range []struct{ name, host, file, choices, want string }{
		{"trusted", "codex", "~/.codex/config.toml", "[projects.'ORIGIN']\ntrust_level = 'trusted'",
			`projects={"CHECKOUT"={trust_level="trusted"}}`},
		{"undecided", "codex", "~/.codex/config.toml", "", "!projects="},
		{"a trusted hook", "codex", "~/.codex/config.toml", "[hooks.state.'ORIGIN/.codex/hooks.json:stop:0:0']\ntrusted_hash = 'h'",
			`"CHECKOUT/.codex/hooks.json:stop:0:0"={trusted_hash="h"}`},
		{"a hook that is off", "codex", "~/.codex/config.toml",
			"[hooks.state.'ORIGIN/.codex/hooks.json:stop:0:0']\ntrusted_hash = 'h'\nenabled = false", "!hooks.json"},
		{"trusted", "gemini", "~/.gemini/trustedFolders.json", `{"ORIGIN":"TRUST_FOLDER"}`, "TRUST_WORKSPACE=true"},
		{"distrusted", "gemini", "~/.gemini/trustedFolders.json", `{"/":"TRUST_FOLDER","ORIGIN":"DO_NOT_TRUST"}`,
			"TRUST_WORKSPACE=false"},
		{"trusted", "copilot", "~/.copilot/config.json", `{"trustedFolders":["ORIGIN"]}`, "--trust-folder"},
		{"undecided", "copilot", "~/.copilot/config.json", `{}`, "!--trust-folder"},
		{"trusted", "qwen", "~/.qwen/trustedFolders.json", `{"ORIGIN":"TRUST_FOLDER"}`, "TRUSTED_FOLDERS_PATH="},
		{"undecided", "qwen", "~/.qwen/trustedFolders.json", `{}`, "!TRUSTED_FOLDERS_PATH="},
		{"trusted", "pi", "~/.pi/agent/trust.json", `{"ORIGIN":true}`, "--approve"},
		{"distrusted", "pi", "~/.pi/agent/trust.json", `{"/":true,"ORIGIN":false}`, "--no-approve"},
	} {
		t.Run(test.host+" "+test.name, func(t *testing.T) {
			w := enter(t)
			origin := w.In("~/origin").Dir
			fill := strings.NewReplacer("ORIGIN", origin, "CHECKOUT", w.Workspace).Replace
			w.Write("~/.qwen/settings.json", `{"security":{"folderTrust":{"enabled":true}}}`)
			w.Write(test.file, fill(test.choices))
			for _, mayWrite := range []bool{true, false} {
				kit.Contains(t, started(w, builtin(test.host), Task{Origin: origin, MayWrite: mayWrite}), fill(test.want))
			}
		})
	}
}
