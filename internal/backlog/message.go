package backlog

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"loopguard/internal/event/redact"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// This file writes the message of a task's commit. trailers.go reads it back.

// longestSubject is where most tools cut a subject off.
const longestSubject = 72

var (
	// sentenceEnd and clauseEnd match the places at which a long title can be cut and still make sense.
	sentenceEnd = lazy.Regexp(`\.\s+\p{Lu}`)
	clauseEnd   = lazy.Regexp(`[,;:]\s|\s[(—–-]\s?|\s(?:so that|because|which|and then)\s`)
	// closesIssue matches the words with which a commit closes an issue once it is merged.
	closesIssue = lazy.Regexp(
		`(?i)\b(?:clos|fix|resolv|implement)(?:e?[sd]?|ing):?\s+((?:issues? )?(?:\S*#|GH-|\S+/issues/)\d)`)
)

// commitMessage is the message of a task's commit. It has the worker's subject or else the task's title, the task's
// text, the worker's account, a paragraph of proof if there is one, and the trailers. A commit is for others to read,
// so secrets are masked.
func commitMessage(own *journal.Run, item journal.Item, workersSubject, proof string) string {
	title := redact.Secrets(item.Title)
	subject := cmp.Or(text.Line(closingNothing(redact.Secrets(workersSubject))), subjectOf(text.Line(title)))
	asked := item.Text
	// A title that is not the subject stays in the body, so that nothing of it is lost.
	if subject == title {
		asked = strings.TrimPrefix(asked, item.Title)
	}
	done, leftOpen := own.Account()
	if leftOpen != "" && !strings.Contains(done, leftOpen) {
		done = paragraphs(done, "Left open: "+leftOpen)
	}
	body := text.Escape(redact.Secrets(paragraphs(asked, closingNothing(paragraphs(done, proof)))))
	return paragraphs(subject, quoteTrailers(body), trailersOf(own, item)) + "\n"
}

// closingNothing rewords what an agent said so that it closes no issue. That is for the user to decide.
func closingNothing(said string) string { return closesIssue().ReplaceAllString(said, "addresses $1") }

// subjectOf shortens a long title to its first sentence, or else its first clauses, or else its first words.
func subjectOf(title string) string {
	const shortest = 15
	if utf8.RuneCountInString(title) <= longestSubject {
		return title
	}
	room := len(string([]rune(title)[:longestSubject]))
	for _, end := range []*regexp.Regexp{sentenceEnd(), clauseEnd()} {
		cut := 0
		for _, place := range end.FindAllStringIndex(title, -1) {
			if place[0] >= shortest && place[0] <= room {
				cut = place[0]
			}
		}
		if cut > 0 {
			return title[:cut]
		}
	}
	if space := strings.LastIndexByte(title[:room], ' '); space >= shortest {
		return title[:space] + "…"
	}
	return text.Clip(title, longestSubject)
}

// trailersOf says where a commit came from and how it was proven.
func trailersOf(own *journal.Run, item journal.Item) string {
	const longestCommand, longestName = 500, 40
	shown := func(command string, limit int) string { return text.Clip(text.Line(redact.Secrets(command)), limit) }
	lines := []string{fmt.Sprintf("%s%d of run_loop %s", taskTrailer, item.Item, own.AsTask.Backlog)}
	if item.Digest != "" {
		lines = append(lines, digestTrailer+item.Digest)
	}
	lines = append(lines, verifyTrailer+cmp.Or(shown(own.Options.Verify, longestCommand), "none"))
	for _, reviewer := range own.Options.Reviewers {
		lines = append(lines, reviewTrailer+"approved by "+shown(reviewer, longestName))
	}
	if len(own.Options.Reviewers) == 0 {
		lines = append(lines, reviewTrailer+"none")
	}
	return strings.Join(lines, "\n")
}

// unfinishedMessage is the message of a commit that only keeps a task's work. It has no trailers, since it proves
// nothing.
func unfinishedMessage(label string, r *journal.Run, item journal.Item) string {
	subject := label + subjectOf(text.Line(redact.Secrets(item.Title)))
	return paragraphs(subject, fmt.Sprintf("This is the work on task %d of run_loop %s.", item.Item, r.ID)) + "\n"
}

// foldLongLines breaks the lines of a message's body at spaces where they are longer than commitlint allows, since a
// worker can mend only the subject.
func foldLongLines(message string) string {
	const longest = 100
	subject, body, _ := strings.Cut(message, "\n")
	var folded strings.Builder
	folded.WriteString(subject + "\n")
	for line := range strings.Lines(body) {
		isTrailer := strings.HasPrefix(line, trailerPrefix)
		for len(strings.TrimSuffix(line, "\n")) > longest {
			space := strings.LastIndexByte(line[:longest], ' ')
			if space <= 0 {
				break
			}
			folded.WriteString(line[:space] + "\n")
			line = line[space+1:]
			if isTrailer { // Git reads an indented line as the rest of the trailer above it.
				line = " " + line
			}
		}
		folded.WriteString(line)
	}
	return folded.String()
}

// paragraphs joins the parts that are not blank, with an empty line between them.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part := strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
