package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/sys/text"
)

// This file fits texts into a prompt's bounds.

// validText drops NUL bytes and replaces invalid UTF-8, so that cut or binary text can go into a prompt or JSON.
func validText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?")
}

// lastPart is the end of text, in at most limit bytes and a mark.
func lastPart(text string, limit int) string {
	if len(text) > limit {
		text = "[...]" + text[len(text)-limit:]
	}
	return validText(text)
}

// bothEnds is the start and the end of text, in at most limit bytes and a mark.
func bothEnds(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit-limit/3] + "\n[...]\n" + text[len(text)-limit/3:]
	}
	return validText(text)
}

// shareRoom divides room evenly between texts, and hands what a short text leaves over to the longer ones. It returns
// the size that each may have.
func shareRoom(texts []string, room int) []int {
	order := make([]int, len(texts))
	for i := range order {
		order[i] = i
	}
	// The shortest texts are served first, so that what they leave over goes to the rest.
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(len(texts[a]), len(texts[b])) })
	sizes := make([]int, len(texts))
	for n, i := range order {
		sizes[i] = min(len(texts[i]), room/(len(order)-n))
		room -= sizes[i]
	}
	return sizes
}

// joinNotes joins the latest notes within maxNotes. Each gets its share, so that a long note pushes out no other.
func joinNotes(notes []string) string {
	const most = 100
	notes = slices.Clone(notes[max(0, len(notes)-most):])
	for i, size := range shareRoom(notes, maxNotes) {
		notes[i] = bothEnds(notes[i], size)
	}
	return strings.Join(notes, "\n\n")
}

// firstFew returns at most maxListed of some names, each as one line, and then how many more there are.
func firstFew(names []string) (lines []string) {
	for _, name := range names[:min(len(names), maxListed)] {
		lines = append(lines, text.Line(name))
	}
	if more := len(names) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("[and %d more]", more))
	}
	return lines
}
