package tasklist

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const samples = "../../../testdata/lists"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func samplePath(format string) string {
	paths := must(filepath.Glob(filepath.Join(samples, format+"*")))
	return slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".want.json") })[0]
}

// sampleTexts returns the text of each format's sample. Of the folder, it takes one file.
func sampleTexts() map[string]string {
	texts := map[string]string{}
	for _, format := range Formats() {
		path := samplePath(format)
		if format == "backlogmd" {
			path = must(filepath.Glob(filepath.Join(path, "task-2*")))[0]
		}
		texts[format] = string(must(os.ReadFile(path)))
	}
	return texts
}

func TestSamples(t *testing.T) {
	for _, format := range Formats() {
		var want struct {
			Tasks []struct {
				Title          string   `json:"title_has"`
				Body           []string `json:"body_has"`
				Done, Optional bool
				After          []int
			}
		}
		if err := json.Unmarshal(must(os.ReadFile(filepath.Join(samples, format+".want.json"))), &want); err != nil {
			t.Fatal(err)
		}
		list, err := Read(samplePath(format), "")
		if err != nil || list.Format != format || len(list.Tasks) != len(want.Tasks) {
			t.Errorf("%s: got %+v, %v", format, list, err)
			continue
		}
		for i, w := range want.Tasks {
			got := list.Tasks[i]
			isMissing := func(phrase string) bool { return !strings.Contains(list.Prompt(got), phrase) }
			if !strings.Contains(got.Title, w.Title) || got.Open == (w.Done || w.Optional) ||
				!slices.Equal(got.After, w.After) || slices.ContainsFunc(w.Body, isMissing) {
				t.Errorf("%s, task %d:\n got: %+v\nwant: %+v", format, i+1, got, w)
			}
		}
	}
}

// savings are ways in which an editor or a person writes the same list.
var savings = map[string]func(string) string{
	"as it is": func(text string) string { return text },
	"CRLF":     strings.NewReplacer("\n", "\r\n").Replace,
	"CR":       strings.NewReplacer("\n", "\r").Replace,
	"a BOM":    func(text string) string { return byteOrderMark + text },
	"stars":    strings.NewReplacer("- [", "* [").Replace,
	"tabs":     strings.NewReplacer("\n    -", "\n\t\t-", "\n  - [", "\n\t- [").Replace,
	"spaces":   strings.NewReplacer("\n", "  \n").Replace,
	"capitals": strings.NewReplacer("[x]", "[X]").Replace,
}

// essence is what must not depend on how a list was saved.
func essence(list List) (all []string) {
	for _, task := range list.Tasks {
		all = append(all, fmt.Sprintln(list.Format, task.Key, task.Title, task.After, task.Skip, Digests("list", task)))
	}
	return all
}

func TestSamplesAsPeopleSaveThem(t *testing.T) {
	for format, text := range sampleTexts() {
		want := essence(must(Parse("list", text, "")))
		for name, save := range savings {
			got, err := Parse("list", save(text), "")
			if !reflect.DeepEqual(essence(got), want) {
				t.Errorf("%s with %s: %v\n got: %v\nwant: %v", format, name, err, essence(got), want)
			}
		}
	}
}

var anyMark = regexp.MustCompile(anyBox)

// checkTick ticks one task, and checks that only boxes have changed, and only that task's.
func checkTick(t *testing.T, text string, list List, index int) {
	t.Helper()
	task := list.Tasks[index]
	ticked, ok := Tick(text, list.Format, task.Key)
	if ok != (task.OpenBoxes > 0) || ok == (ticked == text) {
		t.Fatalf("Tick of %+v reports %v, and gives:\n%s", task, ok, ticked)
	}
	if anyMark.ReplaceAllString(ticked, "[]") != anyMark.ReplaceAllString(text, "[]") {
		t.Fatalf("more than boxes has changed:\n%q\n%q", text, ticked)
	}
	again, err := Parse("list", ticked, list.Format)
	if err != nil || len(again.Tasks) != len(list.Tasks) {
		t.Fatalf("the ticked list reads as %+v, %v", again, err)
	}
	for i, want := range list.Tasks {
		if i == index && ok {
			want.OpenBoxes, want.Open = 0, want.Open && list.Format == "backlogmd"
		}
		got := again.Tasks[i]
		if got.Key != want.Key || got.OpenBoxes != want.OpenBoxes || got.Open != want.Open ||
			!slices.Equal(Digests("list", got), Digests("list", want)) {
			t.Errorf("after a tick of %s in %q\n got: %+v\nwant: %+v", task.Key, text, got, want)
		}
	}
}

func TestTickChangesOneTasksBoxes(t *testing.T) {
	for _, sample := range sampleTexts() {
		for _, save := range savings {
			text := save(sample)
			list := must(Parse("list", text, ""))
			for i := range list.Tasks {
				checkTick(t, text, list, i)
			}
		}
	}
	if got, _ := Tick("- [ ] a\r\n- [~] b\r\n\t* [] c", "", "b"); got != "- [ ] a\r\n- [x] b\r\n\t* [x] c" {
		t.Errorf("got %q", got)
	}
	if _, ok := Tick("- [ ] a", "", "gone"); ok {
		t.Error("a task that is gone was ticked")
	}
}

func TestColourCodesHideNoTask(t *testing.T) {
	const plain, coloured = "- [ ] a\n- [ ] b\n", "\x1b[32m- [ ] a\x1b[0m\n- [ ] b\n"
	got, want := essence(must(Parse("list", coloured, ""))), essence(must(Parse("list", plain, "")))
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if ticked, ok := Tick(coloured, "", "b"); ok || ticked != coloured {
		t.Errorf("the list became %q", ticked)
	}
}
