// Package list reads lists of words, such as arguments, without a bounds check at each use.
package list

import (
	"slices"
	"strings"
)

// At returns item i, or "" if there is no such item.
func At(items []string, i int) string {
	if i < 0 || i >= len(items) {
		return ""
	}
	return items[i]
}

// First returns the first item, or "" if there is none.
func First(items []string) string { return At(items, 0) }

// Last returns the last item, or "" if there is none.
func Last(items []string) string { return At(items, len(items)-1) }

// From returns the items from index n on, which are none if n is past the end.
func From(items []string, n int) []string { return items[min(n, len(items)):] }

// Until returns the items before the first that is one of the words in ends, or all the items if none is.
func Until(items []string, ends string) []string {
	if i := slices.IndexFunc(items, func(item string) bool { return Has(ends, item) }); i >= 0 {
		return items[:i]
	}
	return items
}

// Lines returns the lines of text that are not empty, without their newlines.
func Lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// Has reports whether word is one of words, which have spaces or bars between them.
// Tables keep their lists in this form because a constant costs nothing at start-up.
func Has(words, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(words[from:], word)
		if i < 0 {
			break
		}
		start := from + i
		end := start + len(word)
		if (start == 0 || isSeparator(words[start-1])) && (end == len(words) || isSeparator(words[end])) {
			return !strings.ContainsAny(word, " |")
		}
		from = start + 1
	}
	return false
}

func isSeparator(b byte) bool { return b == ' ' || b == '|' || b == '\n' || b == '\t' }
