package install

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/install/edit"
)

// jsonHooks is a host's JSON settings.
type jsonHooks struct {
	*host.Setup
	command command
	// portable is what a teammate on Windows has installed. It works here too, and so is left as it is.
	portable command
	// bare means that the events stand at the top level, unless the file wraps them.
	bare bool
}

// root is the path of the object that holds the events.
func (j jsonHooks) root(d *edit.JSON) []string {
	if j.bare && d.Plain(j.Root) == "" {
		return nil
	}
	return []string{j.Root}
}

// located is a hook with its path in the document.
type located struct {
	entry
	path []string
}

func below(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// hooksAt lists all the hooks under the events at root, ours or not.
func hooksAt(d *edit.JSON, root []string) (found []located) {
	for _, event := range slices.Compact(slices.Sorted(slices.Values(d.Keys(root...)))) {
		for _, item := range d.Keys(below(root, event)...) {
			group := below(root, event, item)
			for _, path := range hooksIn(d, group) {
				hook := host.Hook{Event: event, Matcher: d.String(group, "matcher")}
				hook.Position = item + ":" + path[len(path)-1]
				hook.Command = cmp.Or(d.String(path, "command"), d.String(path, "bash"))
				hook.Windows = cmp.Or(d.String(path, "powershell"), d.String(path, "windows"),
					d.String(path, "commandWindows"))
				hook.Entry = d.Plain(path...)
				e := newEntry(hook)
				e.onlyBash = d.String(path, "command") == ""
				found = append(found, located{e, path})
			}
		}
	}
	return found
}

// hooksIn lists the paths of a group's hooks. An item that is no group is a hook itself.
func hooksIn(d *edit.JSON, group []string) (paths [][]string) {
	for _, key := range d.Keys(below(group, "hooks")...) {
		paths = append(paths, below(group, "hooks", key))
	}
	if paths == nil {
		return [][]string{group}
	}
	return paths
}

func (j jsonHooks) entries(text string) ([]entry, error) {
	d, err := edit.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	hooks := hooksAt(d, j.root(d))
	if j.NamesHooks { // the user may have given the hook another name
		hooks = nil
		for _, name := range d.Keys() {
			hooks = append(hooks, hooksAt(d, []string{name})...)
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

func (j jsonHooks) add(text string, replace bool) (string, error) {
	d, err := edit.ParseJSON(text)
	if err != nil {
		return "", err
	}
	root := j.root(d)
	if j.NamesHooks && slices.ContainsFunc(hooksAt(d, root), func(hook located) bool { return !hook.ours() }) {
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

func (j jsonHooks) addEvent(d *edit.JSON, root []string, event host.Event) error {
	list := below(root, event.Name)
	inEvent := func(hook located) bool { return hook.ours() && hook.Event == event.Name }
	var have []string
	for _, hook := range hooksAt(d, root) {
		if inEvent(hook) {
			have = append(have, d.Plain(hook.path[:len(list)+1]...))
		}
	}
	want := wanted(j.Setup, event, j.command)
	if slices.EqualFunc(have, want, sameJSON) || slices.EqualFunc(have, wanted(j.Setup, event, j.portable), sameJSON) {
		return nil
	}
	drop(d, root, len(list), inEvent)
	if err := d.Ensure(list, "[]"); err != nil {
		return err
	}
	for _, item := range want {
		d.Add(list, "", item)
	}
	return d.Err
}

// drop removes the chosen hooks, and whatever that leaves empty at a depth of more than keep.
func drop(d *edit.JSON, root []string, keep int, chosen func(located) bool) {
	for _, hook := range slices.Backward(hooksAt(d, root)) {
		if !chosen(hook) || d.Err != nil {
			continue
		}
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
	drop(d, j.root(d), 0, located.ours)
	if d.Text == before {
		return text, nil
	}
	if old, err := edit.ParseJSON(backup); err == nil && old.Plain(j.Root) != "" && d.Plain(j.Root) == "" {
		d.Add(nil, j.Root, old.Plain(j.Root))
	}
	if rest := strings.Join(strings.Fields(d.Text), ""); rest == "{}" || j.Versioned && rest == `{"version":1}` {
		return "", nil
	}
	return d.Text, d.Err
}

// sameJSON compares two values whatever the order of their keys, which hosts and formatters change.
func sameJSON(a, b string) bool {
	sorted := func(text string) string { return gjson.Get(text, `@pretty:{"sortKeys":true}`).Raw }
	return sorted(a) == sorted(b)
}
