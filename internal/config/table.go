package config

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// table is one table of a config file, as the TOML library gives it. Reading a key removes it, so the keys that are
// left at the end are the unknown ones.
type table struct {
	file   *file
	key    string // such as ".rules.2"
	values map[string]any
}

// read calls reader, which takes out the keys that it knows, and then reports the rest as unknown.
func (t table) read(reader func(table)) {
	reader(t)
	for _, name := range slices.Sorted(maps.Keys(t.values)) {
		t.report(name, "unknown key "+t.nameOf(name)+" is skipped")
	}
}

func (t table) nameOf(name string) string { return strings.Trim(t.key+"."+name, ".") }

func (t table) report(name, message string) { t.file.report(t.key+"."+name, Problem{Message: message}) }

// reportBadValue reports a value that is skipped because it is wrong.
func (t table) reportBadValue(name, fault string) {
	key := t.key + "." + name
	t.file.report(key, Problem{Message: fault + valueSkipped, badKey: key})
}

func (t table) reject(name, want string) { t.reportBadValue(name, t.nameOf(name)+" must be "+want) }

// spelling returns a key as the file spells it, since letter case does not matter.
func (t table) spelling(name string) string {
	for key := range t.values {
		if t.values[name] == nil && strings.EqualFold(key, name) {
			return key
		}
	}
	return name
}

// take removes a key and returns its value. If the value is not a T, it reports a problem that says what is wanted.
func take[T any](t table, name, want string) (value T, ok bool) {
	name = t.spelling(name)
	raw, found := t.values[name]
	delete(t.values, name)
	if number, isWhole := raw.(int64); isWhole {
		raw = int(number)
	}
	value, ok = raw.(T)
	if found && !ok {
		t.reject(name, want)
	}
	return value, ok
}

// set stores a key's value in to, if the value has the right type and is valid. Otherwise to keeps what it had.
func set[T any](t table, name string, to *T, want string, valid func(T) bool) {
	value, ok := take[T](t, name, want)
	switch {
	case !ok:
	case valid(value):
		*to = value
		t.file.markUsed(t.key + "." + name)
	default:
		t.reject(name, want)
	}
}

func anything(string) bool { return true }

func (t table) text(name string, to *string) { set(t, name, to, "a quoted string", anything) }

func (t table) count(name string, to *int, least int) {
	set(t, name, to, "a number, "+strconv.Itoa(least)+" or more", func(n int) bool { return n >= least })
}

func (t table) amount(name string, to *float64) {
	name = t.spelling(name)
	if whole, ok := t.values[name].(int64); ok {
		t.values[name] = float64(whole)
	}
	set(t, name, to, "an amount, or 0 for no limit", func(n float64) bool { return n >= 0 && !math.IsInf(n, 0) })
}

func (t table) duration(name string, to *time.Duration, least time.Duration) {
	var spelt string
	set(t, name, &spelt, `a duration in quotes, such as "90s", "15m" or "2h"`, func(spelt string) bool {
		length, err := time.ParseDuration(spelt)
		return err == nil && length >= least
	})
	if length, err := time.ParseDuration(spelt); err == nil {
		*to = length
	}
}

// choose is set for a key whose value must be one of choices, in any letter case.
func choose[T ~string](t table, name string, to *T, choices ...T) {
	chosen := string(*to)
	isChoice := func(spelt string) bool { return slices.Contains(choices, T(plainChoice(spelt))) }
	set(t, name, &chosen, fmt.Sprint("one of ", choices), isChoice)
	*to = T(plainChoice(chosen))
}

func plainChoice(spelt string) string { return strings.ToLower(strings.TrimSpace(spelt)) }

// list returns the valid items of a list. It is nil only if there is no such list.
func (t table) list(name, want string, valid func(string) bool) []string {
	items, ok := take[[]any](t, name, `a list such as ["a", "b"]`)
	if !ok {
		return nil
	}
	kept := []string{}
	for _, item := range items {
		if s, ok := item.(string); ok && valid(s) {
			kept = append(kept, s)
		} else {
			t.reportBadValue(name, fmt.Sprintf("%s: %#v is not %s", t.nameOf(name), item, want))
		}
	}
	if len(kept) > 0 || len(items) == 0 {
		t.file.markUsed(t.key + "." + name)
	}
	return kept
}

func (t table) table(name string, reader func(table)) {
	if values, ok := take[map[string]any](t, name, "a [table]"); ok {
		table{t.file, t.key + "." + name, values}.read(reader)
	}
}

// tables calls reader for each table of an array such as [[rules]].
func (t table) tables(name string, reader func(table)) {
	name = t.spelling(name)
	if lone, ok := t.values[name].(map[string]any); ok { // the user wrote [rules] and meant [[rules]]
		t.values[name] = []any{lone}
	}
	items, _ := take[[]any](t, name, "a [[table]]")
	for i, item := range items {
		position := name + "." + strconv.Itoa(i+1)
		table{t.file, t.key, map[string]any{position: item}}.table(position, reader)
	}
}
