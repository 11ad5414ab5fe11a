package weaken

import (
	"cmp"
	"path"
	"strings"
)

const (
	alike = 0.6 // the share of word pairs that a renamed test keeps
	// To follow a word pair that more tests than this share would take quadratic time.
	maxSharing = 16
)

var word = re(`[\pL\pN_]+`)

// identities are the ways in which a test is known again, the surest first.
var identities = []func(t *block) [4]string{
	func(t *block) [4]string { return [4]string{t.path, t.group(), t.title(), t.words()} },
	func(t *block) [4]string { return [4]string{t.path, t.group(), t.title()} },
	func(t *block) [4]string { return [4]string{t.title(), t.words()} },
	func(t *block) [4]string { return [4]string{t.path, t.title()} },
	func(t *block) [4]string { return [4]string{path.Ext(t.path), t.title()} },
	func(t *block) [4]string { return [4]string{t.words()} },
}

// title is the name, whatever quotes it is in.
func (b *block) title() string { return strings.Trim(b.name, "\"'`") }

// group is cut short because it is hashed once for each test in the group.
func (b *block) group() string {
	if b.parent == nil {
		return ""
	}
	return b.parent.name[:min(len(b.parent.name), 200)]
}

func (b *block) words() string {
	return strings.Join(word.FindAllString(strings.Join(b.body, " "), -1), " ")
}

func (b *block) pairs() map[[2]string]bool {
	pairs, last := map[[2]string]bool{}, ""
	for w := range strings.FieldsSeq(b.words()) {
		pairs[[2]string{last, w}], last = true, w
	}
	return pairs
}

func (f findings) tests(changes []Change, tags []string) {
	var old, now []*block
	gone := map[string]bool{}
	for _, c := range changes {
		old, now = append(old, scan(c.Path, c.Before, tags)...), append(now, scan(c.Path, c.After, tags)...)
		gone[c.Path] = c.Removed
	}
	for _, identity := range identities {
		matchBy(identity, unmatched(old), unmatched(now))
	}
	matchAlike(unmatched(old), unmatched(now))

	removed := func(t *block) bool { return t.match == nil }
	for _, t := range outermost(old, removed) {
		what := "removed"
		if gone[t.path] {
			what = "removed the file, with"
		}
		f.add(heading{t.path, what, true}, cmp.Or(t.name, "a test with no name"))
	}
	for _, t := range outermost(now, newlySkipped) {
		f.add(heading{t.path, "skipped", true}, cmp.Or(t.name, "a test with no name"))
	}
}

func newlySkipped(t *block) bool {
	if t.match == nil {
		return t.skips >= always
	}
	return t.match.skips < always && t.skips > t.match.skips
}

// outermost leaves out the subtests that only share the fate of their test.
func outermost(tests []*block, affected func(*block) bool) []*block {
	var found []*block
	for _, t := range tests {
		if p := t.parent; affected(t) && (p == nil || p.kind != isTest || !affected(p)) {
			found = append(found, t)
		}
	}
	return found
}

func unmatched(tests []*block) []*block {
	var left []*block
	for _, t := range tests {
		if t.match == nil {
			left = append(left, t)
		}
	}
	return left
}

func matchBy(identity func(*block) [4]string, old, now []*block) {
	waiting := map[[4]string][]*block{}
	for _, t := range now {
		id := identity(t)
		waiting[id] = append(waiting[id], t)
	}
	for _, t := range old {
		if id := identity(t); len(waiting[id]) > 0 {
			t.match, waiting[id][0].match = waiting[id][0], t
			waiting[id] = waiting[id][1:]
		}
	}
}

// matchAlike finds the tests that were renamed and also edited. A pair that very many new tests have is taken to be
// in all of them, which errs towards silence.
func matchAlike(old, now []*block) {
	holders, sizes := map[[2]string][]int{}, make([]int, len(now))
	for i, t := range now {
		for pair := range t.pairs() {
			holders[pair] = append(holders[pair], i)
			sizes[i]++
		}
	}
	for _, t := range old {
		pairs, shared, common := t.pairs(), map[int]int{}, 0
		for pair := range pairs {
			if len(holders[pair]) > maxSharing {
				common++
				continue
			}
			for _, i := range holders[pair] {
				shared[i]++
			}
		}
		best, score := -1, alike
		for i, n := range shared {
			s := 2 * float64(n+common) / float64(len(pairs)+sizes[i])
			if now[i].match == nil && (s > score || s == score && i > best) {
				best, score = i, s
			}
		}
		if best >= 0 {
			t.match, now[best].match = now[best], t
		}
	}
}
