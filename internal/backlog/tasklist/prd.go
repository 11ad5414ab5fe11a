package tasklist

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Ralph's prd.json has user stories, which are done one at a time by priority, 1 first. Where stories have
// "dependsOn", that says what waits for what. Otherwise each waits for the one before it.

func claimsPRD(d *document) int {
	stories := gjson.Get(d.text, "userStories")
	if !stories.IsArray() {
		return 0
	}
	return lineOf(d.text, stories.Index)
}

func readPRD(d *document) (r reading, err error) {
	root := gjson.Parse(d.text)
	priorities := map[*draft]float64{}
	for _, story := range root.Get("userStories").Array() {
		t, err := jsonDraft(story)
		if err != nil {
			return r, err
		}
		t.Body = paragraphs(t.Title, field("", story.Get("description")),
			field("Acceptance criteria", story.Get("acceptanceCriteria")))
		// A loop writes its notes as it goes, so they are context and do not change the task's digest.
		t.Context = field("Notes", story.Get("notes"))
		t.needs = ids(story.Get("dependsOn"))
		if story.Get("passes").Bool() {
			t.Skip = "it passes"
		}
		priorities[t] = priorityOf(story.Get("priority"))
		r.drafts = append(r.drafts, t)
	}
	slices.SortStableFunc(r.drafts, func(a, b *draft) int { return cmp.Compare(priorities[a], priorities[b]) })
	if !slices.ContainsFunc(r.drafts, func(t *draft) bool { return len(t.needs) > 0 }) {
		inTurn(r.drafts)
	}
	r.OneAtATime = true
	r.Context = paragraphs(field("Project", root.Get("project")), field("", root.Get("description")))
	return r, nil
}

// priorityOf reads a priority such as 2 or "P2". Any other comes last.
func priorityOf(value gjson.Result) float64 {
	number := gjson.Parse(strings.TrimPrefix(value.String(), "P"))
	if number.Type != gjson.Number {
		return math.Inf(1)
	}
	return number.Num
}
