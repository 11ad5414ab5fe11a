package tasklist

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/lazy"
)

// Backlog.md keeps each task in a file of its own, with its ID, status and dependencies in the front matter. The boxes
// in the file are acceptance criteria.

var (
	backlogField   = lazy.Regexp(`^(id|title|status|dependencies|parent_task_id):`)
	backlogFile    = lazy.Regexp(`^(\pL+-\d+(?:\.\d+)*)\b.*\.md$`)
	backlogPadding = lazy.Regexp(`^(?:\pL+-)?0*(\d)|(\.)0*(\d)`)
	sectionMarker  = lazy.Regexp(`^<!-- [A-Z_:]+:(?:BEGIN|END) -->$`)
)

type frontMatter struct {
	ID           string   `yaml:"id"`
	Title        string   `yaml:"title"`
	Status       string   `yaml:"status"`
	Dependencies []string `yaml:"dependencies"`
	Parent       string   `yaml:"parent_task_id"`
}

// frontMatter returns the fields that matter here, and the number of lines that the front matter takes. The other
// fields are left out because Backlog.md writes some of them as no YAML parser takes them, such as "assignee: @me".
func (d *document) frontMatter() (fields string, length int) {
	if len(d.lines) == 0 || d.lines[0].words != "---" {
		return "", 0
	}
	var kept []line
	isKept := false
	for length = 1; length < len(d.lines) && d.lines[length].isQuoted; length++ {
		l := d.lines[length]
		if l.indent == 0 && !strings.HasPrefix(l.words, "- ") {
			isKept = backlogField().MatchString(l.words)
		}
		if isKept {
			kept = append(kept, l)
		}
	}
	return textOf(kept), length
}

func claimsBacklogMD(d *document) int {
	fields, _ := d.frontMatter()
	for _, name := range []string{"id", "title", "status"} {
		if !strings.Contains("\n"+fields, "\n"+name+":") {
			return 0
		}
	}
	return 1
}

// readBacklogMD reads one task's file. What the task depends on is in other files, so it is only a warning here.
func readBacklogMD(d *document) (reading, error) {
	fields, length := d.frontMatter()
	var front frontMatter
	err := yaml.Unmarshal([]byte(fields), &front)
	if err != nil || front.ID == "" || oneLine(front.Title) == "" {
		const problem = "the front matter is not YAML with an id and a title"
		return reading{}, refuse(1, problem, "correct it; a title with a colon needs quotes")
	}
	isMarker := func(l line) bool { return sectionMarker().MatchString(l.words) }
	lines := slices.DeleteFunc(slices.Clone(d.lines[length:]), isMarker)
	t := &draft{boxes: openBoxes(lines), names: []string{backlogID(front.ID)}}
	t.Key, t.Title = front.ID, oneLine(front.Title)
	t.Body = paragraphs(t.Title, textOf(lines))
	t.setStatus(front.Status)
	r := reading{drafts: []*draft{t}, front: front}
	if len(front.Dependencies) > 0 && t.Skip == "" {
		const warning = "%s depends on %s, which is taken as done; give the folder to have that checked"
		r.Warnings = []string{fmt.Sprintf(warning, t.Key, strings.Join(front.Dependencies, ", "))}
	}
	return r, nil
}

// backlogID returns the number in an ID, which files write as "task-7", "TASK-007" or "7".
func backlogID(id string) string { return "task-" + backlogPadding().ReplaceAllString(id, "$1$2$3") }

// readFolder reads a folder of tasks, or the Backlog.md folder that holds one.
func readFolder(dir, format string) (reading, error) {
	if format != "" && format != "backlogmd" {
		err := fmt.Errorf("%s is a folder, which only backlogmd can be", dir)
		return reading{}, hint.Add(err, "give the list's file")
	}
	if exists(filepath.Join(dir, "tasks")) {
		dir = filepath.Join(dir, "tasks")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return reading{}, cannotRead(err)
	}
	var whole reading
	finished := finishedTasks(dir)
	children := map[string][]*draft{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() || filepath.Ext(path) != ".md" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		one, err := readFile(path, "backlogmd")
		switch {
		case err != nil && backlogFile().MatchString(entry.Name()):
			return reading{}, err
		case err != nil:
			whole.Warnings = append(whole.Warnings, entry.Name()+" is no task's file, and is left out")
			continue
		}
		t := one.drafts[0]
		t.File = path
		for _, id := range one.front.Dependencies {
			t.needs = append(t.needs, backlogID(id))
		}
		delete(finished, backlogID(t.Key))
		children[backlogID(one.front.Parent)] = append(children[backlogID(one.front.Parent)], t)
		whole.drafts, whole.papers = append(whole.drafts, t), one.papers
	}
	if len(whole.drafts) == 0 {
		err := errors.New(dir + ": the folder has no items of Backlog.md")
		return whole, hint.Add(err, "give the list's file, such as "+filepath.Join(dir, "tasks.md"))
	}
	for _, t := range whole.drafts {
		t.needs = slices.DeleteFunc(t.needs, func(id string) bool { return finished[id] })
		t.awaitChildren(children[backlogID(t.Key)])
	}
	slices.SortStableFunc(whole.drafts, func(a, b *draft) int { return compareIDs(backlogID(a.Key), backlogID(b.Key)) })
	whole.Format = "backlogmd"
	whole.giveKeys()
	return whole, nil
}

// awaitChildren makes a parent wait for its subtasks, unless one of them says that it waits for the parent.
func (t *draft) awaitChildren(children []*draft) {
	awaitsParent := func(child *draft) bool { return slices.Contains(child.needs, backlogID(t.Key)) }
	if !slices.ContainsFunc(children, awaitsParent) {
		t.after = append(t.after, children...)
	}
}

// finishedTasks returns the IDs of the tasks that Backlog.md has moved out of dir.
func finishedTasks(dir string) map[string]bool {
	finished := map[string]bool{}
	for _, folder := range []string{"../completed", "../archive/tasks"} {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // most projects have neither
		for _, entry := range entries {
			if m := backlogFile().FindStringSubmatch(entry.Name()); m != nil {
				finished[backlogID(m[1])] = true
			}
		}
	}
	return finished
}

// compareIDs orders IDs as people do, with 2 before 10, and 2.1 between 2 and 3.
func compareIDs(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
}
