package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"loopguard/internal/store"
	"loopguard/internal/sys/text"
)

// jsonDoc edits JSON, with or without comments and trailing commas, by splicing
// its text, so that every byte that an edit is not about stays as it was.
type jsonDoc struct {
	text string
	root hujson.Value
	err  error // from the last edit
}

const space = " \t\r\n"

func parseJSON(text string) (*jsonDoc, error) {
	if store.MayBeTooDeep(text) {
		return nil, errors.New("it is too large")
	}
	d := &jsonDoc{}
	if d.set(text); d.err != nil {
		// A file with nothing but blanks and comments is an empty object.
		err := d.err
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		if d.set(text + "{}\n"); d.err != nil || len(d.children(&d.root)) > 0 {
			return nil, errors.New("it is not valid JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return d, nil
}

func (d *jsonDoc) set(text string) {
	d.text = text
	d.root, d.err = hujson.Parse([]byte(text))
}

// part is a member of an object, or an element of an array.
type part struct {
	key          string
	first, value *hujson.Value // first is the key's node in an object
}

func (d *jsonDoc) children(v *hujson.Value) (children []part) {
	if v == nil {
		return nil
	}
	switch node := v.Value.(type) {
	case *hujson.Object:
		for i := range node.Members {
			m := &node.Members[i]
			children = append(children, part{textOf(&m.Name), &m.Name, &m.Value})
		}
	case *hujson.Array:
		for i := range node.Elements {
			children = append(children, part{fmt.Sprint(i), &node.Elements[i], &node.Elements[i]})
		}
	}
	return children
}

func textOf(v *hujson.Value) string {
	if v != nil && v.Value.Kind() == '"' {
		return v.Value.(hujson.Literal).String()
	}
	return ""
}

// index finds key among children. Of two alike the last counts, as it does for the hosts.
func index(children []part, key string) int {
	for i := len(children) - 1; i >= 0; i-- {
		if children[i].key == key {
			return i
		}
	}
	return -1
}

// find follows keys and indexes from the root, and is nil if there is no such value.
func (d *jsonDoc) find(path ...string) *hujson.Value {
	v := &d.root
	for _, key := range path {
		children := d.children(v)
		i := index(children, key)
		if i < 0 {
			return nil
		}
		v = children[i].value
	}
	return v
}

// compact is a value as plain JSON on one line.
func compact(v *hujson.Value) string {
	clone := v.Clone()
	clone.Minimize()
	return clone.String()
}

// indentAt is the indentation of the line that holds offset.
func (d *jsonDoc) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// add appends value to the array at path or, with a key, to the object there.
func (d *jsonDoc) add(path []string, key, value string) {
	parent := d.find(path...)
	unit := "  "
	if top := d.children(&d.root); len(top) > 0 {
		unit = cmp.Or(d.indentAt(top[0].first.StartOffset), unit)
	}
	outer := d.indentAt(parent.StartOffset)
	var item bytes.Buffer
	if key != "" {
		item.WriteString(quote(key) + ": ")
	}
	if d.err = json.Indent(&item, []byte(value), outer+unit, unit); d.err != nil {
		return
	}
	from, end := parent.StartOffset+1, parent.EndOffset-1
	before, after := "", ""
	if children := d.children(parent); len(children) > 0 {
		final := children[len(children)-1].value
		if from = final.EndOffset; final.AfterExtra != nil { // it has a trailing comma
			after = ","
		} else {
			before = ","
		}
	}
	comments := strings.TrimRight(d.text[from:end], space)
	closing := d.text[from+len(comments) : end]
	if !strings.Contains(closing, "\n") {
		closing = "\n" + outer
	}
	d.set(d.text[:from] + before + comments + "\n" + outer + unit + item.String() + after + closing + d.text[end:])
}

// remove takes out the value at path with its key and its comma. Comments stay.
func (d *jsonDoc) remove(path ...string) {
	children := d.children(d.find(path[:len(path)-1]...))
	i := index(children, path[len(path)-1])
	c, text := children[i], d.text
	start, end := len(strings.TrimRight(text[:c.first.StartOffset], space)), c.value.EndOffset
	hasComma := i < len(children)-1 || c.value.AfterExtra != nil
	kept := string(c.value.AfterExtra)
	if hasComma {
		end += len(kept) + 1
	}
	if rest := kept + text[end:]; bytes.Contains(c.first.BeforeExtra, []byte("//")) && !strings.HasPrefix(strings.TrimPrefix(rest, "\r"), "\n") {
		start = c.first.StartOffset // or the comment would swallow what follows
	}
	text = text[:start] + kept + text[end:]
	if !hasComma && i > 0 {
		comma := children[i-1].value.EndOffset + len(children[i-1].value.AfterExtra)
		text = text[:comma] + text[comma+1:]
	}
	d.set(text)
}

func quote(value string) string {
	var b strings.Builder
	_ = text.WriteJSON(&b, value) // a string always encodes
	return strings.TrimSpace(b.String())
}
