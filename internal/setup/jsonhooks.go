package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
)

// jsonHooks is a host's JSON settings.
type jsonHooks struct {
	*host.Setup
	line string
	// bare means that the events stand at the top level, unless the file wraps them.
	bare bool
}

// root is the path of the object that holds the events.
func (j jsonHooks) root(d *jsonDoc) []string {
	if j.bare && d.find(j.Root) == nil {
		return nil
	}
	return []string{j.Root}
}

// located is a hook with its path in the document.
type located struct {
	entry
	path []string
}

// hooksAt lists all the hooks under the events at root, ours or not.
func hooksAt(d *jsonDoc, root []string) (found []located) {
	for _, event := range d.children(d.find(root...)) {
		for _, item := range d.children(event.value) {
			group := slices.Concat(root, []string{event.key, item.key})
			paths := [][]string{group}
			if inner := d.children(d.find(append(slices.Clip(group), "hooks")...)); inner != nil {
				paths = nil
				for _, hook := range inner {
					paths = append(paths, slices.Concat(group, []string{"hooks", hook.key}))
				}
			}
			for _, path := range paths {
				field := func(of []string, key string) string { return textOf(d.find(append(slices.Clip(of), key)...)) }
				command := cmp.Or(field(path, "command"), field(path, "bash"))
				found = append(found, located{entry{event.key, field(group, "matcher"), command, item.key + ":" + path[len(path)-1], readLine(command)}, path})
			}
		}
	}
	return found
}

func (j jsonHooks) entries(text string) ([]entry, error) {
	d, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	hooks := hooksAt(d, j.root(d))
	if j.Root == host.NamedHook { // the user may have given the hook another name
		hooks = nil
		for _, named := range d.children(&d.root) {
			hooks = append(hooks, hooksAt(d, []string{named.key})...)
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
	d, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	root := j.root(d)
	if j.Root == host.NamedHook && slices.ContainsFunc(hooksAt(d, root), func(hook located) bool { return !hook.ours() }) {
		if !replace {
			return "", errTaken
		}
		d.remove(root...)
	}
	if j.Versioned && d.find("version") == nil {
		d.add(nil, "version", "1")
	}
	if err := ensure(d, root, "{}"); err != nil {
		return "", err
	}
	for _, event := range j.Events {
		if err := j.addEvent(d, root, event); err != nil {
			return "", err
		}
	}
	return d.text, d.err
}

// ensure makes an empty object or list at path, unless there is one.
func ensure(d *jsonDoc, path []string, empty string) error {
	v := d.find(path...)
	if v != nil && v.Value.Kind() == 'n' {
		d.remove(path...)
		v = nil
	}
	if v == nil {
		d.add(path[:len(path)-1], path[len(path)-1], empty)
	} else if byte(v.Value.Kind()) != empty[0] {
		return fmt.Errorf("its %q is not of the form %s", path[len(path)-1], empty)
	}
	return d.err
}

func (j jsonHooks) addEvent(d *jsonDoc, root []string, event host.Event) error {
	list := append(slices.Clip(root), event.Name)
	inEvent := func(hook located) bool { return hook.ours() && hook.event == event.Name }
	var have []string
	for _, hook := range hooksAt(d, root) {
		if inEvent(hook) {
			have = append(have, compact(d.find(hook.path[:len(list)+1]...)))
		}
	}
	want := wanted(j.Setup, event, j.line)
	if slices.EqualFunc(have, want, sameJSON) {
		return nil
	}
	drop(d, root, len(list), inEvent)
	if err := ensure(d, list, "[]"); err != nil {
		return err
	}
	for _, item := range want {
		d.add(list, "", item)
	}
	return d.err
}

// drop removes the chosen hooks, and whatever that leaves empty at a depth of more than keep.
func drop(d *jsonDoc, root []string, keep int, chosen func(located) bool) {
	for _, hook := range slices.Backward(hooksAt(d, root)) {
		if !chosen(hook) || d.err != nil {
			continue
		}
		path := hook.path
		for len(path) > keep+1 {
			siblings := d.children(d.find(path[:len(path)-1]...))
			if isGroup := len(path) == len(root)+3; len(siblings) > 1 && !isGroup {
				break
			}
			path = path[:len(path)-1]
		}
		d.remove(path...)
	}
}

func (j jsonHooks) remove(text, backup string) (string, error) {
	d, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	before := d.text
	if drop(d, j.root(d), 0, func(hook located) bool { return hook.ours() }); d.text == before {
		return text, nil
	}
	if old, err := parseJSON(backup); err == nil && old.find(j.Root) != nil && d.find(j.Root) == nil {
		d.add(nil, j.Root, compact(old.find(j.Root)))
	}
	if rest := strings.Join(strings.Fields(d.text), ""); rest == "{}" || j.Versioned && rest == `{"version":1}` {
		return "", nil
	}
	return d.text, d.err
}

// sameJSON compares two values whatever the order of their keys, which hosts and formatters change.
func sameJSON(a, b string) bool {
	sorted := func(text string) string { return gjson.Get(text, `@pretty:{"sortKeys":true}`).Raw }
	return sorted(a) == sorted(b)
}
