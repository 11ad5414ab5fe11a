package report

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"loopguard/internal/sys/text"
)

// page is what the template of the page is given.
type page struct {
	*Report
	Policy string
	Style  template.CSS
	Script template.JS
}

// WritePage writes the report as one HTML file that needs nothing else.
func (r *Report) WritePage(w io.Writer) error {
	style, styleErr := templates.ReadFile("templates/page.css")
	script, scriptErr := templates.ReadFile("templates/page.js")
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"blocks":   blocks,
		"spans":    spans,
		"gist":     gist,
		"sentence": sentence,
		"clauses":  func(lines string) string { return strings.ReplaceAll(lines, "\n", "; ") },
		"class":    func(s State) string { return strings.ReplaceAll(string(s), " ", "-") },
		"count":    text.Count,
		"join":     strings.Join,
		"length":   roughLength,
		"first":    func(n int, tasks []*Task) []*Task { return tasks[:min(n, len(tasks))] },
		"after":    func(n int, tasks []*Task) []*Task { return tasks[min(n, len(tasks)):] },
	}).ParseFS(templates, "templates/page.html")
	if err := errors.Join(styleErr, scriptErr, err); err != nil {
		return err
	}
	// Should any text ever get through as markup, the browser would still neither run it nor fetch what it names.
	const policy = "default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'"
	filledPolicy := fmt.Sprintf(policy, digest(style), digest(script))
	return t.Execute(w, page{r, filledPolicy, template.CSS(style), template.JS(script)})
}

// digest names an inline style or script for a content security policy.
func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// gist returns the start of a text, for a line in a list.
func gist(words string) string {
	for _, b := range blocks(words) {
		if !b.IsCode {
			return text.Clip(oneLine(heading().ReplaceAllString(b.Text, "")), 240)
		}
	}
	return ""
}

// sentence starts one of run_loop's reasons with a capital, unless it starts with a name such as run_loop or a path.
func sentence(reason string) string {
	first, _, _ := strings.Cut(reason, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") != "" {
		return reason
	}
	return strings.ToUpper(reason[:1]) + reason[1:]
}

// Tally is the number of tasks in one state.
type Tally struct {
	State State
	Count int
}

// Tallies counts the tasks in each state that any is in.
func (r *Report) Tallies() (tallies []Tally) {
	for _, state := range []State{Landed, NeedsYou, Failed, Running, Waiting, Skipped, Dropped} {
		if count := r.Count(state); count > 0 {
			tallies = append(tallies, Tally{state, count})
		}
	}
	return tallies
}
