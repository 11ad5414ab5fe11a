package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Installed is the hook as it stands in one file.
type Installed struct {
	Root  string // the workspace
	User  bool   // the file is the user's, not the project's
	File  string
	Hooks []Hook
	// Setting is the value of a key at the top of File, where that is YAML.
	Setting func(key string) string
}

// Hook is one entry in a host's config.
type Hook struct {
	Event, Matcher, Command string
	Windows                 string // its command for Windows, where that has a key of its own
	Entry                   string // as JSON, where it is that
	Position                string // its group's index and its own, such as "0:1"
	Standard                bool   // its command is one that install writes
}

// Obstacle is why a host would skip a hook that is installed. Without a Fix, the host's Step mends it.
type Obstacle struct{ Why, Fix string }

const takeItOut = "take that out, and start the host again"

var untrustedFolder = Obstacle{Why: "this folder is not trusted, so the hook does not run"}

// HooksOff names the variable or the setting that keeps all of the host's hooks from running, or is "".
func (s Site) HooksOff() string {
	for _, name := range s.Host.offVariables {
		if isSet(name) {
			return name + " keeps the hook off; unset it"
		}
	}
	if s.Host.hooksOff == nil {
		return ""
	}
	return s.Host.hooksOff(s)
}

func isSet(variable string) bool { return !oneOf(os.Getenv(variable), "", "0", "false") }

func isYes(value string) bool {
	return oneOf(strings.ToLower(strings.TrimSpace(value)), "1", "true", "yes", "on")
}

// projectOffBy is for a variable that has the host leave out all of a project's files.
func projectOffBy(variable string, i Installed) Obstacle {
	if i.User || !isSet(variable) {
		return Obstacle{}
	}
	return Obstacle{Why: variable + " keeps the hook off", Fix: "unset it"}
}

func SwitchedOff(key, file string) string { return keptOff(key, file) + "; take that out" }

func keptOff(key, file string) string {
	if name, ok := workspace.Relative(store.Home(), file); ok && store.Home() != "" {
		file = "~/" + name
	}
	return key + " in " + file + " keeps the hook off"
}

// offByAny finds a switch that is on in any of the files.
func offByAny(key string, files ...string) string {
	for _, file := range files {
		if settings.Read(file).Get(key).Bool() {
			return SwitchedOff(key, file)
		}
	}
	return ""
}

// folderRule finds the longest rule that covers dir, in a file of the kind that Gemini CLI defined.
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
