package journal

import (
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// This file puts together what the workers have said of a task. Each round has a fresh worker, so the last words alone
// may be only "Resolved the conflict".

// longestAccount bounds, in characters, what is kept of one round's words, and also what was left open.
const longestAccount = 2000

// markStart is the Markdown that a model may put before a marked line, and markEnd what may follow the mark's words.
const (
	markStart = "(?m)^[ \\t#*_`-]*"
	markEnd   = "[*_`]*:[ \\t*_]*"
)

var (
	// accountMark starts an account of the whole task, which replaces what the earlier rounds have said.
	accountMark  = lazy.Regexp(markStart + `ACCOUNT` + markEnd)
	leftOpenMark = lazy.Regexp(markStart + `LEFT OPEN` + markEnd)
	// otherMarks matches the lines that are meant for run_loop, and not for a reader.
	otherMarks = lazy.Regexp(markStart + `(?:COMMIT|KEEP)` + markEnd + `.*\n?`)
	// nothing matches the ways in which a worker says that it has left nothing open.
	nothing = lazy.Regexp(`(?i)^(?:none|nothing|n/a|-)?\.?$`)
	// sentence matches one sentence, or one line that has no full stop. A dot inside a file's name ends nothing.
	sentence = lazy.Regexp(`(?m)\S.*?(?:[.!?](?:\s|$)|$)`)
	// admission matches the words with which a worker that uses no mark says that it has left something undone.
	admission = lazy.Regexp(`(?i)\b(?:(?:I|we) (?:(?:did|have|could) ?n[o'’]t|(?:was|were) unable` +
		`|left|skipped)|not yet|still needs?)\b`)
)

// Account returns what the workers say that they have done in the whole task, and what they have left open.
func (r *Run) Account() (done, leftOpen string) {
	var told, open []string
	for _, work := range r.workThatStands() {
		words := strings.ReplaceAll(work.Output, "\r\n", "\n")
		if marks := accountMark().FindAllStringIndex(words, -1); marks != nil {
			words, told, open = words[marks[len(marks)-1][1]:], nil, nil
		} else if r.wasSpentOnConflict(work.Round) {
			continue
		}
		did, left, isGuess := splitAccount(otherMarks().ReplaceAllString(words, ""))
		if isGuess && r.wasMendedLater(work.Round) {
			left = ""
		}
		told, open = addOnce(told, did), addOnce(open, left)
	}
	return strings.Join(told, "\n\n"), text.Clip(strings.Join(open, "\n"), longestAccount)
}

// WordsOnConflict returns what the worker said in the last round that it spent on a conflict. It returns "" if that
// resolution was turned down, or if the words were an account of the whole task, since Account has them then.
func (r *Run) WordsOnConflict() string {
	for _, work := range slices.Backward(r.Finished(Work)) {
		if !r.wasSpentOnConflict(work.Round) {
			continue
		}
		if r.wasObjectedTo(work.Round) || accountMark().MatchString(work.Output) {
			return ""
		}
		return text.Clip(strings.TrimSpace(otherMarks().ReplaceAllString(work.Output, "")), longestAccount)
	}
	return ""
}

// wasObjectedTo reports whether a round's work met an objection at landing, and a later round has changed it.
func (r *Run) wasObjectedTo(round int) bool {
	hasObjection := func(landing Step) bool { return landing.Objection != "" }
	changesItLater := func(work Step) bool { return work.Round > round && r.ChangedIn(work.Round) }
	return slices.ContainsFunc(r.InRound(Landing, round), hasObjection) &&
		slices.ContainsFunc(r.Finished(Work), changesItLater)
}

// wasMendedLater reports whether a round failed its verify, and a later one passed. What its worker could not do is
// then likely to be what has since been done.
func (r *Run) wasMendedLater(round int) bool {
	last, _ := r.Last(Verify)
	hasFailed := func(verify Step) bool { return !verify.Passed }
	return last.Passed && last.Round > round && slices.ContainsFunc(r.InRound(Verify, round), hasFailed)
}

// workThatStands leaves out the rounds that changed nothing, but for the last. Their words tell of an obstacle that has
// since been overcome, or are said again.
func (r *Run) workThatStands() []Step {
	works := r.Finished(Work)
	last := len(works)
	isOutdated := func(work Step) bool { return work.Round < last && !r.ChangedIn(work.Round) }
	return slices.DeleteFunc(works, isOutdated)
}

// wasSpentOnConflict reports whether a round began with a conflict to resolve.
func (r *Run) wasSpentOnConflict(round int) bool {
	return slices.ContainsFunc(r.InRound(Merge, round-1), func(s Step) bool { return len(s.Conflicts) > 0 })
}

// splitAccount divides one round's words into what was done and what was left open. isGuess means that the worker
// did not mark the latter.
func splitAccount(words string) (done, leftOpen string, isGuess bool) {
	if parts := leftOpenMark().Split(words, -1); len(parts) > 1 {
		var open []string
		for _, part := range parts[1:] {
			if !nothing().MatchString(strings.TrimSpace(part)) {
				open = addOnce(open, part)
			}
		}
		return parts[0], strings.Join(open, "\n"), false
	}
	var admitted []string
	for _, said := range sentence().FindAllString(words, -1) {
		if admission().MatchString(said) {
			admitted = addOnce(admitted, said)
		}
	}
	return words, strings.Join(admitted, " "), true
}

// addOnce adds some words to the end of a list, unless they are blank. If they were there already, they move there.
func addOnce(list []string, words string) []string {
	words = text.Clip(strings.TrimSpace(words), longestAccount)
	if words == "" {
		return list
	}
	return append(slices.DeleteFunc(list, func(earlier string) bool { return earlier == words }), words)
}
