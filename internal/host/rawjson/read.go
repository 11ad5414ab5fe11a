// Package rawjson reads and writes the JSON of hosts as text, without decoding it into Go types.
package rawjson

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/store"
)

// Object is a JSON object split once into its members, so that looking up
// many keys does not scan a large payload many times.
type Object []Member

// Member is one key of an Object, with its value.
type Member struct {
	Key   string
	Value gjson.Result
}

// Fields splits an object into its members. It returns nil for any other value.
func Fields(value gjson.Result) Object {
	if !value.IsObject() {
		return nil
	}
	o := make(Object, 0, 16)
	value.ForEach(func(key, value gjson.Result) bool {
		o = append(o, Member{key.Str, value})
		return len(o) < mostMembers
	})
	return o
}

// No host sends this many, and a payload of millions of tiny values must not exhaust memory.
// A list of arguments that is cut off at mostItems is still too long to be analysed.
const mostMembers, mostItems = 10_000, 400_000

// Items yields the items of a list, or any other value as a list of one.
func Items(value gjson.Result) iter.Seq[gjson.Result] {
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

// Get returns the value of the first of keys that is there and not null.
func (o Object) Get(keys ...string) gjson.Result {
	for _, key := range keys {
		for i := range o {
			if o[i].Key == key && o[i].Value.Type != gjson.Null {
				return o[i].Value
			}
		}
	}
	return gjson.Result{}
}

// Has reports whether key is there and not null.
func (o Object) Has(key string) bool { return o.Get(key).Exists() }

// Text returns the first of keys that holds a string that is not empty.
func (o Object) Text(keys ...string) string {
	for _, key := range keys {
		if text := o.Get(key).Str; text != "" {
			return text
		}
	}
	return ""
}

// JoinText returns the text of a message's content, which is a string or a list of parts with text.
func JoinText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for part := range Items(content) {
		if text := part.Get("text").Str; text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}

// Unwrap parses a list or an object that a host has sent inside a string. Any other value comes back as it is.
func Unwrap(value gjson.Result) gjson.Result {
	if text := value.Str; store.IsJSON(text) {
		return gjson.Parse(text)
	}
	return value
}
