package tasklist

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"loopguard/internal/sys/hint"
)

func FuzzParse(f *testing.F) {
	for _, text := range sampleTexts() {
		f.Add(text, uint8(0))
	}
	for text := range checklists {
		f.Add(text, uint8(0))
	}
	for _, test := range readings {
		f.Add(spell(test.text), uint8(0))
	}
	for _, test := range refusals {
		f.Add(spell(test.text), uint8(0))
	}
	choices := append([]string{""}, Formats()...)
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		list, err := Parse("list", text, choices[int(choice)%len(choices)])
		if err != nil && hint.Of(err) == "" {
			t.Errorf("no fix goes with: %v", err)
		}
		keys := map[string]bool{}
		for i, task := range list.Tasks {
			if task.Title == "" || !strings.HasPrefix(task.Body, task.Title) || keys[task.Key] {
				t.Errorf("got %+v", task)
			}
			keys[task.Key] = true
			for _, n := range task.After {
				if n == i+1 {
					t.Errorf("task %d waits for itself", n)
				}
			}
		}
		if len(list.Tasks) > 0 {
			ticked, _ := Tick(text, list.Format, list.Tasks[0].Key)
			if anyMark.ReplaceAllString(ticked, "[]") != anyMark.ReplaceAllString(text, "[]") {
				t.Errorf("more than boxes has changed: %q", ticked)
			}
		}
	})
}

// longList writes a list of that many tasks. In the entry, <N> is a task's number and <M> that of the one before it.
func longList(start, entry, end string, tasks int) string {
	var entries strings.Builder
	for n := 1; n <= tasks; n++ {
		numbers := strings.NewReplacer("<N>", fmt.Sprint(n), "<M>", fmt.Sprint(n-1))
		entries.WriteString(numbers.Replace(entry))
	}
	return spell(start + entries.String() + end)
}

// BenchmarkScaling reports how many times longer it takes to read 500 tasks than 50. It compares the fastest reading of
// each, which a busy machine disturbs least.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range []struct{ format, start, entry, end string }{
		{"todo", "0. [x] start / ", "<N>. [ ] Do thing <N> (after <M>) /   with care / ", ""},
		{"fixplan", "# Fix plan / ", "- [ ] Do thing <N> / ", "## Notes / - a note"},
		{"kiro", "", "- [ ] <N>. Group /   - [ ] <N>.1 Do it /     - _Requirements: 1.1_ / ", ""},
		{"openspec", "", "## <N>. Group / - [ ] <N>.1 Do it / ", ""},
		{"speckit", "", "## Phase <N> / - [ ] T0<N> [P] Do it / ", ""},
		{"ralphex", "", "### Task <N>: Do it / - [ ] a step / ", ""},
		{"superpowers", "", "### Task <N>: Do it / - [ ] **Step 1: a** / ", ""},
		{"taskmaster", `{"tasks": [`, `{"id": <N>, "title": "a", "status": "pending", "dependencies": [<M>]},`,
			`{"id": 0, "title": "a", "status": "done"}]}`},
		{"prd", `{"userStories": [`, `{"id": "US-<N>", "title": "a", "priority": <N>},`,
			`{"title": "a", "passes": true}]}`},
		{"beads", "", `{"id": "b-<N>", "title": "a", "issue_type": "task"} / `, ""},
	} {
		b.Run(shape.format, func(b *testing.B) {
			texts := [2]string{
				longList(shape.start, shape.entry, shape.end, 50),
				longList(shape.start, shape.entry, shape.end, 500),
			}
			fastest := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, text := range texts {
					start := time.Now()
					if list, err := Parse("list", text, ""); list.Format != shape.format {
						b.Fatal(list.Format, err)
					}
					fastest[i] = min(fastest[i], time.Since(start))
				}
			}
			b.ReportMetric(float64(fastest[1])/float64(fastest[0]), "x-of-50")
			b.ReportMetric(fastest[1].Seconds()*1000, "ms-for-500")
		})
	}
}
