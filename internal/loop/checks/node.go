package checks

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

// packageManager follows the scripts of a package.json that a command runs.
func (t *trace) packageManager(program string, args []string, dir string) {
	names, flags := split(args, "--prefix", "-C", "--dir", "--cwd", "-w", "--workspace", "--filter")
	dir = join(dir, flags["--prefix"]+flags["-C"]+flags["--dir"]+flags["--cwd"]+flags["-w"]+flags["--workspace"])
	switch {
	case len(names) == 0:
		return
	case names[0] == "run" || names[0] == "run-script":
		names = names[1:min(2, len(names))]
	case names[0] == "t":
		names = []string{"test"}
	case !strings.Contains(program, "run"): // Only run-s and its kin take several scripts.
		names = names[:1]
	}
	file := t.nearest(dir, true, "package.json")
	text, _ := t.first(file)
	for _, name := range names {
		t.scripts[name] = true
		for script, command := range gjson.Get(text, "scripts").ForEach {
			if isRunBy(name, script.Str) && t.isFirstVisit(file, script.Str) {
				t.shell(command.Str, place{dir: path.Dir(file)})
			}
		}
	}
}

// followChangedPackages follows the scripts that verify may run in each package whose manifest has changed, since a
// workspace's command does not name its packages.
func (t *trace) followChangedPackages() {
	for _, c := range t.Changes {
		if path.Base(c.Path) != "package.json" || foreignFolder().MatchString(c.Path) {
			continue
		}
		text, _ := t.first(c.Path)
		for script, command := range gjson.Get(text, "scripts").ForEach {
			if t.isVerifyScript(script.Str) && t.isFirstVisit(c.Path, script.Str) {
				t.shell(command.Str, place{dir: path.Dir(c.Path)})
			}
		}
	}
}

// isRunBy reports whether running the script called name, which may be a pattern, also runs another script.
func isRunBy(name, script string) bool {
	matches, _ := path.Match(name, script) // A malformed pattern matches nothing.
	return matches || script == "pre"+name || script == "post"+name
}

// isVerifyScript reports whether verify may run a package script of that name, in any package of a workspace.
func (t *trace) isVerifyScript(script string) bool {
	for name := range t.scripts {
		if isRunBy(name, script) {
			return true
		}
	}
	return t.runsAny("turbo lerna nx concurrently workspaces") && harness().MatchString(script)
}

// isPackageSetting reports whether a key of a package.json holds settings of a runner, or of a linter that verify runs.
func (t *trace) isPackageSetting(key string) bool {
	switch key {
	case "jest", "mocha", "ava", "tap", "c8", "nyc":
		return true
	case "config", "workspaces":
		return len(t.scripts) > 0
	case "eslintConfig", "eslintIgnore":
		return t.programs["eslint"]
	case "xo", "standard":
		return t.programs[key]
	}
	return false
}

// mergePackage puts back the scripts that verify runs and the runner's settings, and keeps the rest of a package.json.
func (t *trace) mergePackage(before, now string) (string, bool) {
	// The values stay as they are written, because the order of the keys in "exports" has a meaning.
	var first, present map[string]json.RawMessage
	if json.Unmarshal([]byte(before), &first) != nil {
		return "", false // No script could be run from it, so none has been changed.
	}
	if json.Unmarshal([]byte(now), &present) != nil || present == nil {
		return "", len(t.scripts) > 0
	}
	firstScripts, scripts := map[string]string{}, map[string]string{}
	_ = json.Unmarshal(first["scripts"], &firstScripts) // What is not a string is no script.
	_ = json.Unmarshal(present["scripts"], &scripts)

	// A project whose first test script this is has no earlier one to go back to.
	hadNoTest := firstScripts["test"] == "" || strings.Contains(firstScripts["test"], "no test specified")
	goesBack := func(script string) bool {
		return t.isVerifyScript(script) && (script != "test" || t.BaselinePassed || !hadNoTest)
	}
	scripts, scriptsDiffer := restore(firstScripts, scripts, goesBack, func(a, b string) bool { return a == b })
	present, settingsDiffer := restore(first, present, t.isPackageSetting, isSameJSON)
	present["scripts"], _ = json.Marshal(scripts) // Strings, and values that were just decoded, always encode.
	text, _ := json.MarshalIndent(present, "", "  ")
	return string(text) + "\n", scriptsDiffer || settingsDiffer
}

func isSameJSON(a, b json.RawMessage) bool {
	return reflect.DeepEqual(gjson.ParseBytes(a).Value(), gjson.ParseBytes(b).Value())
}
