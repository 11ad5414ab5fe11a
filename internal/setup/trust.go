package setup

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"loopguard/internal/store"
	"loopguard/internal/workspace"
)

// untrusted says why the host would skip the hooks in file, or is "" if it would run them.
func (p place) untrusted(file string, entries []entry) string {
	switch p.Name {
	case "codex":
		return p.codexTrust(file, entries)
	case "gemini":
		return p.geminiTrust()
	case "copilot":
		return p.copilotTrust()
	case "hermes":
		return p.hermesTrust(file, entries)
	}
	return ""
}

const folderUntrusted = "this folder is not trusted, so the project's hooks do not run"

// settings reads one of the host's JSON files. One that cannot be read trusts nothing.
func (p place) settings(name string) gjson.Result {
	data, _ := store.ReadFile(p.path(name), maxSettings)
	d, err := parseJSON(store.Text(data))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.Parse(compact(&d.root))
}

func (p place) within(dir string) bool {
	return filepath.IsAbs(dir) && workspace.Contains(workspace.Resolve(dir), p.root)
}

func (p place) codexTrust(file string, entries []entry) string {
	type project struct {
		TrustLevel string `toml:"trust_level"`
	}
	type hook struct {
		TrustedHash string `toml:"trusted_hash"`
	}
	var c struct {
		Projects map[string]project
		Hooks    struct{ State map[string]hook }
	}
	data, _ := store.ReadFile(p.path("~/.codex/config.toml"), maxSettings)
	_ = toml.Unmarshal([]byte(store.Text(data)), &c) // a file that cannot be read trusts nothing
	if !p.user && c.Projects[p.root].TrustLevel != "trusted" {
		return folderUntrusted
	}
	for _, e := range entries {
		event := map[string]string{"PreToolUse": "pre_tool_use", "UserPromptSubmit": "user_prompt_submit"}[e.event]
		got := c.Hooks.State[file+":"+event+":"+e.position].TrustedHash
		identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":300,"type":"command"}]}`, event, quote(e.command))
		// The hash of an entry that install did not write cannot be worked out here.
		standard := e.matcher == "" && (e.command == hookLine(p.Host, "") || e.command == hookLine(p.Host, e.program))
		if event != "" && (got == "" || standard && got != fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))) {
			return "the " + e.event + " hook is not trusted, so it does not run"
		}
	}
	return ""
}

func (p place) geminiTrust() string {
	trusted := p.user || os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" ||
		p.settings("~/.gemini/settings.json").Get("security.folderTrust.enabled").Type == gjson.False
	for dir, level := range p.settings("~/.gemini/trustedFolders.json").Map() {
		trusted = trusted || level.Str == "TRUST_FOLDER" && p.within(dir) || level.Str == "TRUST_PARENT" && p.within(filepath.Dir(dir))
	}
	if trusted {
		return ""
	}
	return folderUntrusted
}

func (p place) copilotTrust() string {
	folders := p.settings("~/.copilot/config.json").Get("trustedFolders").Array()
	if p.user || slices.ContainsFunc(folders, func(dir gjson.Result) bool { return p.within(dir.Str) }) {
		return ""
	}
	return folderUntrusted
}

func (p place) hermesTrust(file string, entries []entry) string {
	text, _, _ := read(file)
	top, _ := parseYAML(styleOf(text).strip(text)) // its entries were read from it
	if os.Getenv("HERMES_ACCEPT_HOOKS") == "1" || strings.EqualFold(scalar(valueOf(top, "hooks_auto_accept")), "true") {
		return ""
	}
	approvals := p.settings("~/.hermes/shell-hooks-allowlist.json").Get("approvals").Array()
	for _, e := range entries {
		if !slices.ContainsFunc(approvals, func(a gjson.Result) bool { return a.Get("event").Str == e.event && a.Get("command").Str == e.command }) {
			return "the " + e.event + " hook is not trusted yet, so the gateway skips it"
		}
	}
	return ""
}
