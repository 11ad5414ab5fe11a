package tasklist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/text"
)

// mostContext bounds each part of a prompt's context, in characters. Some plans carry a diary of all their past work.
const mostContext = 20_000

// Prompt returns what the worker of t is told. The task is marked off from its context, since a worker that is shown
// a plan's goal beside one step of it may otherwise do the whole plan.
func (l List) Prompt(t Task) string {
	opening := "Do this one task of a list. Its other tasks are done separately."
	context := paragraphs(l.Context, t.Context)
	if l.IsOnDisk {
		opening = "Do this one task of the list " + l.Path + ". Its other tasks are done separately. " +
			"Leave the list as it is: run_loop keeps track of what is done."
		context = paragraphs(text.Clip(l.Context, mostContext), text.Clip(t.Context, mostContext))
	}
	parts := []string{opening, "<task>\n" + t.Body + "\n</task>"}
	if context != "" {
		parts = append(parts, "The list also says the following. Keep to it where it bears on your task, "+
			"but take no more work from it.", "<context>\n"+context+"\n</context>")
	}
	if len(l.Papers) > 0 {
		parts = append(parts, "These papers go with the list. Read what bears on your task:\n- "+
			strings.Join(l.Papers, "\n- "))
	}
	return paragraphs(parts...)
}

// findPapers returns those of the papers that exist, for the list in that file.
func findPapers(file string, papers []string) (found []string) {
	for _, paper := range papers {
		path := findPaper(filepath.Dir(file), paper)
		if path != "" && path != filepath.Clean(file) && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

// findPaper looks for a paper in dir. If its name starts with "/", the folders above count too, up to the
// repository's root.
func findPaper(dir, paper string) string {
	for ; !exists(filepath.Join(dir, paper)); dir = filepath.Dir(dir) {
		if !strings.HasPrefix(paper, "/") || exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			return ""
		}
	}
	return filepath.Join(dir, paper)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
