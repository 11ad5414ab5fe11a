package tasklist

import (
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) List {
	t.Helper()
	list, err := Parse("list.md", text, "")
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func TestTasksAreFoundAgainAfterAnEdit(t *testing.T) {
	// The first task of each earlier list has begun.
	tests := []struct {
		name, before, after string
		want                []int
	}{
		{"moved", "Add login|Add logout", "Add logout|Add login", []int{1, 0}},
		{"put in front", "Add login", "Add a login test|Add login", []int{NotKnown, 0}},
		{"repeated", "Mend a warning|Mend a warning", "Mend a warning|Mend a warning|Mend a warning", []int{0, 1, NotKnown}},
		{"reworded before it began", "Add login|Sort by name", "Add login|Sort by date", []int{0, 1}},
		{"replaced before it began", "Add login|Sort by name", "Add login|Write the manual", []int{0, NotKnown}},
		{"a typo mended", "Add the lgoin page", "Add the login page", []int{0}},
		{"made more exact", "Add the login page", "Add the login page, with tests", []int{0}},
		{"new details", "Add login\n  soon", "Add login\n  with a form and a test", []int{0}},
		{"a new title", "Login\n  a form at /login", "Sign-in\n  a form at /login", []int{0}},
		{"replaced by its twin", "Add tests for a.go", "Add tests for b.go", []int{NotKnown}},
		{"replaced by its opposite", "Add the import command", "Add the export command", []int{NotKnown}},
		{"renumbered", "T001 Add login|T002 Add logout", "T001 Add a schema|T002 Add login|T003 Add logout", []int{NotKnown, 0, 1}},
		{"reworded under its ID", "T001 Add the login page|T002 Sort", "T001 Add the sign-in page|T002 Sort", []int{0, 1}},
		{"replaced under its ID", "T001 Add login|T002 Sort", "T001 Write the manual|T002 Sort", []int{NotKnown, 1}},
	}
	read := func(tasks string) List { return mustParse(t, "- [ ] "+strings.ReplaceAll(tasks, "|", "\n- [ ] ")) }
	for _, test := range tests {
		var known []Known
		for i, task := range read(test.before).Tasks {
			known = append(known, Known{Key: task.Key, Title: task.Title, Body: task.Body, HasBegun: i == 0})
		}
		if got := Match(known, read(test.after).Tasks); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestAListThatBreaksOffInALineIsCutOff(t *testing.T) {
	whole := mustParse(t, "- [ ] One\n- [ ] Two more\n")
	for text, want := range map[string]bool{
		"- [ ] One\n- [ ] Two": true, "- [ ] On": true,
		"- [ ] One\n": false, "- [ ] One": false, "- [ ] One\n- [ ] Two\n": false, "- [ ] One\n- [ ] Two more": false,
	} {
		if mustParse(t, text).IsCutOff(whole) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
