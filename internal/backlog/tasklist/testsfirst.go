package tasklist

import (
	"cmp"
	"slices"

	"loopguard/internal/sys/lazy"
)

var (
	aboutTests = lazy.Regexp(`(?i)\btest(?:s|ing)?\b`)
	// aboutCode tells a task that also writes the code from one that only writes its tests.
	aboutCode = lazy.Regexp(
		`(?i)(?:^[^a-z]*|\] |: |then |and )(?:implement|fix)\b|\bmake (?:it|them) pass|\bgreen\b`)
	mustFail = lazy.Regexp(`MUST FAIL|[(\[]RED[)\]]|\bRED\b[*_]*:|(?i:` +
		`\b(?:write|add|create) (?:\S+ ){0,2}failing (?:\S+ ){0,2}tests?\b|` +
		`\b(?:must|should|will|to) fail (?:first|initially|before|until|on unfixed)|\(must fail\)|` +
		`\bseen to fail|\b(?:ensure|verify|confirm|see) (?:that )?(?:they|tests) fail(?:$|[^ a-z]| first| before))`)
)

// noteTests records whether the task is a test, and whether its own text says that the test must fail at first.
func (t *draft) noteTests(text string) {
	t.isTest = aboutTests().MatchString(t.Title) && !aboutCode().MatchString(t.Title)
	t.failsFirst = t.isTest && !t.isOptional && mustFail().MatchString(text)
}

// joinTestsFirst makes one task of each phase that has tests which must fail first, since those could never land
// alone. If no code follows the tests in their own phase, the next phase is taken too.
func joinTestsFirst(drafts []*draft) (joined []*draft) {
	for len(drafts) > 0 {
		length, hasFailing, lacksCode := 0, false, false
		for ; length < len(drafts); length++ {
			t := drafts[length]
			if length > 0 && !lacksCode && (t.phase == nil || t.phase != drafts[length-1].phase) {
				break
			}
			hasFailing = hasFailing || t.failsFirst
			lacksCode = t.failsFirst || lacksCode && t.isTest
		}
		span := drafts[:length]
		drafts = drafts[length:]
		if !hasFailing || length == 1 {
			joined = append(joined, span...)
			continue
		}
		joined = append(joined, join(span))
		joined = append(joined, slices.DeleteFunc(slices.Clone(span), func(t *draft) bool { return !t.isOptional })...)
	}
	return joined
}

// join makes one task of the parts that are not optional. It has the first part's key, and answers to all their names.
func join(parts []*draft) *draft {
	parts = slices.DeleteFunc(slices.Clone(parts), func(t *draft) bool { return t.isOptional })
	first := parts[0]
	whole := &draft{line: first.line, under: first.under, phase: first.phase}
	whole.Key, whole.Title, whole.Skip = first.Key, first.Title, skipTicked
	if first.phase != nil {
		whole.Title = cmp.Or(first.phase.words, first.Title)
	}
	texts := []string{whole.Title, "These steps are one task, since its tests fail until the rest is done."}
	var contexts []string
	for _, part := range parts {
		box := "- [x] "
		if part.Skip == "" {
			box, whole.Skip = "- [ ] ", ""
		}
		texts = append(texts, box+part.Body)
		if !slices.Contains(contexts, part.Context) {
			contexts = append(contexts, part.Context)
		}
		whole.names = append(append(whole.names, part.Key), part.names...)
		whole.needs = append(whole.needs, part.needs...)
		whole.boxes = append(whole.boxes, part.boxes...)
	}
	whole.needs = slices.DeleteFunc(whole.needs, func(name string) bool { return slices.Contains(whole.names, name) })
	whole.Body, whole.Context = paragraphs(texts...), paragraphs(contexts...)
	return whole
}
