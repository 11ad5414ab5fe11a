package report

import (
	"embed"
	"slices"
	"strings"
	"text/template"
	"time"
	"unicode/utf16"

	"loopguard/internal/sys/text"
)

//go:embed templates
var templates embed.FS

// longestBody is a little less than the 65,536 characters that GitHub allows in a pull request's body.
const longestBody = 65000

// textLimits are the lengths to which each text of a task is cut, tried in turn until the body fits.
var textLimits = []int{6000, 1500, 500, 200}

// Markdown returns the report as a pull request's body. If that would be too long, it shortens the texts, then gives
// tasks one line each, and last leaves tasks out. What a person should read is kept longest, and the body says what
// it lacks.
func (r *Report) Markdown() (string, error) {
	w, err := newMarkdownWriter(r)
	if err != nil {
		return "", err
	}
	for _, w.limit = range textLimits {
		if body, fits := w.wholeBody(); fits {
			return body, w.err
		}
	}
	return w.abridgedBody(), w.err
}

// markdownWriter runs the templates, and keeps the first error.
type markdownWriter struct {
	report   *Report
	template *template.Template
	limit    int
	wasCut   bool
	err      error
}

func newMarkdownWriter(r *Report) (w *markdownWriter, err error) {
	w = &markdownWriter{report: r}
	w.template, err = template.New("").Funcs(template.FuncMap{
		"quote":  func(words string) string { return quote(w.cut(words)) },
		"inline": func(words string) string { return inline(w.cut(words)) },
		"item":   func(words string) string { return paragraphLine(w.cut(words)) },
		"code":   codeSpan,
		"codes":  codeList,
		"clip":   text.Clip,
		"count":  text.Count,
		"join":   strings.Join,
		"length": roughLength,
	}).ParseFS(templates, "templates/report.md")
	return w, err
}

func (w *markdownWriter) cut(words string) string {
	short := text.Clip(words, w.limit)
	w.wasCut = w.wasCut || short != words
	return short
}

func (w *markdownWriter) execute(name string, data any) string {
	var out strings.Builder
	if err := w.template.ExecuteTemplate(&out, name, data); w.err == nil {
		w.err = err
	}
	return out.String()
}

// part is the tasks that are in the branch, or those that are not, as they have been written.
type part struct{ Sections, Lines []string }

// body puts the report together. A task that has neither a section nor a line is left out.
func (w *markdownWriter) body(sections, lines map[*Task]string) string {
	const mostNamed = 10
	data := struct {
		*Report
		In, Out             part
		ReadFirst           []*Task
		MoreToRead          int
		WasCut              bool
		OnlyListed, LeftOut int
	}{Report: w.report, WasCut: w.wasCut}
	toRead := w.report.ToRead()
	data.ReadFirst, data.MoreToRead = toRead[:min(len(toRead), mostNamed)], max(0, len(toRead)-mostNamed)
	for _, t := range w.report.Tasks {
		p := &data.Out
		if t.IsFinished() || !w.report.IsBacklog {
			p = &data.In
		}
		switch {
		case sections[t] != "":
			p.Sections = append(p.Sections, sections[t])
		case lines[t] != "":
			p.Lines = append(p.Lines, lines[t])
			data.OnlyListed++
		default:
			data.LeftOut++
		}
	}
	return strings.TrimLeft(w.execute("body", data), "\n")
}

// wholeBody gives every task its section, and gives up as soon as they are too long.
func (w *markdownWriter) wholeBody() (body string, fits bool) {
	w.wasCut = false
	sections, room := map[*Task]string{}, longestBody
	for _, t := range w.report.Tasks {
		sections[t] = w.execute("section", t)
		if room -= length(sections[t]); room < 0 {
			return "", false
		}
	}
	body = w.body(sections, nil)
	return body, length(body) <= longestBody
}

// abridgedBody gives a line to as many tasks as fit, and then a section in its place to as many as still do.
func (w *markdownWriter) abridgedBody() string {
	const roomForHeadings = 500
	room := longestBody - roomForHeadings - length(w.body(nil, nil))
	sections, lines := map[*Task]string{}, map[*Task]string{}
	tasks := slices.Clone(w.report.Tasks)
	slices.SortStableFunc(tasks, func(a, b *Task) int { return urgency(b) - urgency(a) })
	for _, t := range tasks {
		if line := w.execute("line", t); length(line) <= room {
			lines[t], room = line, room-length(line)
		}
	}
	for _, t := range tasks {
		section := w.execute("section", t)
		if growth := length(section) - length(lines[t]); growth <= room {
			sections[t], room = section, room-growth
		}
	}
	return w.body(sections, lines)
}

// urgency ranks a task by how much a reader of the pull request needs it.
func urgency(t *Task) int {
	switch {
	case !t.IsFinished():
		return 0
	case t.Checks != nil && t.Checks.AreNeeded:
		return 3
	case len(t.Flags()) > 0:
		return 2
	}
	return 1
}

// length counts characters in the strictest way, in which an emoji is two.
func length(words string) (count int) {
	for _, r := range words {
		count += utf16.RuneLen(r)
	}
	return count
}

// codeList writes a few names as code, and counts the rest.
func codeList(names []string) string {
	const most, longest = 10, 200
	var written []string
	for _, name := range names {
		written = append(written, codeSpan(text.Clip(name, longest)))
	}
	return text.Few(written, most)
}

// roughLength is a duration without the seconds that no one needs once it is long.
func roughLength(d time.Duration) string {
	if d < 10*time.Minute {
		return text.Length(d)
	}
	return text.Length(d.Round(time.Minute))
}
