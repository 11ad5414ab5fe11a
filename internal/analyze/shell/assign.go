package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
)

// declare follows export, local, readonly and their like.
func (sc *scope) declare(node *syntax.DeclClause) {
	for _, assign := range node.Args {
		// The argument is an option or a computed name. It is expanded only for the commands in its substitutions.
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

// assign follows one assignment. The variable becomes unknown if the value is too long, or if one element of an
// array is set.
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

// arithmetic follows the substitutions in an arithmetic expression. It computes nothing: each variable that the
// expression may change becomes an unknown number.
func (sc *scope) arithmetic(node syntax.Node) {
	depth := 0
	forget := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok {
			sc.set(word.Lit(), program.SomeNumber)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		// Walk passes nil after the last child of a node.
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
