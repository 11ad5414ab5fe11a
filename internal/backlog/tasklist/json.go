package tasklist

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/lazy"
)

// This file has what the JSON formats share. They are read with gjson, since agents write these files and give one
// field as a number here, a string there and a list elsewhere.

var jsonStart = lazy.Regexp(`^\s*(?:\{\s*(?:["}]|$)|\[\s*[{"]|\[\s*\]\s*$)`)

func looksLikeJSON(text string) bool { return jsonStart().MatchString(text) }

// checkJSON refuses text that is not one JSON value, or one on each line. A file that is caught half-written ends here.
func checkJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			end := len(strings.TrimSpace(text))
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				end = min(end, int(syntax.Offset))
			}
			return refuse(lineOf(text, end), "the JSON is broken: "+err.Error(), "correct it there")
		}
	}
}

func lineOf(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// jsonDraft starts a task from an object with an id and a title.
func jsonDraft(object gjson.Result) (*draft, error) {
	t := &draft{}
	t.Key, t.Title = idOf(object.Get("id")), oneLine(object.Get("title").String())
	if t.Title == "" {
		err := fmt.Errorf("the task %s has no title", cmp.Or(t.Key, "with no id"))
		return nil, hint.Add(err, `give each task a "title"`)
	}
	return t, nil
}

// idOf returns an ID as it is written, so that the number 1.10 is not taken for 1.1.
func idOf(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.String()
}

func ids(list gjson.Result) (all []string) {
	for _, value := range list.Array() {
		all = append(all, idOf(value))
	}
	return all
}

// field returns a field's text under a caption, or "" if it is empty. A list becomes bullets.
func field(caption string, value gjson.Result) string {
	text := strings.TrimSpace(value.String())
	if value.IsArray() {
		text = ""
		for _, member := range value.Array() {
			text += "- " + member.String() + "\n"
		}
	}
	if text == "" || caption == "" {
		return text
	}
	return caption + ":\n" + text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// closedFirst orders the tasks that are not open before those that are, as they come first in time.
func closedFirst(a, b *draft) int { return cmp.Compare(min(len(b.Skip), 1), min(len(a.Skip), 1)) }
