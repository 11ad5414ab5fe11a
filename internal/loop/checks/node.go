package checks

import (
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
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
	first, err := hujson.Parse([]byte(before))
	if err != nil {
		return "", false // No script could be run from it, so none has been changed.
	}
	present, err := hujson.Parse([]byte(now))
	if err != nil {
		return "", len(t.scripts) > 0
	}
	differs := restoreMembers(&first, &present, t.isPackageSetting)

	firstScripts, scripts := member(&first, "scripts"), member(&present, "scripts")
	// A project whose first test script this is has no earlier one to go back to.
	test := gjson.Get(before, "scripts.test").Str
	hadNoTest := !t.BaselinePassed && (test == "" || strings.Contains(test, "no test specified"))
	goesBack := func(script string) bool { return t.isVerifyScript(script) && (script != "test" || !hadNoTest) }
	if scripts == nil {
		if restoreMembers(firstScripts, &hujson.Value{Value: &hujson.Object{}}, goesBack) {
			return "", true
		}
	} else if restoreMembers(firstScripts, scripts, goesBack) {
		differs = true
	}
	return present.String(), differs
}

// members returns the members of an object, and none for any other value.
func members(value *hujson.Value) []hujson.ObjectMember {
	if value == nil {
		return nil
	}
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

func keyOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// member returns the value of a key, or nil. Of two members with one key it takes the last, as Node does.
func member(object *hujson.Value, key string) *hujson.Value {
	all := members(object)
	for i := range slices.Backward(all) {
		if keyOf(all[i]) == key {
			return &all[i].Value
		}
	}
	return nil
}

// restoreMembers gives the chosen keys of an object their first values, and reports whether any value differed.
func restoreMembers(first, present *hujson.Value, isChosen func(key string) bool) (differed bool) {
	object, ok := present.Value.(*hujson.Object)
	if !ok {
		return false
	}
	var merged []hujson.ObjectMember
	for _, m := range object.Members {
		if key := keyOf(m); isChosen(key) && compact(member(first, key)) != compact(&m.Value) {
			differed = true
			if member(first, key) == nil {
				continue
			}
			m.Value.Value = member(first, key).Value
		}
		merged = append(merged, m)
	}
	for _, m := range members(first) {
		if key := keyOf(m); isChosen(key) && member(present, key) == nil {
			differed = true
			merged = append(merged, m)
		}
	}
	if len(merged) > 0 {
		merged[len(merged)-1].Value.AfterExtra = nil // Otherwise hujson writes a comma after the last member.
	}
	object.Members = merged
	return differed
}

// compact returns a value's text without its spacing, or "" for nil.
func compact(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	clone := value.Clone()
	clone.Minimize()
	return clone.String()
}
