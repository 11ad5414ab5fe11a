package host

import (
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// object is a JSON object split once into its members, so that looking up
// many keys does not scan a large payload many times.
type object []member

type member struct {
	key   string
	value gjson.Result
}

func fields(value gjson.Result) object {
	if !value.IsObject() {
		return nil
	}
	o := make(object, 0, 16)
	value.ForEach(func(key, value gjson.Result) bool {
		o = append(o, member{key.Str, value})
		return len(o) < mostMembers
	})
	return o
}

// No host sends this many, and a payload of millions of tiny values must not exhaust memory.
// A list of arguments that is cut off at mostItems is still too long to be analysed.
const mostMembers, mostItems = 10_000, 400_000

// items yields the items of a list, or any other value as a list of one.
func items(value gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if !value.IsArray() {
			if value.Type != gjson.Null {
				yield(value)
			}
			return
		}
		count := 0
		value.ForEach(func(_, item gjson.Result) bool {
			count++
			return yield(item) && count < mostItems
		})
	}
}

// get returns the value of the first of keys that is there and not null.
func (o object) get(keys ...string) gjson.Result {
	for _, key := range keys {
		for i := range o {
			if o[i].key == key && o[i].value.Type != gjson.Null {
				return o[i].value
			}
		}
	}
	return gjson.Result{}
}

func (o object) has(key string) bool { return o.get(key).Exists() }

// text returns the first of keys that holds a string that is not empty.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		if text := o.get(key).Str; text != "" {
			return text
		}
	}
	return ""
}

// paths reads a list of folders.
func (o object) paths(key string) []string {
	var paths []string
	for item := range items(o.get(key)) {
		if item.Str != "" {
			paths = append(paths, fromURI(item.Str))
		}
	}
	return paths
}

// fromURI does without net/url, whose imports every tool call would pay to initialise.
func fromURI(path string) string {
	rest, isURI := strings.CutPrefix(path, "file://")
	if !isURI {
		return path
	}
	parts := strings.Split(rest, "%")
	for i, part := range parts[1:] {
		if b, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(b) == 1 {
			parts[i+1] = string(b) + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return strings.Join(parts, "")
}

// joinText reads message content: a string, or a list of parts with text.
func joinText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for part := range items(content) {
		if text := part.Get("text").Str; text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

// timeOf is zero for anything but an RFC 3339 time.
func timeOf(value gjson.Result) time.Time {
	t, _ := time.Parse(time.RFC3339, value.Str)
	return t
}

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }
