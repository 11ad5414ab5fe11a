package tasklist

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// Beads exports an issue on each line, in no order. An epic is context for its children, and no task. Only a
// dependency of the type "blocks" orders the work, and after that the priority, 0 first.

// bead is an issue with its links.
type bead struct {
	*draft
	isEpic   bool
	priority float64
	parents  []string
}

func claimsBeads(d *document) int {
	first := gjson.Parse(d.text)
	if !first.Get("id").Exists() || !first.Get("title").Exists() || !first.Get("issue_type").Exists() {
		return 0
	}
	return 1
}

func readBeads(d *document) (r reading, err error) {
	byID := map[string]*bead{}
	var objects []gjson.Result
	gjson.ForEachLine(d.text, func(object gjson.Result) bool {
		objects = append(objects, object)
		return true
	})
	for _, object := range objects {
		issue, err := readBead(object)
		if err != nil {
			return r, err
		}
		byID[issue.Key] = issue // a later line replaces an earlier one
	}
	hasChildren := map[string]bool{}
	for _, issue := range byID {
		if issue.isEpic {
			continue
		}
		for _, epic := range issue.epics(byID) {
			issue.Context = paragraphs("This task is a part of: "+epic.Body, issue.Context)
			issue.names = append(issue.names, epic.Key)
			issue.needs = append(issue.needs, epic.needs...)
			hasChildren[epic.Key] = true
		}
		r.drafts = append(r.drafts, issue.draft)
	}
	for _, t := range r.drafts {
		t.needs = slices.DeleteFunc(t.needs, func(id string) bool {
			other := byID[id]
			isEmptyEpic := other != nil && other.isEpic && !hasChildren[id]
			return isEmptyEpic || slices.Contains(t.names, id)
		})
	}
	slices.SortFunc(r.drafts, func(a, b *draft) int {
		byPriority := cmp.Compare(byID[a.Key].priority, byID[b.Key].priority)
		return cmp.Or(closedFirst(a, b), byPriority, compareIDs(a.Key, b.Key))
	})
	return r, nil
}

func readBead(object gjson.Result) (*bead, error) {
	t, err := jsonDraft(object)
	if err != nil {
		return nil, err
	}
	issue := &bead{draft: t, isEpic: object.Get("issue_type").Str == "epic", priority: object.Get("priority").Float()}
	t.Body = paragraphs(t.Title, field("", object.Get("description")), field("Design", object.Get("design")),
		field("Acceptance criteria", object.Get("acceptance_criteria")))
	t.Context = field("Notes", object.Get("notes"))
	for _, link := range object.Get("dependencies").Array() {
		switch id := link.Get("depends_on_id").String(); link.Get("type").Str {
		case "blocks":
			t.needs = append(t.needs, id)
		case "parent-child":
			issue.parents = append(issue.parents, id)
		}
	}
	switch status := object.Get("status").Str; {
	case status == "tombstone":
		t.Skip = "it is deleted"
	case status != "blocked" || len(t.needs) == 0: // one that names its blockers is done after them
		t.setStatus(status)
	}
	return issue, nil
}

// epics returns the epics that the issue is under, the nearest first.
func (b *bead) epics(byID map[string]*bead) (epics []*bead) {
	for queue := slices.Clone(b.parents); len(queue) > 0; queue = queue[1:] {
		if parent := byID[queue[0]]; parent != nil && parent.isEpic && !slices.Contains(epics, parent) {
			epics = append(epics, parent)
			queue = append(queue, parent.parents...)
		}
	}
	return epics
}
