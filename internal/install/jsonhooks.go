package install

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/install/edit"
)

// jsonHooks is the editor of a host's JSON settings.
type jsonHooks struct {
	*host.Setup
	command command
	// portable is the command that an install on Windows writes. It works here too, so it is left as it is.
	portable command
	// bare means that the events stand at the top level, unless the file wraps them.
	bare bool
}

// root returns the path of the object that holds the events.
func (j jsonHooks) root(d *edit.JSON) []string {
	if j.bare && d.Plain(j.Root) == "" {
		return nil
	}
	return []string{j.Root}
}

// jsonHook is an entry with its path in the document.
type jsonHook struct {
	entry
	path []string
}

func childPath(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// hooksUnder lists all the hooks of the events in the object at root, whether or not they run loopguard.
func hooksUnder(d *edit.JSON, root []string) (found []jsonHook) {
	for _, event := range slices.Compact(slices.Sorted(slices.Values(d.Keys(root...)))) {
		for _, item := range d.Keys(childPath(root, event)...) {
			group := childPath(root, event, item)
			for _, path := range hookPathsIn(d, group) {
				hook := host.Hook{Event: event, Matcher: d.String(group, "matcher")}
				hook.Position = item + ":" + path[len(path)-1]
				hook.Command = cmp.Or(d.String(path, "command"), d.String(path, "bash"))
				hook.Windows = cmp.Or(d.String(path, "powershell"), d.String(path, "windows"),
					d.String(path, "commandWindows"))
				hook.Entry = d.Plain(path...)
				e := newEntry(hook)
				e.onlyBash = d.String(path, "command") == ""
				found = append(found, jsonHook{e, path})
			}
		}
	}
	return found
}

// hookPathsIn lists the paths of a group's hooks. An item that is not a group is a hook itself.
func hookPathsIn(d *edit.JSON, group []string) (paths [][]string) {
	for _, key := range d.Keys(childPath(group, "hooks")...) {
		paths = append(paths, childPath(group, "hooks", key))
	}
	if paths == nil {
		return [][]string{group}
	}
	return paths
}

// entries looks under every name where hooks have names, so that doctor finds one that the user has renamed.
func (j jsonHooks) entries(text string) ([]entry, error) {
	d, err := edit.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	hooks := hooksUnder(d, j.root(d))
	if j.NamesHooks { // the user may have given the hook another name
		hooks = nil
		for _, name := range d.Keys() {
			hooks = append(hooks, hooksUnder(d, []string{name})...)
		}
	}
	var entries []entry
	for _, hook := range hooks {
		if hook.program != "" {
			entries = append(entries, hook.entry)
		}
	}
	return entries, nil
}

// add returns errTaken only where hooks have names, and loopguard's name holds something else. In any other file, other
// hooks simply stay beside it.
func (j jsonHooks) add(text string, replace bool) (string, error) {
	d, err := edit.ParseJSON(text)
	if err != nil {
		return "", err
	}
	root := j.root(d)
	isSomeoneElses := func(hook jsonHook) bool { return !hook.onlyRunsHook() }
	if j.NamesHooks && slices.ContainsFunc(hooksUnder(d, root), isSomeoneElses) {
		if !replace {
			return "", errTaken
		}
		d.Remove(root...)
	}
	if j.Versioned && d.Plain("version") == "" {
		d.Add(nil, "version", "1")
	}
	if err := d.Ensure(root, "{}"); err != nil {
		return "", err
	}
	for _, event := range j.Events {
		if err := j.addEvent(d, root, event); err != nil {
			return "", err
		}
	}
	return d.Text, d.Err
}

// addEvent replaces loopguard's hooks on one event with the wanted ones, unless they are the same already.
func (j jsonHooks) addEvent(d *edit.JSON, root []string, event host.Event) error {
	list := childPath(root, event.Name)
	inEvent := func(hook jsonHook) bool { return hook.onlyRunsHook() && hook.Event == event.Name }
	var have []string
	for _, hook := range hooksUnder(d, root) {
		if inEvent(hook) {
			have = append(have, d.Plain(hook.path[:len(list)+1]...))
		}
	}
	want := wantedEntries(j.Setup, event, j.command)
	portable := wantedEntries(j.Setup, event, j.portable)
	if slices.EqualFunc(have, want, sameJSON) || slices.EqualFunc(have, portable, sameJSON) {
		return nil
	}
	removeHooks(d, root, len(list), inEvent)
	if err := d.Ensure(list, "[]"); err != nil {
		return err
	}
	for _, item := range want {
		d.Add(list, "", item)
	}
	return d.Err
}

// removeHooks removes the chosen hooks, with the lists and objects that this leaves empty. A value whose path has no
// more than keep keys stays, even if it is empty.
func removeHooks(d *edit.JSON, root []string, keep int, chosen func(jsonHook) bool) {
	for _, hook := range slices.Backward(hooksUnder(d, root)) {
		if !chosen(hook) || d.Err != nil {
			continue
		}
		// Climb to the outermost value that holds nothing else. A group goes with its last hook, matcher and all.
		path := hook.path
		for len(path) > keep+1 {
			siblings := d.Keys(path[:len(path)-1]...)
			if isGroup := len(path) == len(root)+3; len(siblings) > 1 && !isGroup {
				break
			}
			path = path[:len(path)-1]
		}
		d.Remove(path...)
	}
}

func (j jsonHooks) remove(text, backup string) (string, error) {
	d, err := edit.ParseJSON(text)
	if err != nil {
		return "", err
	}
	before := d.Text
	removeHooks(d, j.root(d), 0, jsonHook.onlyRunsHook)
	if d.Text == before {
		return text, nil
	}
	// Bring back the hook of the same name that --replace took the place of.
	if old, err := edit.ParseJSON(backup); err == nil && old.Plain(j.Root) != "" && d.Plain(j.Root) == "" {
		d.Add(nil, j.Root, old.Plain(j.Root))
	}
	if j.isEmpty(d.Text) {
		return "", nil
	}
	return d.Text, d.Err
}

// isEmpty reports whether text holds no more than install would put around the hooks in a new file.
func (j jsonHooks) isEmpty(text string) bool {
	compact := strings.Join(strings.Fields(text), "")
	return compact == "{}" || j.Versioned && compact == `{"version":1}`
}

// sameJSON compares two values whatever the order of their keys, which hosts and formatters change.
func sameJSON(a, b string) bool {
	sorted := func(text string) string { return gjson.Get(text, `@pretty:{"sortKeys":true}`).Raw }
	return sorted(a) == sorted(b)
}
