package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (a *Analyser) declare(sc *scope, node *syntax.DeclClause) {
	for _, assign := range node.Args {
		if assign.Name == nil {
			a.word(sc, assign.Value)
			continue
		}
		if node.Variant.Value == "local" {
			sc.set(localMark + assign.Name.Value)
		}
		if !assign.Naked {
			a.assign(sc, assign)
		}
	}
}

func (a *Analyser) assign(sc *scope, assign *syntax.Assign) {
	name := assign.Name.Value
	var before []string
	if assign.Append {
		before, _ = a.variable(sc, name)
	}
	values := []string{strings.Join(before, "") + a.word(sc, assign.Value)}
	if assign.Array != nil {
		values = slices.Clone(before)
		for _, elem := range assign.Array.Elems {
			values = append(values, a.items(sc, elem.Value)...)
		}
	}
	size := 0
	for _, value := range values {
		size += len(value) + 16
	}
	if !a.spend(size) || size > maxWord+16 || assign.Index != nil {
		values = []string{unknown}
	}
	sc.set(name, values...)
}

// arithmetic follows the substitutions in a sum, and forgets the variables that it may change.
func (a *Analyser) arithmetic(sc *scope, node syntax.Node) {
	depth := 0
	forget := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok {
			sc.set(word.Lit(), someNumber)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			a.word(sc, node)
			return false
		case *syntax.UnaryArithm:
			forget(node.X)
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !inList("== != <= >=", op) {
				forget(node.X)
			}
		}
		if depth == maxDepth {
			return false
		}
		depth++
		return true
	})
}
