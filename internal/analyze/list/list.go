// Package list reads lists of words, such as arguments, without a bounds check at each use.
package list

import (
	"slices"
	"strings"
)

// At is item i, or "" if there are fewer.
func At(items []string, i int) string {
	if i < 0 || i >= len(items) {
		return ""
	}
	return items[i]
}

// First is the first item, or "".
func First(items []string) string { return At(items, 0) }

// Last is the last item, or "".
func Last(items []string) string { return At(items, len(items)-1) }

// From drops the first n items.
func From(items []string, n int) []string { return items[min(n, len(items)):] }

// Until is the items before the first of the words in ends.
func Until(items []string, ends string) []string {
	if i := slices.IndexFunc(items, func(item string) bool { return Has(ends, item) }); i >= 0 {
		return items[:i]
	}
	return items
}

// Lines lists the lines of text that are not empty.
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
		if (start == 0 || isGap(words[start-1])) && (end == len(words) || isGap(words[end])) {
			return !strings.ContainsAny(word, " |")
		}
		from = start + 1
	}
	return false
}

func isGap(b byte) bool { return b == ' ' || b == '|' || b == '\n' || b == '\t' }
