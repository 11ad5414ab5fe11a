package loop

import (
	"cmp"
	"slices"
	"strings"
)

// This file fits texts into a prompt's bounds.

// clean makes a cut or binary text fit for a prompt and for JSON.
func clean(text string) string { return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?") }

// lastPart is the end of text, in at most limit bytes and a mark.
func lastPart(text string, limit int) string {
	if len(text) > limit {
		text = "[...]" + text[len(text)-limit:]
	}
	return clean(text)
}

// bothEnds is the start and the end of text, in at most limit bytes and a mark.
func bothEnds(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit-limit/3] + "\n[...]\n" + text[len(text)-limit/3:]
	}
	return clean(text)
}

// shares divides room evenly between texts, and hands what a short one leaves to the longer ones.
func shares(texts []string, room int) []int {
	order := make([]int, len(texts))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(len(texts[a]), len(texts[b])) })
	sizes := make([]int, len(texts))
	for n, i := range order {
		sizes[i] = min(len(texts[i]), room/(len(order)-n))
		room -= sizes[i]
	}
	return sizes
}

// joinNotes gives every note its share, so that a long one erases no other.
func joinNotes(notes []string) string {
	const most = 100
	notes = slices.Clone(notes[max(0, len(notes)-most):])
	for i, size := range shares(notes, maxNotes) {
		notes[i] = bothEnds(notes[i], size)
	}
	return strings.Join(notes, "\n\n")
}
