package agent

import (
	"slices"
	"strings"
)

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// startsWithAny reports whether text starts with one of the prefixes, after any white space.
func startsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }
