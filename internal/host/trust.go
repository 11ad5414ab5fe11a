package host

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
	"loopguard/internal/workspace"
)

// Installed describes the hook as it stands in one of a host's files.
type Installed struct {
	Root  string // the workspace
	User  bool   // the file is the user's, not the project's
	File  string
	Hooks []Hook
}

// Hook is one entry in a host's config.
type Hook struct {
	Event, Matcher, Command string
	Windows                 string // its command for Windows, where that has a key of its own
	Entry                   string // as JSON, where it is that
	Position                string // its group's index and its own, such as "0:1"
	Standard                bool   // its command is one that install writes
}

// Obstacle is the reason why a host would skip a hook that is installed. If it has no Fix, the host's Setup.Step is the
// fix.
type Obstacle struct{ Why, Fix string }

const takeItOut = "take that out, and start the host again"

var untrustedFolder = Obstacle{Why: "this folder is not trusted, so the hook does not run"}

// projectOffBy returns the obstacle to a project's hook if variable is set, which makes the host skip all of a
// project's files.
func projectOffBy(variable string, i Installed) Obstacle {
	if i.User || !isSet(variable) {
		return Obstacle{}
	}
	return Obstacle{Why: variable + " keeps the hook off", Fix: "unset it"}
}

// folderRule reports whether dir is trusted, by the longest rule that covers it. rules has the form of Gemini CLI's
// trustedFolders.json, which Qwen Code copies.
func folderRule(rules gjson.Result, dir string) (isTrusted, found bool) {
	longest := -1
	for _, rule := range rawjson.Fields(rules) {
		folder := workspace.Resolve(rule.Key)
		if rule.Value.Str == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if filepath.IsAbs(rule.Key) && workspace.Contains(folder, dir) && len(rule.Key) > longest {
			longest, isTrusted = len(rule.Key), rule.Value.Str != "DO_NOT_TRUST"
		}
	}
	return isTrusted, longest >= 0
}
