package tasklist

import (
	"fmt"
	"strings"
	"testing"
)

func describe(list List) string {
	var parts []string
	for _, item := range list.Tasks {
		part := strings.ReplaceAll(item.Body, "\n", "/")
		if !item.Open {
			part = "x " + part
		}
		if item.After != nil {
			part += fmt.Sprint(item.After)
		}
		if item.Context != "" {
			part = "(" + item.Context + ") " + part
		}
		parts = append(parts, part)
	}
	return strings.TrimSpace(strings.ReplaceAll(list.Context, "\n", "/") + " | " + strings.Join(parts, " | "))
}

const abc = "| a | x b | c[1 2]"

var checklists = map[string]string{
	"- [ ] a\n- [x] b\n- [ ] c (after 1, 2)":                               abc,
	"* [ ] a\n\n\n* [X] b  \n\n+ [ ]   c (After #1 and #2).\n":             abc,
	"1. [ ] a\n2) [x] b\n3. c (after 1,2)":                                 abc,
	"-[ ] a\n-[x]b\n• [] c  (after: 1 2)":                                  abc,
	"[ ] a\n[x] b\n[ ] c (after 1 & 2)":                                    abc,
	"    - [ ] a\n    - [x] b\n    - [ ]\n    - [ ] c (after 1, 2)":        abc,
	"\t-\t[ ] a\n\t-\u00a0[x] b\n\t - [ ] c (after 1, 2)":                  abc,
	"- a\n- [x] b\n- c (after 1-2)":                                        abc,
	"- a\n- [x] b\n- c (after tasks 1 to 2)":                               abc,
	"- a\n- [x] b\n- c (after Task 1 and item #2)":                         abc,
	"- [  ] a\n- [ x] b\n- [ ] c *(after 1, 2)*":                           abc,
	"- [ ] a\n- [x ] b\n- [ ] c _(after 1, 2)._":                           abc,
	"- [ ] a\n- [✔️] b\n- [ ] c (after 1, 2)":                              abc,
	"- a\n- **b (after 1)**\n- c (after 1) <!-- x -->":                     "| a | **b**[1] | c <!-- x -->[1]",
	"- a\n  ```\n  - text":                                                 "| a/```/- text",
	"- a (after 2 days)":                                                   "| a (after 2 days)",
	"- a\n- b":                                                             "| a | b",
	"# Title\nUse Go.\n2. a\n3. b":                                         "# Title/Use Go. | a | b",
	"1. a\n  - [x] b\n\n    more\n2. c\nwrapped":                           "| a/- [x] b//  more | c/wrapped",
	"- [ ] a\n\t- [ ] b\n- [ ] c":                                          "| a/- [ ] b | c",
	"```\n- [ ] no\n```\n- [ ] a\n  ~~~\n- [ ] no\n  ~~~\n- [ ] b":         "```/- [ ] no/``` | a/  ~~~/- [ ] no/  ~~~ | b",
	"````\n```\n- [ ] no\n````\n- [ ] a ```b```\n- [ ] c":                  "````/```/- [ ] no/```` | a ```b``` | c",
	"<!--\n- [ ] no\n-->\n- [ ] a":                                         "<!--/- [ ] no/--> | a",
	"---\ntags:\n- no\n---\n- a\n* * *\n- b":                               "---/tags:/- no/--- | a | (* * *) b",
	"Rules:\n- be brief\n\nTasks:\n- [ ] a\n## Later\n- [ ] b\n- [ ] c":    "Rules:/- be brief//Tasks: | a | (## Later) b | (## Later) c",
	"- [x](url) is dead\n- a (after lunch)\n- b (after 1) too\n-5 degrees": "| [x](url) is dead | a (after lunch) | b (after 1) too/-5 degrees",
	"- [ ]\n  a\n  b":                                                      "| a/b",
}

func TestListsAsPeopleTypeThem(t *testing.T) {
	for text, want := range checklists {
		list, err := Parse("list", text, "")
		if got := describe(list); got != want || err != nil {
			t.Errorf("%q\n got: %s %v\nwant: %s", text, got, err, want)
		}
	}
}

func TestListsThatCannotBeCarriedOut(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "no items",
		"# Title\n```\n- [ ] a\n```":           "no items",
		"- [ ] a\n  ```\n  code\n- [ ] b":      "line 2 opens is never closed",
		"- [ ] a\n\n<!-- later\n- [ ] b":       "line 3 opens is never closed",
		"- a (after 2)":                        "no such item",
		"- a (after 2-99999999999999999999)":   "no such item",
		"- a (after 0)":                        "no such item",
		"- a (after 99999999999999999999)":     "no such item",
		"- a (after 1)":                        "circle: 1 after 1",
		"- a\n- b (after 1, 3)\n- c (after 2)": "circle: 2 after 3 after 2",
		strings.Repeat("- a\n", 501):           "501 items",
	} {
		if _, err := Parse("list", text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v", text, err)
		}
	}
}
