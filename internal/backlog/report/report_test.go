package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/internal/loop/journal"
)

// wantIn checks that each phrase is in text, and that none that starts with "!" is.
func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if needle, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, needle) == absent {
			t.Errorf("want %q in:\n%.3000s", phrase, text)
		}
	}
}

func markdownOf(t *testing.T, r *Report) string {
	t.Helper()
	body, err := r.Markdown()
	check(t, err)
	return body
}

func TestEachTaskHasTheCommandsThatApply(t *testing.T) {
	r := mixedNight(t)
	commands := func(item int) string {
		var lines []string
		for _, c := range Gather(r, NamesOnly).Tasks[item-1].Commands {
			lines = append(lines, strings.NewReplacer("run_loop ", "", r.ID+" --item "+fmt.Sprint(item), "N").Replace(c.Line))
		}
		return strings.Join(lines, "; ")
	}
	for item, want := range map[int]string{
		1:  `say N "..."; --resume N; drop N`,
		7:  `accept N; say N "..."; --resume N; drop N`,
		10: `say N "..."; --resume N --max-rounds 6; drop N`,
		17: `--resume N`,
	} {
		if got := commands(item); got != want {
			t.Errorf("task %d has %s, want %s", item, got, want)
		}
	}
	r.Backlog.IsMerged = true
	if got := commands(1); got != "" || Gather(r, NamesOnly).Commands != nil {
		t.Errorf("a merged branch still has commands: %s", got)
	}
}

func TestTheProofIsOfTheWorkAsItStands(t *testing.T) {
	parked := landed("Parked", "", 0, "b1! w1 v1 r1 l1! w1", "a", 1)
	parked.Status = journal.Failed
	body := markdownOf(t, Gather(makeNight(t, nil, []madeUp{parked}), NamesOnly))
	wantIn(t, body, "0 of 1 task landed", "## Not in this branch", "Verify failed before the work began",
		"passed in round 1. The work since then has not been verified", "approved in round 1, and has not seen the work since",
		"!fresh checkout", "!did not land", "!VERDICT")
}

func TestABodyFitsAPullRequest(t *testing.T) {
	for _, test := range []struct {
		tasks, title, account int
		want                  []string
	}{
		{20, 20, 100, []string{"!shortened"}},
		{20, 20, 5000, []string{"Long texts were cut short.", "### 20."}},
		{500, 20, 5000, []string{"tasks were left out", "!no room", "- Task 499:", "### 500.", "the last word"}},
		{500, 200, 5000, []string{"no room at all for", "500", "left something open"}},
	} {
		r := &Report{ID: "id", IsBacklog: true, Branch: "loop/id"}
		for i := range test.tasks {
			task := &Task{Number: i + 1, State: Landed, Commit: "1234567", HasVerify: true}
			task.Title, task.Account = strings.Repeat("😀@ ", test.title/3), strings.Repeat("# @\n", test.account/4)
			r.Tasks = append(r.Tasks, task)
		}
		r.Tasks[test.tasks-1].LeftOpen = "the last word"
		body := markdownOf(t, r)
		if length(body) >= 65536 {
			t.Errorf("%+v gives %d characters", test, length(body))
		}
		wantIn(t, body, test.want...)
	}
}

func TestPathsOfThisMachineAreShortened(t *testing.T) {
	home := os.Getenv("HOME")
	c := newCleaner(filepath.Join(home, "shop"))
	for words, want := range map[string]string{
		"at {}/shop/src/a.js:3, in {}/shop.":                        "at src/a.js:3, in shop.",
		"({}/.local/share/loopguard/worktrees/2026-ab-1/src/a.js)":  "(src/a.js)",
		"file://{}/shop/a {}/shop/b {}/shopping/c {}":               "file://a b ~/shopping/c ~",
		"/mnt{}/shop/a {}x":                                         "/mnt{}/shop/a {}x",
		"stays in {}/.local/share/loopguard/worktrees/2026-ab-1: x": "stays in ~/.local/share/loopguard/worktrees/2026-ab-1: x",
		"PATH={}:{}:{}/bin":                                         "PATH=~:~:~/bin",
	} {
		if got := c.prose(strings.ReplaceAll(words, "{}", home)); got != strings.ReplaceAll(want, "{}", home) {
			t.Errorf("%s became %s", words, got)
		}
	}
}

func TestAPatchIsDividedAmongItsFiles(t *testing.T) {
	const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	task := landed("Odd files", "", 0, "w1", "plain", 1)
	task.files = map[string]string{
		"a b/é\t\"x\" b/y": "diff --git a/plain b/plain\r\n",
		"binary":           "\x00",
		"empty":            "",
		"key":              "-----BEGIN PRIVATE KEY-----\n" + body + "\nshortend\n-----END PRIVATE KEY-----\n",
		"long":             strings.Repeat("a ", 50000) + "\nnext",
		"Cargo.lock":       "x\n",
		"tests/z.py":       "x\n",
	}
	var got []string
	for _, f := range Gather(makeNight(t, nil, []madeUp{task}), WithPatches).Tasks[0].Files {
		_, lines, _ := strings.Cut(f.Patch, "\n")
		got = append(got, fmt.Sprintf("%s +%d %s%s", f.Path, f.Added, f.Note, strings.ReplaceAll(lines, "a a ", "")))
	}
	want := []string{
		"tests/z.py +1 +x\n",
		"a b/é\t\"x\" b/y +1 +diff --git a/plain b/plain\n",
		"binary +0 It is binary, or too large to show.",
		"empty +0 It is empty.",
		"key +4 +-----BEGIN PRIVATE KEY-----\n+[redacted]\n+[redacted]\n+-----END PRIVATE KEY-----\n",
		"long +2 +a a…\n+next\n\\ No newline at end of file\n",
		"Cargo.lock +1 +x\n",
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOnlyTheLargestPatchesAreCutToFitAPage(t *testing.T) {
	huge := strings.Repeat("+line\n", roomForFile/6)
	task := &Task{Files: []File{{Patch: "+small\n"}, {Patch: huge}, {Patch: huge}, {Patch: huge}, {Patch: huge}}}
	shareRoomForPatches([]*Task{task})
	small, cut := task.Files[0], task.Files[4]
	if small.IsCut || !cut.IsCut || !strings.HasSuffix(cut.Patch, "+line\n") || 4*len(cut.Patch) > roomForPage {
		t.Errorf("the small file is %+v, and a large one has %d bytes", small, len(cut.Patch))
	}
}

func TestAResumeHoursLaterDoesNotSquashTheNight(t *testing.T) {
	night := makeNight(t, nil, []madeUp{
		landed("First", "", 0, "w30 z5 v10", "a", 1),
		landed("Resumed the next evening", "", 40, "w20 z1200 w30 v10", "b", 1),
	})
	picture := Gather(night, NamesOnly).Timeline()
	if len(picture.Folds) != 1 || picture.Folds[0].Took != 20*time.Hour {
		t.Fatalf("the folds are %v", picture.Folds)
	}
	var bars []string
	for _, row := range picture.Tracks {
		for _, b := range row.Bars {
			bars = append(bars, fmt.Sprintf("%s %.0f-%.0f", b.Activity, b.X, b.X+b.Width))
		}
	}
	const want = "work 0-29, wait 29-34, verify 34-44, work 39-58, wait 58-61, work 61-90, verify 90-100"
	if got := strings.Join(bars, ", "); got != want {
		t.Errorf("the bars are %s", got)
	}
	wantIn(t, fmt.Sprint(picture.Ticks), "{23:00 19.40%}", "{20:00 80.60%}")
}

func TestManyTasksShareLanes(t *testing.T) {
	r := &Report{Tasks: []*Task{{State: Skipped}}}
	for i := range mostRows {
		step := Step{Activity: Working, Start: evening.Add(time.Duration(i) * time.Minute), Took: 3 * time.Minute}
		r.Tasks = append(r.Tasks, &Task{Number: i + 1, Steps: []Step{step}})
	}
	if lanes := r.Timeline().Lanes; len(lanes) != 3 || lanes[0][1].Task.Number != 4 || len(lanes[2]) != 13 {
		t.Errorf("three tasks at a time have the lanes %v", lanes)
	}
}
