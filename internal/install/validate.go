package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Validation lists what is wrong with one file.
type Validation struct {
	File     string   `json:"file"`
	Host     string   `json:"host,omitempty"`
	Problems []string `json:"problems"`
}

// ProjectFiles lists the files in a workspace that concern loopguard.
func ProjectFiles(root string) []string {
	var files []string
	for _, h := range host.All {
		files = append(files, place{Host: h, root: root}.filesWithTheHook()...)
	}
	// A project that is itself a host's plugin keeps its hooks in its root.
	if text, _, _ := readRaw(filepath.Join(root, "hooks.json")); strings.Contains(text, "loopguard") {
		files = append(files, filepath.Join(root, "hooks.json"))
	}
	if path := filepath.Join(root, config.WorkspaceFile); workspace.Exists(path) {
		files = append(files, path)
	}
	return files
}

// filesWithTheHook lists the project's files that mention loopguard, and those that cannot be read to tell.
func (p place) filesWithTheHook() (files []string) {
	if p.inHome() {
		return nil
	}
	for _, file := range p.files() {
		if text, _, err := readRaw(file); err != nil || strings.Contains(withoutPermissions(text), "loopguard") {
			files = append(files, file)
		}
	}
	return files
}

// withoutPermissions leaves out the lists of commands that a host's settings allow, which may well name loopguard.
func withoutPermissions(text string) string {
	for _, key := range []string{"permissions", "tools", "commandAllowlist"} {
		if list := gjson.Get(text, key).Raw; list != "" {
			text = strings.Replace(text, list, "", 1)
		}
	}
	return text
}

// Validate checks a host's hook config, or a config file of loopguard's own.
func Validate(root, file string) Validation {
	v := Validation{File: ShortPath(root, file), Problems: []string{}}
	text, exists, err := readRaw(file)
	switch {
	case !exists:
		v.add("there is no such file")
	case filepath.Ext(file) == ".toml":
		for _, problem := range config.Check(file, host.IsAgent) {
			problem.File = v.File
			v.Problems = append(v.Problems, problem.String())
		}
	case err != nil:
		v.add(err.Error())
	default:
		p := placeOf(root, file)
		v.Host = p.Name
		v.check(p, file, text)
	}
	return v
}

func (v *Validation) add(problems ...string) {
	for _, problem := range problems {
		v.Problems = append(v.Problems, v.File+": "+problem)
	}
}

// placeOf finds the host that a file belongs to: by where the file lies, and else by the hooks in it.
func placeOf(root, file string) place {
	best, named := host.Fallback(), false
	for _, h := range host.All {
		for _, p := range places(h, root) {
			if p.owns(file) {
				return p
			}
		}
		entries, _ := hookTarget(h, file, "").readEntries() // another host's format is bound to fail
		// Of the hosts that share a shape, Claude Code comes last, so it wins unless the line names another.
		i := slices.IndexFunc(entries, func(e entry) bool { return kindOf(h, e) == call.BeforeTool })
		if i >= 0 && !named {
			best, named = h, entries[i].host == h.Name
		}
	}
	return place{best, root, false}
}

// owns reports whether the host reads file at this level. A project's file is known by the end of its path, so that one
// in another project can be validated too.
func (p place) owns(file string) bool {
	if p.inHome() {
		return slices.Contains(p.files(), file)
	}
	name := filepath.ToSlash(file)
	isUsers := slices.Contains(place{p.Host, p.root, true}.files(), file)
	own := slices.Concat([]string{p.Setup.Project}, p.Setup.Preferred, p.Setup.Also)
	return !isUsers && slices.ContainsFunc(own, func(own string) bool { return strings.HasSuffix(name, "/"+own) })
}

// check adds the problems of a host's hook file.
func (v *Validation) check(p place, file, text string) {
	entries, err := hookTarget(p.Host, file, "").readEntries()
	if err != nil {
		v.add(err.Error())
		return
	}
	if len(entries) == 0 {
		v.add("no hook in it runs loopguard; " + p.installCommand() + " adds one")
		return
	}
	v.add(p.whyIgnored(text)...)
	v.add(coverageProblems(p, entries)...)
	if p.isNotAwaited(entries) {
		v.add(notAwaited)
	}
	for _, off := range [][2]string{{"env.LOOPGUARD_OFF", "1"}, {"hooksConfig.enabled", "false"}} {
		if key, value := off[0], off[1]; gjson.Get(text, key).String() == value {
			v.add(key + " switches the hook off")
		}
	}
	if i := slices.IndexFunc(entries, holdsHomePath); i >= 0 && !p.inHome() {
		v.add("the hook holds a path in someone's home (" + entries[i].program +
			"), which no teammate has; loopguard install --project writes a line that finds it on PATH")
	}
}

// holdsHomePath reports whether an entry names a path in anyone's home folder.
func holdsHomePath(e entry) bool {
	command := strings.ReplaceAll(e.Command, `\`, "/")
	return workspace.Contains(store.Home(), e.program) || strings.HasPrefix(e.program, "/root/") ||
		strings.Contains(command, "/home/") || strings.Contains(command, "/Users/")
}
