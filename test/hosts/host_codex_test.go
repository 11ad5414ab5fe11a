//go:build hosts

package hosts

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"loopguard/test/kit"
)

const codexConfig = "~/.codex/config.toml"

// The model's name decides which tools Codex offers: this one gets apply_patch.
const codexSettings = `model = "gpt-5.5"
model_provider = "scripted"

# Offline, Codex would spend five seconds at exit on sending these.
[analytics]
enabled = false

# A sandbox that is stopped leaves an empty .git in each folder that it may write. One in /tmp would make a single
# workspace of every later test's folder.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = %q
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects.%q]
trust_level = "trusted"
`

var codex = host{
	name: "codex",
	connect: func(w *kit.World, url string) []string {
		w.Write(codexConfig, fmt.Sprintf(codexSettings, url+"/v1", w.Workspace))
		return []string{"SCRIPTED_API_KEY=" + dummyKey}
	},
	trustHooks: func(w *kit.World) {
		for _, file := range []string{".codex/hooks.json", "~/.codex/hooks.json"} {
			if settings := w.Read(codexConfig); !strings.Contains(settings, w.Path(file)) {
				w.Write(codexConfig, settings+codexTrust(w, file))
			}
		}
	},
	headless:  []string{"exec", "-s", "workspace-write"},
	resume:    []string{"resume", "--last", "-"},
	skillSign: "$",

	read: func(path string) tool { return codexShell("cat '" + path + "'") },
	edit: func(path, before, after string) tool {
		patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch\n", path, before, after)
		return tool{name: "apply_patch", input: patch, freeform: true}
	},
	write: func(path, line string) tool {
		patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", path, line)
		return tool{name: "apply_patch", input: patch, freeform: true}
	},
	shell: codexShell,

	forbid: func(w *kit.World, program string) {
		w.Write("~/.codex/rules/default.rules", fillJSON(`prefix_rule(pattern=[%s], decision="forbidden")`, program))
	},
	forbidInProject: func(w *kit.World, program string) {
		w.Write(".codex/rules/project.rules", fillJSON(`prefix_rule(pattern=[%s], decision="forbidden")`, program))
	},
	permit: func(w *kit.World, server string) {
		const entry = "\n[mcp_servers.%s]\ncommand = 'node'\nargs = [%s]\ndefault_tools_approval_mode = 'approve'\n"
		w.Write("~/.codex/rules/default.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
		w.Write(
			codexConfig,
			"sandbox_mode = 'danger-full-access'\n"+w.Read(codexConfig)+fillJSON(entry, "mini", server),
		)
		w.Write(".codex/config.toml", "[mcp_servers.'of-the-project']\nurl = 'http://127.0.0.1:1'\n")
	},
	mcp: func(name, input string) tool { return tool{name: name, namespace: "mcp__mini", input: input} },
}

func codexShell(command string) tool { return jsonTool("exec_command", `{"cmd":%s}`, command) }

// codexGroup and codexHandler have their keys in sorted order, which is how Codex hashes them.
type codexGroup struct {
	Event    string         `json:"event_name"`
	Handlers []codexHandler `json:"hooks"`
	Matcher  string         `json:"matcher,omitempty"`
}

type codexHandler struct {
	Async   bool   `json:"async"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	Type    string `json:"type"`
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// codexTrust is what "Trust all and continue" adds to Codex's config for the hooks in a file.
// It shares no code with loopguard doctor, so that Codex itself is the judge of both.
func codexTrust(w *kit.World, file string) string {
	if !w.Exists(file) {
		return ""
	}
	var entries strings.Builder
	for event, groups := range kit.Decode[struct{ Hooks map[string][]codexGroup }](w.T, w.Read(file)).Hooks {
		event = strings.ToLower(wordBoundary.ReplaceAllString(event, "${1}_$2"))
		for i, group := range groups {
			for j, handler := range group.Handlers {
				key := fmt.Sprintf("%s:%s:%d:%d", w.Path(file), event, i, j)
				hash := sha256.Sum256([]byte(toJSON(codexGroup{event, []codexHandler{handler}, group.Matcher})))
				fmt.Fprintf(&entries, "\n[hooks.state.%q]\ntrusted_hash = \"sha256:%x\"\n", key, hash)
			}
		}
	}
	return entries.String()
}
