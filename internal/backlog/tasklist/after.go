package tasklist

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/sys/lazy"
)

// This file reads the "(after 1, 3)" with which an item of a checklist names the items that it waits for.

const (
	// numbers is one item's number, or a range of them.
	numbers = `(?:(?:task|item|step)s?\s*)?#?(\d+)(?:\s*(?:-|–|\.\.|to)\s*#?(\d+))?`
	// ending is what may follow the last words of a line: a full stop, the end of emphasis, and a comment.
	ending = `\.?([*_]*)\.?(\s*<!--.*-->)?$`
)

var (
	afterClause = lazy.Regexp(
		`(?i)\s*([*_]*)\(\s*(?:after|depends on):?\s*((?:` + numbers + `(?:[\s,;&]|and)*)+)\)` + ending)
	numberSpan    = lazy.Regexp(`(?i)` + numbers)
	leadingNumber = lazy.Regexp(`^[*_]*(\d{1,9})[.)][*_]*\s`)
)

// numberedItem is a task with the number that it is written with, or -1, and the numbers that it is after.
type numberedItem struct {
	*draft
	written int
	numbers []int
}

// CutAfter takes the clause off an item's first line, and returns the numbers in it.
func CutAfter(words string) (rest string, after []int) {
	m := afterClause().FindStringSubmatch(words)
	if m == nil {
		return words, nil
	}
	for _, span := range numberSpan().FindAllStringSubmatch(m[2], -1) {
		from, _ := strconv.Atoi(span[1]) // one that is too large is no item's either
		to, _ := strconv.Atoi(cmp.Or(span[2], span[1]))
		from, to = min(from, to), max(from, to)
		for n := from; n < to && n-from < MostItems; n++ {
			after = append(after, n)
		}
		after = append(after, to)
	}
	opening, closing, comment := m[1], m[len(m)-2], m[len(m)-1]
	return strings.TrimSuffix(words, m[0]) + strings.TrimPrefix(closing, opening) + comment, after
}

func writtenNumber(l line) int {
	written := l.written
	if m := leadingNumber().FindStringSubmatch(l.words); m != nil {
		written = m[1]
	}
	if n, err := strconv.Atoi(written); err == nil {
		return n
	}
	return -1
}

// linkByNumber finds the items that each one is after. A number means the item that is written with it. Where no item
// is, or where all are written alike as Markdown allows, it counts from the top. A number that is written twice is
// refused, unless the user has chosen the format: then it counts from the top too.
func linkByNumber(items []numberedItem, isChosen bool) error {
	writtenAs := map[int][]*draft{}
	for _, item := range items {
		writtenAs[item.written] = append(writtenAs[item.written], item.draft)
	}
	if len(writtenAs) == 1 && len(items) > 1 {
		clear(writtenAs)
	}
	for _, item := range items {
		for _, n := range item.numbers {
			written := writtenAs[n]
			var counted *draft
			if n >= 1 && n <= len(items) && (len(writtenAs) == 0 || len(written) > 1 || items[n-1].written < 0) {
				counted = items[n-1].draft
			}
			isClear := len(written) == 0 || isChosen || counted != nil && isNearest(counted, item.draft, written)
			switch {
			case len(written) == 1:
				item.after = append(item.after, written[0])
			case counted != nil && isClear:
				item.after = append(item.after, counted)
			case len(written) > 1:
				problem := fmt.Sprintf("the list could be read in two ways: lines %d and %d are both written %d",
					written[0].line, written[1].line, n)
				return refuse(item.line, problem, "give each item its own number; --format todo counts from the top")
			default:
				return refuse(item.line, fmt.Sprintf("this is after item %d, and there is no such item", n),
					"use the number that the item is written with; with none, count from the top, ticked items too")
			}
		}
	}
	return nil
}

// isNearest reports whether candidate is the last of the alike items that stands above t.
func isNearest(candidate, t *draft, alike []*draft) bool {
	i := slices.Index(alike, candidate)
	return i >= 0 && candidate.line < t.line && (i == len(alike)-1 || alike[i+1].line > t.line)
}
