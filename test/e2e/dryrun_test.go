package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

type dryRunResult struct {
	Format, Verify, Setup string
	Tasks                 []struct {
		Item                  int
		Title, Status, Prompt string
		After                 []int
	}
}

func dryRunOf(w *kit.World, list string, args ...string) dryRunResult {
	w.T.Helper()
	args = append([]string{"--tasks", list, "--dry-run", "--json"}, args...)
	return kit.Decode[dryRunResult](w.T, w.Run("run_loop", args...).Want(0).Stdout)
}

func TestADryRunReadsEachFormatAndStoresNothing(t *testing.T) {
	type wanted struct {
		Tasks []struct {
			Title          string   `json:"title_has"`
			Body           []string `json:"body_has"`
			Done, Optional bool
			After          []int
		}
	}
	w := world(t)
	before := slices.Concat(w.Files("~/"), w.Files("."))
	paths, err := filepath.Glob(kit.Repo("testdata", "lists", "*"))
	kit.Check(t, err)
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".want.json") })
	if len(paths) == 0 {
		t.Fatal("there are no samples")
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, filepath.Ext(path))
		want, got := kit.Decode[wanted](t, w.Read(stem+".want.json")), dryRunOf(w, path)
		if got.Format != filepath.Base(stem) || len(got.Tasks) != len(want.Tasks) {
			t.Fatalf("%s: got %+v", path, got)
		}
		for i, task := range got.Tasks {
			want := want.Tasks[i]
			kit.Contains(t, task.Title, want.Title)
			kit.Contains(t, task.Prompt, append(want.Body, path)...)
			isSkipped := task.Status == "skipped"
			if task.Item != i+1 || isSkipped != (want.Done || want.Optional) || !slices.Equal(task.After, want.After) {
				t.Errorf("%s: got %+v, want %+v", path, task, want)
			}
		}
	}
	if after := slices.Concat(w.Files("~/"), w.Files(".")); !slices.Equal(before, after) {
		t.Errorf("the files were %v, and are %v", before, after)
	}
}

func TestADryRunShowsVerifyAndSetUp(t *testing.T) {
	w := world(t)
	commitFiles(w, "package.json", `{"scripts": {"test": "jest"}}`, "package-lock.json", "{}")
	w.Write("node_modules/jest/index.js", "")
	w.Program("npm", "true")
	plan := kit.Repo("testdata", "lists", "ralphex.md")
	want := func(got dryRunResult, verify, setup string) {
		t.Helper()
		if got.Verify != verify || !strings.HasPrefix(got.Setup, setup) {
			t.Errorf("got %q and %q, want %q and %q", got.Verify, got.Setup, verify, setup)
		}
	}
	want(dryRunOf(w.Feed("- [ ] a"), "-"), "npm test", "npm ci")
	w.Config("[loop]\nverify = 'check'\nsetup = 'prepare'")
	want(dryRunOf(w.Feed("- [ ] a"), "-"), "check", "prepare")
	want(dryRunOf(w, plan), "make test", "prepare")
	want(dryRunOf(w, plan, "--verify", "mine", "--setup", "my set-up"), "mine", "my set-up")
}

func TestADryRunRefusesWhatItWouldHaveToGuess(t *testing.T) {
	w := world(t)
	mixed := w.Feed("- [ ] a \x1b[2J\n### Task 1: B\n- [ ] b\n")
	mixed.Run("run_loop", "--tasks", "-", "--dry-run").Want(2, "line 1", "two ways", "--format todo")
	mixed.Run("run_loop", "--tasks", "-", "--dry-run", "--format", "todo").Want(0, "2 tasks to run", "!\x1b")
	mixed.Run("run_loop", "--tasks", "-", "--dry-run", "--format", "jira").Want(2, "no format", "speckit")
	w.Feed(`{"cards": []}`).Run("run_loop", "--tasks", "-", "--dry-run").Want(2, "known shape", "taskmaster")
	w.Run("run_loop", "--tasks", "gone.md", "--dry-run").Want(2, "cannot read the list", "fix:")
	w.Run("run_loop", "--task", "a", "--dry-run").Want(2, "go with --tasks")
}
