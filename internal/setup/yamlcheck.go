package setup

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// sameSettings reports whether an edit left a valid file, with all but the hooks as they were.
// In YAML, a line that is put in or taken out can change what its neighbours mean.
func (y yamlHooks) sameSettings(before, after string) bool {
	old, err := y.settings(before)
	now, err2 := y.settings(after)
	return err == nil && err2 == nil && slices.Equal(old, now)
}

// outline lists the nodes of a tree in order, without their places.
type outline []string

func (o *outline) Visit(node ast.Node) ast.Visitor {
	if node != nil {
		*o = append(*o, node.Type().String()+" "+scalar(node))
	}
	return o
}

func (y yamlHooks) settings(text string) (outline, error) {
	top, err := parseYAML(text)
	var nodes outline
	for _, m := range members(top) {
		if m.Key.GetToken().Value != y.Root {
			ast.Walk(&nodes, m)
		}
	}
	return nodes, err
}

func unsafeLayout(text string) error {
	if !strings.HasSuffix(text, "\n") {
		return errors.New("it cannot be edited safely while its last line has no line break")
	}
	return errors.New("its layout is one that cannot be edited safely")
}
