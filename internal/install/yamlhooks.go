package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/host"
	"loopguard/internal/install/edit"
	"loopguard/internal/sys/text"
)

// yamlHooks is the editor of a host's YAML config.
type yamlHooks struct {
	*host.Setup
	line string
}

// yamlHook is an entry with the number of the line that has its dash, which is 0 in a [flow] list.
type yamlHook struct {
	entry
	dash int
}

// hooks lists the hooks in source that run loopguard.
func (y yamlHooks) hooks(source string) (found []yamlHook, err error) {
	top, err := edit.ParseYAML(source)
	events := top.Get(y.Root)
	for _, event := range events.Keys() {
		for _, item := range events.Get(event).Items() {
			matcher, command := item.Get("matcher").String(), item.Get("command").String()
			if e := newEntry(host.Hook{Event: event, Matcher: matcher, Command: command}); e.program != "" {
				found = append(found, yamlHook{e, item.Line})
			}
		}
	}
	return found, err
}

func (y yamlHooks) entries(source string) (entries []entry, err error) {
	hooks, err := y.hooks(source)
	for _, hook := range hooks {
		entries = append(entries, hook.entry)
	}
	return entries, err
}

// add takes out loopguard's entries and writes them afresh, unless they are complete. It then checks that nothing else
// has changed its meaning, and refuses the edit if anything has.
func (y yamlHooks) add(original string, _ bool) (string, error) {
	if y.isComplete(original) {
		return original, nil
	}
	source, err := y.remove(original, "")
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(source) == "{}" {
		source = ""
	} else if source != "" && !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	// JSON is YAML too, and reads as YAML once it has spaces. The line goes in afterwards, so that it gets none.
	spaced := strings.NewReplacer(`":`, `": `, `,"`, `, "`)
	for _, event := range slices.Backward(y.Events) {
		item := spaced.Replace(wantedEntries(y.Setup, event, command{line: "COMMAND"})[0])
		item = strings.Replace(item, `"COMMAND"`, text.Quote(y.line), 1)
		source, err = edit.InsertItem(source, []string{y.Root, event.Name}, item)
		if err != nil {
			return "", err
		}
	}
	if !y.isComplete(source) || !edit.SameApartFrom(y.Root, original, source) {
		return "", unsafeLayout(original)
	}
	return source, nil
}

// isComplete reports whether each event has exactly the hook that install would write.
func (y yamlHooks) isComplete(source string) bool {
	have, _ := y.entries(source) // what does not parse has none
	for _, event := range y.Events {
		want := host.Hook{Event: event.Name, Matcher: strings.Join(event.Matchers, ""), Command: y.line, Standard: true}
		if !slices.ContainsFunc(have, func(e entry) bool { return e.Hook == want }) {
			return false
		}
	}
	return true
}

// remove deletes entries from the last to the first, so that the line numbers of those that remain hold.
func (y yamlHooks) remove(original, _ string) (string, error) {
	hooks, err := y.hooks(original)
	hooks = slices.DeleteFunc(hooks, func(hook yamlHook) bool { return !hook.onlyRunsHook() })
	if len(hooks) == 0 {
		return original, err
	}
	source := original
	for _, hook := range slices.Backward(hooks) {
		if hook.dash == 0 {
			return "", fmt.Errorf("its %q is not written as an indented block", hook.Event)
		}
		source = edit.RemoveItem(source, hook.dash)
	}
	for _, hook := range hooks {
		source = edit.RemoveIfEmpty(source, y.Root, hook.Event)
	}
	source = edit.RemoveIfEmpty(source, y.Root)
	if !edit.SameApartFrom(y.Root, original, source) {
		return "", unsafeLayout(original)
	}
	return source, nil
}

// unsafeLayout returns the error for an edit that would have changed the meaning of the rest of the file.
func unsafeLayout(source string) error {
	if !strings.HasSuffix(source, "\n") {
		return errors.New("it cannot be edited safely while its last line has no line break")
	}
	return errors.New("its layout is one that cannot be edited safely")
}
