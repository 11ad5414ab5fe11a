package agent

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// A host ties its trust to a path, and skips the rules and hooks of a project that it does not trust. The functions
// here give a task's checkout the trust that the user's workspace has, for one start. None changes a host's files.

// usersDir returns the folder of the user's workspace that stands where Dir does in the checkout.
func (l *launch) usersDir() string {
	name, _ := workspace.Relative(workspace.Root(l.Dir), workspace.Resolve(l.Dir))
	return filepath.Join(l.origin, name)
}

func passOnCodexTrust(l *launch) {
	if level := host.CodexTrustLevel(l.usersDir()); level != "" {
		const projects = "projects={%s={trust_level=%s}}"
		l.addArgs("-c", fmt.Sprintf(projects, text.Quote(workspace.Root(l.Dir)), text.Quote(level)))
	}
}

// codexTrustInProjectHooks returns entries for hooks.state that trust each hook of a checkout as the user trusts the
// same hook in their workspace. An entry has the hash of what the user saw, so a hook that was changed stays off.
func codexTrustInProjectHooks(l *launch) (entries []string) {
	if l.origin == "" {
		return nil
	}
	hashes := host.CodexTrustedHooks(l.origin)
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		entries = append(entries, codexHookTrust(filepath.Join(workspace.Root(l.Dir), name), hashes[name]))
	}
	return entries
}

// codexHookTrust returns the entry of hooks.state that trusts one hook.
func codexHookTrust(key, hash string) string {
	return text.Quote(key) + "={trusted_hash=" + text.Quote(hash) + "}"
}

// trustCodexHooks sets hooks.state, which must be done once: a second setting would replace the first.
func trustCodexHooks(l *launch, entries []string) {
	if entries = append(entries, codexTrustInProjectHooks(l)...); len(entries) > 0 {
		l.addArgs("-c", "hooks.state={"+strings.Join(entries, ",")+"}")
	}
}

func passOnGeminiTrust(l *launch) {
	if trusted := host.GeminiTrusts(l.usersDir()); trusted != host.GeminiTrusts(l.Dir) {
		l.setEnv(host.GeminiTrustVariable, strconv.FormatBool(trusted))
	}
}

// passOnCopilotTrust can only give trust, since Copilot has no flag that takes it away.
func passOnCopilotTrust(l *launch) {
	if host.CopilotTrusts(l.usersDir()) {
		l.addArgs("--trust-folder")
	}
}

// passOnQwenTrust points Qwen Code at a list of folders that has only the checkout, since no flag sets its trust.
func passOnQwenTrust(l *launch) {
	trusted := host.QwenTrusts(l.usersDir())
	if trusted == host.QwenTrusts(l.Dir) {
		return
	}
	level := "DO_NOT_TRUST"
	if trusted {
		level = "TRUST_FOLDER"
	}
	folders := rawjson.ObjectOf(workspace.Root(l.Dir), rawjson.Quote(level))
	l.setEnv(host.QwenFoldersVariable, l.writePrivate("trustedFolders.json", folders))
}

func passOnPiTrust(l *launch) {
	if host.PiTrusts(l.usersDir()) {
		l.addArgs("--approve")
	} else if host.PiTrusts(l.Dir) {
		l.addArgs("--no-approve")
	}
}
