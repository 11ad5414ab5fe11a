package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"loopguard/internal/host"
)

// yamlHooks is Hermes's config. The parser finds the places; whole lines are
// then put in or taken out, so that the rest keeps its comments and layout.
type yamlHooks struct {
	*host.Setup
	line string
}

func parseYAML(text string) (ast.Node, error) {
	// The parser's line numbers must be ours, and it takes a CR for a line's end too.
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.Contains(text, "\r") {
		return nil, errors.New("some of its lines end with CR alone; save it with LF or CRLF")
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	switch {
	case err != nil:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, errors.New("it is not valid YAML: " + reason)
	case len(file.Docs) > 1:
		return nil, errors.New("it holds several YAML documents")
	case len(file.Docs) == 0 || file.Docs[0].Body == nil:
		return nil, nil
	}
	if top, ok := file.Docs[0].Body.(*ast.MappingNode); !ok || top.IsFlowStyle && len(top.Values) > 0 {
		return nil, errors.New("it is not a YAML mapping with one key on a line")
	}
	return file.Docs[0].Body, nil
}

func members(node ast.Node) []*ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		return mapping.Values
	}
	return nil
}

func member(node ast.Node, key string) *ast.MappingValueNode {
	for _, m := range members(node) {
		if m.Key.GetToken().Value == key {
			return m
		}
	}
	return nil
}

func valueOf(node ast.Node, key string) ast.Node {
	if m := member(node, key); m != nil {
		return m.Value
	}
	return nil
}

func scalar(node ast.Node) string {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value
	case ast.ScalarNode:
		return node.GetToken().Value
	}
	return ""
}

// yamlHook is a hook, with the line of its dash; 0 in a [flow] list.
type yamlHook struct {
	entry
	dash int
}

func (y yamlHooks) hooks(top ast.Node) (found []yamlHook) {
	for _, event := range members(valueOf(top, y.Root)) {
		list, ok := event.Value.(*ast.SequenceNode)
		for i := 0; ok && i < len(list.Values); i++ {
			command := scalar(valueOf(list.Values[i], "command"))
			hook := yamlHook{entry: entry{event: event.Key.GetToken().Value, matcher: scalar(valueOf(list.Values[i], "matcher")), command: command, lineUse: readLine(command)}}
			if !list.IsFlowStyle && i < len(list.Entries) {
				hook.dash = list.Entries[i].Start.Position.Line
			}
			if hook.program != "" {
				found = append(found, hook)
			}
		}
	}
	return found
}

func (y yamlHooks) entries(text string) (entries []entry, err error) {
	top, err := parseYAML(text)
	for _, hook := range y.hooks(top) {
		entries = append(entries, hook.entry)
	}
	return entries, err
}

func (y yamlHooks) add(text string, _ bool) (string, error) {
	have, err := y.entries(text)
	if err != nil || y.complete(have) {
		return text, err
	}
	original := text
	if text, err = y.remove(text, ""); err != nil {
		return "", err
	}
	if strings.TrimSpace(text) == "{}" {
		text = ""
	} else if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	for _, event := range slices.Backward(y.Events) {
		item := strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(wanted(y.Setup, event, "COMMAND")[0])
		if text, err = insertYAML(text, []string{y.Root, event.Name}, "- "+strings.Replace(item, `"COMMAND"`, quote(y.line), 1)); err != nil {
			return "", err
		}
	}
	if have, err = y.entries(text); err != nil || !y.complete(have) || !y.sameSettings(original, text) {
		return "", unsafeLayout(original)
	}
	return text, nil
}

func (y yamlHooks) complete(have []entry) bool {
	return !slices.ContainsFunc(y.Events, func(event host.Event) bool {
		return !slices.ContainsFunc(have, func(e entry) bool {
			return e.event == event.Name && e.command == y.line && e.matcher == strings.Join(event.Matchers, "")
		})
	})
}

// insertYAML puts item first in the list at path, making the keys that are missing.
func insertYAML(text string, path []string, item string) (string, error) {
	node, err := parseYAML(text)
	if err != nil {
		return "", err
	}
	lines := strings.SplitAfter(text, "\n")
	at, indent := len(lines), 0
	for ; len(path) > 0 && member(node, path[0]) != nil; path = path[1:] {
		m := member(node, path[0])
		at, node = m.Key.GetToken().Position.Line, m.Value
		indent = indentOf(lines[at-1]) + 2
		key, rest, _ := strings.Cut(lines[at-1], ":")
		value, _, _ := strings.Cut(rest, "#")
		switch value = strings.TrimSpace(value); {
		case slices.Contains([]string{"{}", "[]", "null", "~"}, value):
			lines[at-1] = key + ":" + strings.Replace(rest, " "+value, "", 1)
		case value != "":
			return "", fmt.Errorf("its %q is not written as an indented block", path[0])
		case node.Type() != ast.NullType:
			indent = indentOf(lines[firstLine(node)-1])
		}
	}
	var added []string
	for _, key := range path {
		added, indent = append(added, strings.Repeat(" ", indent)+key+":\n"), indent+2
	}
	return strings.Join(slices.Insert(lines, at, append(added, strings.Repeat(" ", indent)+item+"\n")...), ""), nil
}

func firstLine(node ast.Node) int {
	if m := members(node); len(m) > 0 {
		node = m[0].Key
	}
	return node.GetToken().Position.Line
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func (y yamlHooks) remove(text, _ string) (string, error) {
	top, err := parseYAML(text)
	if err != nil {
		return "", err
	}
	original, lines := text, strings.SplitAfter(text, "\n")
	var touched [][]string
	for _, hook := range slices.Backward(y.hooks(top)) {
		if !hook.ours() {
			continue
		}
		if hook.dash == 0 {
			return "", fmt.Errorf("its %q is not written as an indented block", hook.event)
		}
		end := hook.dash
		for end < len(lines) && indentOf(lines[end]) > indentOf(lines[hook.dash-1]) && !strings.HasPrefix(strings.TrimSpace(lines[end]), "#") {
			end++
		}
		lines, touched = slices.Delete(lines, hook.dash-1, end), append(touched, []string{y.Root, hook.event})
	}
	if text = strings.Join(lines, ""); touched != nil {
		touched = append(touched, []string{y.Root})
	}
	for _, path := range touched {
		text = dropIfEmpty(text, path)
	}
	if !y.sameSettings(original, text) {
		return "", unsafeLayout(original)
	}
	return text, nil
}

func dropIfEmpty(text string, path []string) string {
	node, _ := parseYAML(text) // the caller checks the result
	for _, key := range path[:len(path)-1] {
		node = valueOf(node, key)
	}
	m := member(node, path[len(path)-1])
	if m == nil || m.Value.Type() != ast.NullType {
		return text
	}
	lines, at := strings.SplitAfter(text, "\n"), m.Key.GetToken().Position.Line
	if strings.Contains(lines[at-1], "#") {
		return text
	}
	return strings.Join(slices.Delete(lines, at-1, at), "")
}
