package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host/settings"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Site is a host at the place where it is to be started, with the settings that it will find there.
type Site struct {
	Host *Host
	Dir  string
}

// homeFolder returns the folder that variable names or, if that is not set, the folder name in the user's home.
func homeFolder(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		absolute, _ := filepath.Abs(dir) // without a working folder, there is nothing to find
		return absolute
	}
	return filepath.Join(store.Home(), name)
}

// isOn reports whether a setting is on. Its value may be a boolean, or the details of what it switches on.
func isOn(value gjson.Result) bool {
	return value.Bool() || value.IsObject() || !oneOf(value.Str, "", "false")
}

// HooksOff names the variable or the setting that keeps all of the host's hooks from running, with the fix after a
// semicolon. It returns "" if there is none.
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

// isSet reports whether a variable has a value other than 0 or false.
func isSet(variable string) bool { return !oneOf(os.Getenv(variable), "", "0", "false") }

// isYes reports whether Hermes would read a value as true.
func isYes(value string) bool {
	return oneOf(strings.ToLower(strings.TrimSpace(value)), "1", "true", "yes", "on")
}

// SwitchedOff says that a key in a file keeps the hook off, and adds the fix in the form that HooksOff returns.
func SwitchedOff(key, file string) string { return keptOff(key, file) + "; take that out" }

// keptOff says that a key in a file keeps the hook off, and writes the home folder as ~.
func keptOff(key, file string) string {
	if name, ok := workspace.Relative(store.Home(), file); ok && store.Home() != "" {
		file = "~/" + name
	}
	return key + " in " + file + " keeps the hook off"
}

// offByAny is SwitchedOff for the first of the files in which key is true, or "" if there is none.
func offByAny(key string, files ...string) string {
	for _, file := range files {
		if settings.Read(file).Get(key).Bool() {
			return SwitchedOff(key, file)
		}
	}
	return ""
}
