package tasklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/hint"
)

// Task Master keeps a list of tasks under each tag, or in older files one list with no tag. A task's subtasks are its
// steps. The order is by dependencies, then priority, then fewest dependencies, then ID.

// taskMasterTag starts a format that names its tag, as in "taskmaster:winter".
const taskMasterTag = "taskmaster:"

// taskMasterTags returns the tags that have tasks, and the tasks of each.
func taskMasterTags(d *document) (names []string, tasks map[string][]gjson.Result) {
	tasks = map[string][]gjson.Result{}
	gjson.Parse(d.text).ForEach(func(key, value gjson.Result) bool {
		name, list := key.String(), value.Get("tasks")
		if name == "tasks" && value.IsArray() {
			name, list = "master", value
		}
		if list.Get("0.id").Exists() && list.Get("0.title").Exists() && list.Get("#.status|0").Exists() {
			names, tasks[name] = append(names, name), list.Array()
		}
		return true
	})
	return names, tasks
}

func claimsTaskMaster(d *document) int {
	if names, _ := taskMasterTags(d); len(names) == 0 {
		return 0
	}
	return lineOf(d.text, max(0, strings.Index(d.text, `"tasks"`)))
}

func readTaskMaster(d *document) (r reading, err error) {
	tags, tasks := taskMasterTags(d)
	tag, isNamed := strings.CutPrefix(d.chosen, taskMasterTag)
	switch {
	case !isNamed && len(tags) == 1:
		tag = tags[0]
	case !isNamed:
		tag = "master"
	}
	choose := "--format " + taskMasterTag + "TAG reads one of: " + strings.Join(tags, ", ")
	switch {
	case tasks[tag] == nil && len(tags) > 0:
		return r, hint.Add(fmt.Errorf("the tag %s has no tasks", tag), choose)
	case len(tags) > 1 && !isNamed:
		r.Warnings = []string{"only the tag master is read; " + choose}
	}
	ranks := map[*draft]int{}
	for _, object := range tasks[tag] {
		t, err := taskMasterDraft(object)
		if err != nil {
			return r, err
		}
		priority := cmp.Or(strings.ToLower(object.Get("priority").String()), "medium")
		ranks[t] = slices.Index([]string{"low", "medium", "high", "critical"}, priority)
		r.drafts = append(r.drafts, t)
	}
	slices.SortStableFunc(r.drafts, func(a, b *draft) int {
		if a.Skip != "" || b.Skip != "" {
			return cmp.Or(closedFirst(a, b), compareIDs(a.Key, b.Key))
		}
		return cmp.Or(ranks[b]-ranks[a], len(a.needs)-len(b.needs), compareIDs(a.Key, b.Key))
	})
	return r, nil
}

func taskMasterDraft(object gjson.Result) (*draft, error) {
	t, err := jsonDraft(object)
	if err != nil {
		return nil, err
	}
	t.setStatus(object.Get("status").String())
	t.needs = ids(object.Get("dependencies"))
	texts := []string{t.Title, taskMasterText(object)}
	for _, subtask := range object.Get("subtasks").Array() {
		var step draft
		step.setStatus(subtask.Get("status").String())
		box := "- [ ] "
		if step.Skip != "" {
			box = "- [x] "
		}
		title := cmp.Or(subtask.Get("title").String(), subtask.Str)
		texts = append(texts, box+title+"\n"+taskMasterText(subtask))
		t.names = append(t.names, t.Key+"."+idOf(subtask.Get("id")))
	}
	t.needs = slices.DeleteFunc(t.needs, func(id string) bool { return slices.Contains(t.names, id) })
	t.Body = paragraphs(texts...)
	return t, nil
}

func taskMasterText(object gjson.Result) string {
	return paragraphs(
		field("", object.Get("description")),
		field("Details", object.Get("details")),
		field("Acceptance criteria", object.Get("acceptanceCriteria")),
		field("How to test it", object.Get("testStrategy")),
	)
}
