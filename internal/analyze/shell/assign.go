package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
)

func (sc *scope) declare(node *syntax.DeclClause) {
	for _, assign := range node.Args {
		if assign.Name == nil {
			sc.word(assign.Value)
			continue
		}
		if node.Variant.Value == "local" {
			sc.set(localMark + assign.Name.Value)
		}
		if !assign.Naked {
			sc.assign(assign)
		}
	}
}

func (sc *scope) assign(assign *syntax.Assign) {
	name := assign.Name.Value
	var before []string
	if assign.Append {
		before, _ = sc.variable(name)
	}
	values := []string{strings.Join(before, "") + sc.word(assign.Value)}
	if assign.Array != nil {
		values = slices.Clone(before)
		for _, elem := range assign.Array.Elems {
			values = append(values, sc.items(elem.Value)...)
		}
	}
	size := 0
	for _, value := range values {
		size += len(value) + 16
	}
	if !sc.Spend(size) || size > maxWord+16 || assign.Index != nil {
		values = []string{unknown}
	}
	sc.set(name, values...)
}

// arithmetic follows the substitutions in a sum, and forgets the variables that it may change.
func (sc *scope) arithmetic(node syntax.Node) {
	depth := 0
	forget := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok {
			sc.set(word.Lit(), program.SomeNumber)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			sc.word(node)
			return false
		case *syntax.UnaryArithm:
			forget(node.X)
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !list.Has("== != <= >=", op) {
				forget(node.X)
			}
		}
		if depth == program.MaxDepth {
			return false
		}
		depth++
		return true
	})
}
