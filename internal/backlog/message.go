package backlog

import (
	"cmp"
	"fmt"
	"strings"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// commitMessage is the message of a task's commit: the worker's subject or else the task's title, the rest of its text,
// the proof if there is one to tell of, and where it came from.
func commitMessage(r *journal.Run, item journal.Item, workersSubject, proof string) string {
	const longestSubject = 72
	subject := cmp.Or(text.Line(workersSubject), text.Clip(text.Line(item.Title), longestSubject))
	body := item.Text
	// A title that is not the subject stays in the body, so that nothing of it is lost.
	if subject == item.Title {
		body = strings.TrimPrefix(body, item.Title)
	}
	origin := fmt.Sprintf("Task %d of run_loop %s.", item.Item, r.ID)
	return paragraphs(subject, text.Escape(body), proof, origin) + "\n"
}

// foldLongLines breaks the lines of a message's body at spaces where they are longer than commitlint allows, since a
// worker can mend only the subject.
func foldLongLines(message string) string {
	const longest = 100
	subject, body, _ := strings.Cut(message, "\n")
	var folded strings.Builder
	folded.WriteString(subject + "\n")
	for line := range strings.Lines(body) {
		for len(strings.TrimSuffix(line, "\n")) > longest {
			space := strings.LastIndexByte(line[:longest], ' ')
			if space <= 0 {
				break
			}
			folded.WriteString(line[:space] + "\n")
			line = line[space+1:]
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
