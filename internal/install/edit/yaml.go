package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// YAML is a mapping with one key on a line. The parser finds the places; whole lines are then put in or taken out.
type YAML struct{ node ast.Node }

// ParseYAML parses a YAML mapping, and refuses a layout that could not be edited line by line.
func ParseYAML(source string) (YAML, error) {
	// The parser also ends a line at a CR, so its line numbers would differ from those counted here.
	source = strings.ReplaceAll(source, "\r\n", "\n")
	if strings.Contains(source, "\r") {
		return YAML{}, errors.New("some of its lines end with CR alone; save it with LF or CRLF")
	}
	file, err := parser.ParseBytes([]byte(source), 0)
	switch {
	case err != nil:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return YAML{}, errors.New("it is not valid YAML: " + reason)
	case len(file.Docs) > 1:
		return YAML{}, errors.New("it holds several YAML documents, or a line of ... that ends one")
	case len(file.Docs) == 0 || file.Docs[0].Body == nil:
		return YAML{}, nil
	}
	if top, ok := file.Docs[0].Body.(*ast.MappingNode); !ok || top.IsFlowStyle && len(top.Values) > 0 {
		return YAML{}, errors.New("it is not a YAML mapping with one key on a line")
	}
	return YAML{file.Docs[0].Body}, nil
}

func (y YAML) members() []*ast.MappingValueNode {
	if mapping, ok := y.node.(*ast.MappingNode); ok {
		return mapping.Values
	}
	return nil
}

func (y YAML) member(key string) *ast.MappingValueNode {
	for _, m := range y.members() {
		if m.Key.GetToken().Value == key {
			return m
		}
	}
	return nil
}

// Keys lists a mapping's keys.
func (y YAML) Keys() (keys []string) {
	for _, m := range y.members() {
		keys = append(keys, m.Key.GetToken().Value)
	}
	return keys
}

// Get returns the value of a key. If the key is missing the value is empty, and its methods still work.
func (y YAML) Get(key string) YAML {
	if m := y.member(key); m != nil {
		return YAML{m.Value}
	}
	return YAML{}
}

// String returns a scalar's text, or "" for any other value.
func (y YAML) String() string {
	switch node := y.node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value
	case ast.ScalarNode:
		return node.GetToken().Value
	}
	return ""
}

// Item is an item of a list. Line is the number of the line that has its dash, or 0 in a [flow] list.
type Item struct {
	YAML
	Line int
}

// Items returns the items of a list, or nil for any other value.
func (y YAML) Items() (items []Item) {
	list, ok := y.node.(*ast.SequenceNode)
	if !ok {
		return nil
	}
	for i, value := range list.Values {
		items = append(items, Item{YAML: YAML{value}})
		if !list.IsFlowStyle && i < len(list.Entries) {
			items[i].Line = list.Entries[i].Start.Position.Line
		}
	}
	return items
}

// InsertItem puts item first in the list at path, making the keys that are missing.
func InsertItem(source string, path []string, item string) (string, error) {
	y, err := ParseYAML(source)
	if err != nil {
		return "", err
	}
	lines := strings.SplitAfter(source, "\n")
	at, indent := len(lines), 0
	for ; len(path) > 0 && y.member(path[0]) != nil; path = path[1:] {
		at = y.member(path[0]).Key.GetToken().Position.Line
		y = y.Get(path[0])
		indent = indentOf(lines[at-1]) + 2
		key, rest, _ := strings.Cut(lines[at-1], ":")
		value, _, _ := strings.Cut(rest, "#")
		value = strings.TrimSpace(value)
		switch {
		case slices.Contains([]string{"{}", "[]", "null", "~"}, value):
			lines[at-1] = key + ":" + strings.Replace(rest, " "+value, "", 1)
		case value != "":
			return "", fmt.Errorf("its %q is not written as an indented block", path[0])
		case y.node.Type() != ast.NullType:
			indent = indentOf(lines[y.firstLine()-1])
		}
	}
	var added []string
	for _, key := range path {
		added = append(added, strings.Repeat(" ", indent)+key+":\n")
		indent += 2
	}
	added = append(added, strings.Repeat(" ", indent)+"- "+item+"\n")
	return strings.Join(slices.Insert(lines, at, added...), ""), nil
}

// firstLine returns the number of the line on which the value starts.
func (y YAML) firstLine() int {
	if members := y.members(); len(members) > 0 {
		return members[0].Key.GetToken().Position.Line
	}
	return y.node.GetToken().Position.Line
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// RemoveItem takes out the list item whose dash is on the given line. Comments after the item stay.
func RemoveItem(source string, line int) string {
	lines := strings.SplitAfter(source, "\n")
	isPart := func(next string) bool {
		return indentOf(next) > indentOf(lines[line-1]) && !strings.HasPrefix(strings.TrimSpace(next), "#")
	}
	end := line
	for end < len(lines) && isPart(lines[end]) {
		end++
	}
	return strings.Join(slices.Delete(lines, line-1, end), "")
}

// RemoveIfEmpty takes out the key at path, if it has neither a value nor a comment.
func RemoveIfEmpty(source string, path ...string) string {
	y, _ := ParseYAML(source) // the caller checks the result
	for _, key := range path[:len(path)-1] {
		y = y.Get(key)
	}
	m := y.member(path[len(path)-1])
	if m == nil || m.Value.Type() != ast.NullType {
		return source
	}
	lines, at := strings.SplitAfter(source, "\n"), m.Key.GetToken().Position.Line
	if strings.Contains(lines[at-1], "#") {
		return source
	}
	return strings.Join(slices.Delete(lines, at-1, at), "")
}

// SameApartFrom reports whether an edit left a valid file, with all but one key as it was.
// In YAML, a line that is put in or taken out can change what its neighbours mean.
func SameApartFrom(key, before, after string) bool {
	old, errBefore := outlineWithout(key, before)
	now, errAfter := outlineWithout(key, after)
	return errBefore == nil && errAfter == nil && slices.Equal(old, now)
}

// outline lists the nodes of a tree in order, without their places.
type outline []string

func (o *outline) Visit(node ast.Node) ast.Visitor {
	if node != nil {
		*o = append(*o, node.Type().String()+" "+YAML{node}.String())
	}
	return o
}

// outlineWithout returns the outline of all the top-level members but one.
func outlineWithout(key, source string) (nodes outline, err error) {
	top, err := ParseYAML(source)
	for _, m := range top.members() {
		if m.Key.GetToken().Value != key {
			ast.Walk(&nodes, m)
		}
	}
	return nodes, err
}
