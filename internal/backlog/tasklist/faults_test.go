package tasklist

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/sys/hint"
)

// outlineOf gives the format, and each task's key and predecessors. A task that is not open is in parentheses.
func outlineOf(list List) string {
	var parts []string
	for _, task := range list.Tasks {
		part := task.Key
		if !task.Open {
			part = "(" + part + ")"
		}
		if task.After != nil {
			part += fmt.Sprint(task.After)
		}
		parts = append(parts, part)
	}
	return list.Format + ": " + strings.Join(parts, " | ")
}

// In these texts, "/" between spaces ends a line, and "´" is a backquote.
var spell = strings.NewReplacer(" / ", "\n", "´", "`").Replace

var readings = []struct{ name, text, want string }{
	{"a section is one task",
		"### Task 1: A / **Files:** / - Modify: ´x.go´ / - [ ] a / ### Task 2a: B / - [ ] b / ### Iteration 2.5: C / do c",
		"ralphex: Task 1 | Task 2a[1] | Iteration 2.5[2]"},
	{"begun boxes are open", "### Task 1: A / - [~] a / - [-] b / ### Task 2: B / - [x] c",
		"ralphex: Task 1 | (Task 2)[1]"},
	{"sections with bare numbers",
		"### 1. A / **Files:** / - Modify: x /  / - [x] a / ### 2. B / - [ ] b", "ralphex: (1) | 2[1]"},
	{"sections with IDs", "## Phase 1 / #### T001: A / - [ ] a / #### T002: B / - [ ] b", "ralphex: T001 | T002[1]"},
	{"a section that only groups", "## Task 1: A / ### Task 1.1: B / b / ### Task 1.2: C / c",
		"ralphex: Task 1.1 | Task 1.2[1]"},
	{"criteria beside sections", "## Success criteria / - [ ] fast / ## Task 1: A / - [ ] a", "ralphex: Task 1"},
	{"steps without boxes", "### Task 1: A / **Step 1: a** / ### Task 2: B ✅ / **Step 1: b**",
		"superpowers: Task 1 | (Task 2)[1]"},
	{"fences in a quoted page",
		"### Task 1: A / ´´´markdown / ### Task N: X / ´´´sh / ls / ´´´ / ´´´ / ### Task 2: B",
		"ralphex: Task 1 | Task 2[1]"},
	{"a ruler on the first line", "--- / # Plan / ### Task 1: A / - [ ] a /  / ---", "ralphex: Task 1"},
	{"a section of failing tests", "## Task 1: Write failing tests / ## Task 2: Parse / ## Task 3: Print",
		"ralphex: Task 1 | Task 3[1]"},

	{"written dependencies",
		"- [ ] T003 [P] a / - [ ] T004 [P] b / - [ ] T005 [P] c (depends on T003, T004) / - [ ] T006 d",
		"speckit: T003 | T004 | T005[1 2] | T006[3]"},
	{"a range", "- [ ] T001 [P] a / - [ ] T002 [P] b / - [ ] T003 [P] c / - [ ] T004 [P] d (depends on T001-T003)",
		"speckit: T001 | T002 | T003 | T004[1 2 3]"},
	{"phases in turn", "## Phase 1 / - [ ] T001 [P] a / ## Phase 2 / - [ ] T002 [P] b", "speckit: T001 | T002[1]"},
	{"a phase of failing tests",
		"## Phase 3.2: Tests First / They MUST FAIL. / - [ ] T001 a / ## Phase 3.3: Core / - [ ] T002 b / - [ ] T003 c / " +
			"## Phase 3.4 / - [ ] T004 d (depends on T002)",
		"speckit: T001 | T004[1]"},
	{"tests above their code", "## Phase 2 / ### Error Message Tests (TDD) / - [ ] T001 a / ### Code / - [ ] T002 b",
		"speckit: T001"},
	{"tests below their code", "## Phase 2 / ### Code / - [ ] T001 a / ### Tests / - [ ] T002 b",
		"speckit: T001 | T002[1]"},
	{"a rule for the whole file",
		"# Tasks / Tests must fail before the code. / ## Phase 1 / - [ ] T001 Write a.test.ts / - [ ] T002 Create a.ts",
		"speckit: T001"},

	{"an open child of a ticked parent", "- [x] 1. A / - [x] 1.1 a / - [-] 1.2 b / - [ ] 2. B",
		"kiro: (1.1) | 1.2[1] | 2[2]"},
	{"an open step of a ticked item", "- [x] a /   - [ ] b / - [x] c /   - [x] d", "todo: a | (c)"},
	{"optional leaves and parents", "- [ ] 1. a / - [ ]* 2. B /   - [ ] 2.1 b / - [ ] 3. C / - [ ] 3.1* c / - [ ] 4. d",
		"kiro: 1 | (2.1)[1] | (3.1)[1] | 4[1]"},
	{"cc-sdd",
		"## 1. A / - [ ] 1.1 (P) a / - [ ] 1.2 (P) b / - [ ] 1.3 (P) c /   - _Depends: 1.1_ / ## 2. B / - [ ] 2.1 (P) d",
		"kiro: 1.1 | 1.2 | 1.3[1] | 2.1[2 3]"},
	{"bare waves", `- [ ] 1. a / - [ ] 2. b / - [ ] 3. c /  / ´´´json / {"waves": [["1", "3"], ["2"]]} / ´´´`,
		"kiro: 1 | 3 | 2[1 2]"},
	{"a checkpoint between waves",
		`- [ ] 1. a / - [ ] 2. Checkpoint / - [ ] 3. c / ## Graph / ´´´ / {"waves": [{"wave": 1, "tasks": [1]}, {"tasks": [3]}]} / ´´´`,
		"kiro: 1 | 2[1] | 3[2]"},
	{"a test of a bug",
		"- [ ] 1. Write a test /   - It MUST FAIL / - [ ] 2. Fix /   - [ ] 2.1 a /   - [ ] 2.2 b / - [ ] 3. c",
		"kiro: 1 | 3[1]"},
	{"a group of failing tests",
		"## 1. A / - [ ] 1.1 Write failing tests / - [ ] 1.2 b / ## 2. B / - [ ] 2.1 Fix failing tests",
		"openspec: 1.1 | 2.1[1]"},

	{"other marks of done", "- ~~a~~ / - b [COMPLETE] / - [ ] c - DONE / - ✅ d / - Add a [DONE] mark / - ~~e~~ f",
		"todo: (~~a~~) | (b [COMPLETE]) | (c - DONE) | (✅ d) | Add a [DONE] mark | ~~e~~ f"},
	{"headings that only look done", "# ✅ Tasks / - a / # Fixed-size pools / - b / # Future-proofing / - c",
		"todo: a | b | c"},
	{"boxes only under Done", "# Todo / - a / # Notes / - b / # Done / - [x] c", "todo: a | (c)"},
	{"notes on a finished list", "Rules: / - be brief /  / Tasks: / - [x] a", "todo: (a)"},
	{"a group's name", "- Back end /   - [x] a / - Front end /   - [ ] b", "todo: (Back end) | Front end"},
	{"files are no tasks", "## Parser / **Files:** / - Modify: x /  / - [ ] a", "todo: a"},
	{"the same title twice", "- a / - a / - a (2)", "todo: a | a (2) | a (2) (2)"},
	{"written numbers", "3. a / 4. b (after 3) / 5. c", "todo: a | b[1] | c"},
	{"numbers after the box", "- [ ] 7. a / - [ ] 8. b (after 7)", "todo: 7. a | 8. b[1]"},
	{"numbers that are all alike", "1. a / 1. b / 1. c (after 2)", "todo: a | b | c[2]"},
	{"a plan's notes and criteria",
		"# Fix plan / ## Phase 1 [COMPLETE] / - a / ## Next / - b / ## Notes / - c / ## Exit criteria / - [ ] d",
		"fixplan: (a) | b"},

	{"Task Master's order",
		`{"tasks": [{"id": 10, "title": "a", "status": "pending"}, {"id": "2", "title": "b", "status": "in-progress"},
		{"id": 7, "title": "c", "status": "pending", "priority": "high", "dependencies": ["10"]}]}`,
		"taskmaster: 2 | 10 | 7[2]"},
	{"waiting for what is deferred",
		`{"x": {"tasks": [{"id": 1, "title": "a", "status": "deferred"}, {"id": 2, "title": "b", "status": "pending", "dependencies": [1]}]}}`,
		"taskmaster: (1) | (2)[1]"},
	{"dependsOn",
		`{"userStories": [{"id": "A", "title": "a", "priority": 1, "dependsOn": ["B"]}, {"id": "B", "title": "b", "priority": 2}]}`,
		"prd: B | A[1]"},
	{"epics", `{"id": "e", "title": "E", "issue_type": "epic"}
		{"id": "b", "title": "b", "priority": 0, "dependencies": [{"depends_on_id": "e", "type": "blocks"}]}
		{"id": "c", "title": "c", "priority": 1, "dependencies": [{"depends_on_id": "a", "type": "discovered-from"}]}
		{"id": "d", "title": "d", "status": "closed", "dependencies": [{"depends_on_id": "gone", "type": "blocks"}]}
		{"id": "a", "title": "a", "priority": 2, "dependencies": [{"depends_on_id": "e", "type": "parent-child"}]}`,
		"beads: (d) | c | a | b[3]"},
	{"criteria of one task",
		"--- / id: task-3 / title: A / assignee: @me / status: To Do / --- / - [ ] #1 a / - [ ] #2 b",
		"backlogmd: task-3"},
}

func TestReadings(t *testing.T) {
	for _, test := range readings {
		text := spell(test.text)
		list, err := Parse("list", text, "")
		if got := outlineOf(list); got != test.want || err != nil {
			t.Errorf("%s: %v\n got: %s\nwant: %s", test.name, err, got, test.want)
			continue
		}
		for i := range list.Tasks {
			checkTick(t, text, list, i)
		}
	}
}

// A refusal with a format is one that the format decides.
var refusals = []struct{ text, problem, format, want string }{
	{"- [ ] a / ### Task 1: B / - [ ] b", "line 1: the list could be read in two ways", "todo", "todo: a | b"},
	{"### Task 1: A / - [ ] T001 a / - [ ] T002 b", "line 2: the list could be read in two ways", "ralphex",
		"ralphex: Task 1"},
	{"- [ ] a / ## Acceptance criteria / - [ ] b", "line 3: the list could be read in two ways", "fixplan",
		"fixplan: a"},
	{"# A / 1. a / 2. b / # B / 1. c / 2. d (after 1)", "lines 2 and 5 are both written 1", "todo",
		"todo: a | b | c | d[1]"},
	{"## A / - Status: open / ## B / - Status: open", "may be tasks or only notes", "todo",
		"todo: Status: open | Status: open (2)"},
	{"# A / - a /  / p / p / # B / - b /  / p / p / # C / - c", "may be tasks or only notes", "todo",
		"todo: a | b | c"},
	{"# Fix plan / ## Design / - a / ## Tests / - b / ## Usage / - c", "may be tasks or only notes", "fixplan",
		"fixplan: a | b | c"},
	{"## Task 1: A / ´´´ / ## Task 2: B / ´´´", "line 3: the list could be read in two ways: Task 2", "ralphex",
		"ralphex: Task 1"},
	{`{"a": {"tasks": [{"id": 1, "title": "a", "status": ""}]}, "b": {"tasks": [{"id": 2, "title": "b", "status": ""}]}}`,
		"one of: a, b", "taskmaster:b", "taskmaster:b: 2"},
	{text: "3. a / 4. b (after 1)", problem: "line 2: this is after item 1, and there is no such item"},
	{text: "- [ ] T001 a (depends on T009)", problem: "waits for T009, and there is no such item"},
	{text: "- [ ] T001 a (depends on T002) / - [ ] T002 b", problem: "circle: T001 after T002 after T001"},
	{text: `{"todos": ["a"]}`, problem: "no list of a known shape: the formats are backlogmd, beads, fixplan"},
	{text: `[{"title": "a"}]`, problem: "no list of a known shape"},
	{text: `{"userStories": [ / {"id": "A", "ti`, problem: "line 2: the JSON is broken"},
	{text: `{"userStories": [{"id": "A"}]}`, problem: "A has no title"},
	{text: `- [ ] 1. a / ## Graph / ´´´ / {"waves": [[ / ´´´`, problem: "line 4: the block of waves"},
}

func TestRefusals(t *testing.T) {
	for _, test := range refusals {
		_, err := Parse("list", spell(test.text), "")
		if err == nil || hint.Of(err) == "" || !strings.Contains(err.Error()+": "+hint.Of(err), test.problem) {
			t.Errorf("%q: got %v, want %s", test.text, err, test.problem)
		}
		if test.format == "" {
			continue
		}
		if list, err := Parse("list", spell(test.text), test.format); outlineOf(list) != test.want {
			t.Errorf("%q as %s: got %s, %v", test.text, test.format, outlineOf(list), err)
		}
	}
}

func TestWorkThatIsLeftOutIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] T001 a / - [ ] T002 b / - [ ] c":                "line 3: open boxes that are in no task",
		"- [ ] 1. A /   - [ ] a /   - [x] 1.1 b":               "line 1: the open boxes of this parent",
		"# Now / - [ ] a / # Backlog / - b / # Soon / - [ ] c": "line 4: bullets with no box",
	} {
		if got := must(Parse("list", spell(text), "")).Warnings; len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestDigestsDiffer(t *testing.T) {
	tasks := must(Parse("list", spell("# A / - test / # B / - test / - test /   more"), "")).Tasks
	digests := Digests("other", tasks[0])
	for _, task := range tasks {
		digests = append(digests, Digests("list", task)...)
	}
	if slices.Sort(digests); len(digests) != 5 || len(slices.Compact(digests)) != 5 {
		t.Errorf("got %v", digests)
	}
}

func TestValidationCommands(t *testing.T) {
	text := spell(`## Validation Commands / - Tests: ´make test´ / - none /  / ´´´sh / # lint / vet \ /   -a / ´´´ / ### Task 1: A / - ´b´`)
	if got := must(Parse("list", text, "")).Verify; !slices.Equal(got, []string{"make test", "vet -a"}) {
		t.Errorf("got %q", got)
	}
}

// tree writes files in a new repository, and returns its root.
func tree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	files[".git/HEAD"] = ""
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(spell(text)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestAPromptHasOneTaskAndNamesThePapers(t *testing.T) {
	root := tree(t, map[string]string{
		".kiro/specs/x/tasks.md":  "The aim. / - [ ] 1. Store / - [ ] 1.1 Mine / - a detail / - [ ] 2. Other",
		".kiro/specs/x/design.md": "", ".kiro/steering/tech.md": "",
	})
	list := must(Read(filepath.Join(root, ".kiro/specs/x/tasks.md"), ""))
	prompt := filepath.ToSlash(list.Prompt(list.Tasks[0]))
	for _, want := range []string{
		"x/tasks.md", "<task>\n1.1 Mine\n- a detail\n</task>", "<context>\nThe aim.", "1. Store\n</context>",
		"x/design.md", ".kiro/steering",
	} {
		if !strings.Contains(prompt, want) || strings.Contains(prompt, "Other") || strings.Contains(prompt, "requirements") {
			t.Fatalf("want %q, and no other task, in:\n%s", want, prompt)
		}
	}
}

func TestListsThatTheirPlaceExplains(t *testing.T) {
	task := func(id, more string) string {
		return "--- / id: " + id + " / title: T / status: To Do / " + more + " / ---"
	}
	root := tree(t, map[string]string{
		"openspec/changes/x/tasks.md":     "- [ ] a / - [ ] b",
		"backlog/tasks/readme.md":         "About this folder.",
		"backlog/tasks/task-2 - P.md":     task("TASK-2", "dependencies: [task-001]"),
		"backlog/tasks/task-2.1 - C.md":   task("TASK-2.1", "parent_task_id: task-2"),
		"backlog/completed/task-1 - D.md": "",
	})
	for path, want := range map[string]string{
		"openspec/changes/x/tasks.md": "openspec: a | b[1]",
		"backlog":                     "backlogmd: TASK-2.1 | TASK-2[1]",
	} {
		if list, err := Read(filepath.Join(root, path), ""); outlineOf(list) != want {
			t.Errorf("%s: got %s, %v", path, outlineOf(list), err)
		}
	}
	halfWritten := tree(t, map[string]string{"task-1 - A.md": task("task-1", ""), "task-2 - B.md": "--- / id: ta"})
	if _, err := Read(halfWritten, ""); err == nil || !strings.Contains(err.Error(), "task-2 - B.md") {
		t.Errorf("got %v", err)
	}
}

func TestATwinIsFoundAgainByItsSection(t *testing.T) {
	var known []Known
	for _, task := range must(Parse("list", spell("# A / - test / # B / - test"), "")).Tasks {
		known = append(known, Known{Key: task.Key, Title: task.Title, Body: task.Body, Section: task.Section})
	}
	if got := Match(known, must(Parse("list", spell("# B / - test"), "")).Tasks); got[0] != 1 {
		t.Errorf("it is taken for task %d", got[0]+1)
	}
}
