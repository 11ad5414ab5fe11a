// Package edit changes JSON and YAML in place: every byte that an edit is not about stays as it was.
package edit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// JSON is an object, with or without comments and trailing commas. A path in it is made of keys and indexes.
type JSON struct {
	Text string
	Err  error // from the last edit
	root hujson.Value
}

const space = " \t\r\n"

// ParseJSON parses a JSON object. A file with nothing but blanks and comments counts as an empty object.
func ParseJSON(source string) (*JSON, error) {
	if store.MayBeTooDeep(source) {
		return nil, errors.New("it is too large")
	}
	d := parse(source)
	if err := d.Err; err != nil {
		if source != "" && !strings.HasSuffix(source, "\n") {
			source += "\n"
		}
		d = parse(source + "{}\n")
		if d.Err != nil || len(d.Keys()) > 0 {
			return nil, errors.New("it is not valid JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return d, nil
}

func parse(source string) *JSON {
	root, err := hujson.Parse([]byte(source + "\n")) // or it would refuse a comment on the last line
	return &JSON{Text: source, Err: err, root: root}
}

// child is a member of an object, or an element of an array.
type child struct {
	key          string
	first, value *hujson.Value // first is the key's node in an object
}

// childrenOf lists the members of an object or the elements of an array. Any other value has none.
func childrenOf(v *hujson.Value) (children []child) {
	if v == nil {
		return nil
	}
	switch node := v.Value.(type) {
	case *hujson.Object:
		for i := range node.Members {
			m := &node.Members[i]
			children = append(children, child{stringOf(&m.Name), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range node.Elements {
			children = append(children, child{strconv.Itoa(i), &node.Elements[i], &node.Elements[i]})
		}
	}
	return children
}

func stringOf(v *hujson.Value) string {
	if v != nil && v.Value.Kind() == '"' {
		return v.Value.(hujson.Literal).String()
	}
	return ""
}

// index returns the position of key among children, or -1. If the key is repeated the last counts, as it does for the
// hosts.
func index(children []child, key string) int {
	for i, c := range slices.Backward(children) {
		if c.key == key {
			return i
		}
	}
	return -1
}

// find returns the value at path, or nil.
func (d *JSON) find(path []string) *hujson.Value {
	v := &d.root
	for _, key := range path {
		children := childrenOf(v)
		i := index(children, key)
		if i < 0 {
			return nil
		}
		v = children[i].value
	}
	return v
}

// Keys lists the keys, or the indexes, of the value at path.
func (d *JSON) Keys(path ...string) (keys []string) {
	for _, c := range childrenOf(d.find(path)) {
		keys = append(keys, c.key)
	}
	return keys
}

// String returns the string under key in the object at path, or "".
func (d *JSON) String(path []string, key string) string {
	return stringOf(d.find(append(slices.Clip(path), key)))
}

// Plain returns the value at path as plain JSON on one line, or "" if there is none.
func (d *JSON) Plain(path ...string) string {
	v := d.find(path)
	if v == nil {
		return ""
	}
	clone := v.Clone()
	clone.Minimize()
	return clone.String()
}

// HasComment reports whether the text has a comment anywhere.
func (d *JSON) HasComment() bool {
	// Plain drops comments, and nothing else that it drops has a slash.
	return strings.Count(d.Plain(), "/") < strings.Count(d.Text, "/")
}

// HasTrailingComma reports whether a comma follows the last item of any object or list.
func (d *JSON) HasTrailingComma() bool {
	for v := range d.root.All() {
		// The parser marks a trailing comma by giving the last value a non-nil AfterExtra.
		if children := childrenOf(v); children != nil && children[len(children)-1].value.AfterExtra != nil {
			return true
		}
	}
	return false
}

// Ensure puts empty, which is "{}" or "[]", at path if nothing or null is there. A value of another kind is an error.
func (d *JSON) Ensure(path []string, empty string) error {
	if d.Plain(path...) == "null" {
		d.Remove(path...)
	}
	if v := d.find(path); v == nil {
		d.Add(path[:len(path)-1], path[len(path)-1], empty)
	} else if byte(v.Value.Kind()) != empty[0] {
		return fmt.Errorf("its %q is not of the form %s", path[len(path)-1], empty)
	}
	return d.Err
}

// indentAt returns the indentation of the line that holds offset.
func (d *JSON) indentAt(offset int) string {
	line := d.Text[strings.LastIndexByte(d.Text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Add appends value to the array at path or, with a key, to the object there. It follows the file's indentation and its
// use of trailing commas, and goes after any comments at the end.
func (d *JSON) Add(path []string, key, value string) {
	parent := d.find(path)
	unit := "  "
	if top := childrenOf(&d.root); len(top) > 0 {
		unit = cmp.Or(d.indentAt(top[0].first.StartOffset), unit)
	}
	outer := d.indentAt(parent.StartOffset)
	item := bytes.NewBufferString("\n" + outer + unit)
	if key != "" {
		item.WriteString(text.Quote(key) + ": ")
	}
	if err := json.Indent(item, []byte(value), outer+unit, unit); err != nil {
		d.Err = err
		return
	}
	from, end := parent.StartOffset+1, parent.EndOffset-1
	comma := ""
	if children := childrenOf(parent); len(children) > 0 {
		final := children[len(children)-1].value
		from = final.EndOffset
		if final.AfterExtra != nil { // it has a trailing comma
			item.WriteString(",")
		} else {
			comma = ","
		}
	}
	comments := strings.TrimRight(d.Text[from:end], space)
	closing := d.Text[from+len(comments) : end]
	if !strings.Contains(closing, "\n") {
		closing = "\n" + outer
	}
	*d = *parse(d.Text[:from] + comma + comments + item.String() + closing + d.Text[end:])
}

// Remove takes out the value at path with its key and its comma. Comments stay.
func (d *JSON) Remove(path ...string) {
	children := childrenOf(d.find(path[:len(path)-1]))
	i := index(children, path[len(path)-1])
	c := children[i]
	hasComma := i < len(children)-1 || c.value.AfterExtra != nil
	rest := d.Text[c.value.EndOffset:]
	if hasComma {
		rest = string(c.value.AfterExtra) + rest[len(c.value.AfterExtra)+1:]
	}
	before := d.Text[:c.first.StartOffset]
	endsLine := strings.HasPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	if endsLine || !bytes.Contains(c.first.BeforeExtra, []byte("//")) {
		// The space before the value goes too, unless it ends a line comment that would then swallow what follows.
		before = strings.TrimRight(before, space)
	}
	if !hasComma && i > 0 {
		comma := children[i-1].value.EndOffset + len(children[i-1].value.AfterExtra)
		before = before[:comma] + before[comma+1:]
	}
	*d = *parse(before + rest)
}
