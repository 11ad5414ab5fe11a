package host

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// CodexHome returns the folder that holds Codex's config and sessions.
func CodexHome() string { return homeFolder("CODEX_HOME", ".codex") }

// CodexConfig is the part of one config.toml that bears on hooks, or on a run.
type CodexConfig struct {
	file     string
	Features struct {
		Hooks   *bool
		OldName *bool `toml:"codex_hooks"`
	}
	Servers  map[string]struct{ URL string } `toml:"mcp_servers"`
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
}

func readCodexConfig(folder string) CodexConfig {
	c := CodexConfig{file: filepath.Join(folder, "config.toml")}
	_ = toml.Unmarshal([]byte(settings.ReadText(c.file)), &c) // Codex itself will say what is wrong with it
	return c
}

// CodexConfigs reads the config files that may apply in dir, in order of precedence.
func CodexConfigs(dir string) (configs []CodexConfig) {
	for folder := range workspace.Upward(dir) {
		configs = append(configs, readCodexConfig(filepath.Join(folder, ".codex")))
		if folder == workspace.Root(dir) {
			break
		}
	}
	return append(configs, readCodexConfig(CodexHome()), readCodexConfig("/etc/codex"))
}

// CodexTrustLevel returns the level of trust that the user has saved for dir's project, or "" if there is none.
func CodexTrustLevel(dir string) string {
	projects := readCodexConfig(CodexHome()).Projects
	root := workspace.Root(dir)
	return cmp.Or(projects[dir].TrustLevel, projects[root].TrustLevel, projects[mainWorktree(root)].TrustLevel)
}

// mainWorktree returns the work tree that root is linked to, whose trust Codex gives to root, or else root itself.
func mainWorktree(root string) string {
	if workspace.IsLinkedWorktree(root) {
		return filepath.Dir(workspace.CommonGitDir(root))
	}
	return root
}

// CodexTrustedHooks returns the hash of each hook that the user has trusted, and not switched off, in the files of the
// project at root. The keys are Codex's own, such as ".codex/hooks.json:pre_tool_use:0:0", with the root cut off.
func CodexTrustedHooks(root string) map[string]string {
	hashes := map[string]string{}
	states := readCodexConfig(CodexHome()).Hooks.State
	for _, project := range []string{mainWorktree(root), root} {
		for key, state := range states {
			name, isInProject := strings.CutPrefix(key, project+string(filepath.Separator))
			if isInProject && state.TrustedHash != "" && !isFalse(state.Enabled) {
				hashes[name] = state.TrustedHash
			}
		}
	}
	return hashes
}

func isFalse(value *bool) bool { return value != nil && !*value }

// codexHooksOff finds the feature flag that switches hooks off. Codex still reads it under its first name, codex_hooks.
func codexHooksOff(s Site) string {
	for _, c := range CodexConfigs(s.Dir) {
		switch {
		case isFalse(c.Features.Hooks):
			return SwitchedOff("features.hooks = false", c.file)
		case c.Features.Hooks == nil && isFalse(c.Features.OldName):
			return SwitchedOff("features.codex_hooks = false", c.file)
		}
	}
	return ""
}

// codexObstacle checks the two kinds of trust that Codex needs: in a project's folder, and in the hash of each hook.
func codexObstacle(i Installed) Obstacle {
	c := readCodexConfig(CodexHome())
	if !i.User && c.Projects[i.Root].TrustLevel != "trusted" {
		return untrustedFolder
	}
	for _, hook := range i.Hooks {
		event := strings.Join(wordsOf(hook.Event), "_")
		state := c.Hooks.State[i.File+":"+event+":"+hook.Position]
		entry := rawjson.Fields(gjson.Parse(hook.Entry))
		hash := CodexHash(event, hook.Matcher, hook.Command, cmp.Or(entry.Get("timeout").Int(), codexTimeout))
		switch {
		case entry.Get("async").Bool():
			return Obstacle{Why: keptOff("async", i.File), Fix: takeItOut}
		case isFalse(state.Enabled):
			return Obstacle{Why: keptOff("enabled = false for "+hook.Event, c.file), Fix: takeItOut}
		case state.TrustedHash == "" || isHashKnown(entry) && state.TrustedHash != hash:
			return Obstacle{Why: "the " + hook.Event + " hook is not trusted, so it does not run"}
		}
	}
	return Obstacle{}
}

// isHashKnown reports whether an entry has only keys for which CodexHash gives the same hash as Codex does.
func isHashKnown(entry rawjson.Object) bool {
	for _, m := range entry {
		isUnusedHere := m.Key == "commandWindows" && runtime.GOOS != "windows"
		if !isUnusedHere && !oneOf(m.Key, "type", "command", "timeout") {
			return false
		}
	}
	return true
}

// codexTimeout is the timeout, in seconds, that Codex gives an entry which names none.
const codexTimeout = 600

// CodexHash returns the hash under which Codex records its trust in a hook: that of the entry as JSON with sorted keys.
func CodexHash(event, matcher, command string, timeout int64) string {
	const start = `{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]`
	identity := fmt.Sprintf(start, event, text.Quote(command), timeout)
	if matcher != "" {
		identity += `,"matcher":` + text.Quote(matcher)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity+"}")))
}
