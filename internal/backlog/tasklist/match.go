package tasklist

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/sys/lazy"
)

// This file finds the tasks of one reading again in the next. A task's place says nothing, since tasks are moved, and
// its ID says little, since tools renumber their lists. So tasks are known by their words.

// Known is a task of an earlier reading.
type Known struct {
	Key, Title, Body, Section string
	// HasBegun means that work has been done on it. Taking a new task for this one would lose the new task.
	HasBegun bool
	// IsGone means that the last reading lacked it, so it is found again only by its very words.
	IsGone bool
}

// NotKnown stands in Match's result for a task that is new.
const NotKnown = -1

// leadingID matches the number or ID with which a title may start, such as "2.1", "T004 [P]" or "Task 3:".
var leadingID = lazy.Regexp(`^[#*_\s]*(?:(?:Task|Iteration) \d[\w.]*:?|T\d+:?|\d+\.[\d.]*)[*_]*\s+(?:\[P\]\s+)?`)

// Match returns, for each task, the index of the known task that it is, or NotKnown. No known task is given twice.
func Match(known []Known, tasks []Task) []int {
	m := matcher{isTaken: make([]bool, len(known)), matches: slices.Repeat([]int{NotKnown}, len(tasks))}
	for _, k := range known {
		m.known = append(m.known, newWording(k))
	}
	for _, t := range tasks {
		m.tasks = append(m.tasks, newWording(Known{Key: t.Key, Title: t.Title, Body: t.Body, Section: t.Section}))
	}
	m.pairAlike(func(w wording) string { return w.Section + "\n" + w.Key + "\n" + w.words })
	m.pairAlike(func(w wording) string { return w.Section + "\n" + w.words })
	m.pairAlike(func(w wording) string { return w.Key + "\n" + w.words })
	m.pairAlike(func(w wording) string { return w.words })
	for i, k := range known {
		m.isTaken[i] = m.isTaken[i] || k.IsGone
	}
	m.pairAlike(func(w wording) string { return w.title })
	m.pairReworded()
	return m.matches
}

// SameWords reports whether two texts differ only in ticks, bullets, white space and a leading ID.
func SameWords(one, other string) bool { return wordsWithoutID(one) == wordsWithoutID(other) }

func wordsWithoutID(text string) string { return bareWords(leadingID().ReplaceAllString(text, "")) }

// wording is a task as it is compared.
type wording struct {
	Known
	// words is the whole task, title its first line, and details the rest.
	words, title, details string
}

func newWording(k Known) wording {
	_, details, _ := strings.Cut(k.Body, "\n")
	return wording{k, wordsWithoutID(k.Body), wordsWithoutID(k.Title), bareWords(details)}
}

type matcher struct {
	known, tasks []wording
	isTaken      []bool // by known task
	matches      []int  // by task
}

func (m *matcher) pair(task, known int) { m.matches[task], m.isTaken[known] = known, true }

// pairAlike pairs the tasks that are left and agree in some trait. Several that agree are paired in their order.
func (m *matcher) pairAlike(trait func(wording) string) {
	free := map[string][]int{}
	for i, k := range m.known {
		if !m.isTaken[i] {
			free[trait(k)] = append(free[trait(k)], i)
		}
	}
	for i, t := range m.tasks {
		if alike := free[trait(t)]; m.matches[i] == NotKnown && len(alike) > 0 {
			m.pair(i, alike[0])
			free[trait(t)] = alike[1:]
		}
	}
}

// pairReworded pairs the tasks that are left and read as new wordings of each other, the closest first.
func (m *matcher) pairReworded() {
	type candidate struct {
		task, known int
		closeness   float64
	}
	var candidates []candidate
	knownWords := map[int]wordSet{}
	for k, known := range m.known {
		if !m.isTaken[k] {
			knownWords[k] = setOf(known.words)
		}
	}
	for t, task := range m.tasks {
		if m.matches[t] != NotKnown {
			continue
		}
		words := setOf(task.words)
		for k, earlier := range knownWords {
			if closeness := earlier.closeness(words); isRewording(m.known[k], task, closeness) {
				candidates = append(candidates, candidate{t, k, closeness})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.closeness, a.closeness), a.task-b.task, a.known-b.known)
	})
	for _, c := range candidates {
		if m.matches[c.task] == NotKnown && !m.isTaken[c.known] {
			m.pair(c.task, c.known)
		}
	}
}

// isRewording reports whether a task is a known one in other words. Neighbours are often alike, as "Test a.go" and
// "Test b.go" are, so a task that has begun needs more than a likeness.
func isRewording(known, task wording, closeness float64) bool {
	const enough = 0.5
	switch {
	case closeness < enough:
		return false
	case !known.HasBegun, known.Key == task.Key, known.details != "" && known.details == task.details:
		return true
	}
	before, after := setOf(known.title), setOf(task.title)
	lost, gained := before.without(after), after.without(before)
	return len(lost) == 0 || len(gained) == 0 || len(lost) == 1 && len(gained) == 1 && isTypo(lost[0], gained[0])
}

// isTypo reports whether two words differ only by a letter too many, or by letters that have changed places.
func isTypo(one, other string) bool {
	const shortest = 4
	surplus := map[rune]int{}
	for _, letter := range one {
		surplus[letter]++
	}
	for _, letter := range other {
		surplus[letter]--
	}
	differences := 0
	for letter, count := range surplus {
		if !unicode.IsLetter(letter) {
			return false
		}
		differences += max(count, -count)
	}
	return differences <= 1 && min(len(one), len(other)) >= shortest
}

// wordSet holds the words of a text, in lower case and without the punctuation around them.
type wordSet map[string]bool

func setOf(text string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		set[strings.TrimFunc(word, unicode.IsPunct)] = true
	}
	return set
}

func (s wordSet) without(other wordSet) (rest []string) {
	for word := range s {
		if !other[word] {
			rest = append(rest, word)
		}
	}
	return rest
}

// closeness is the share of their words that two sets have in common, from 0 to 1.
func (s wordSet) closeness(other wordSet) float64 {
	shared := len(s) - len(s.without(other))
	return float64(2*shared) / float64(max(1, len(s)+len(other)))
}
