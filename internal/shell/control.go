package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxRounds is how many items of a loop are followed.
const maxRounds = 256

// fork gathers the branches of an if or a case that may be taken.
type fork struct {
	ways    []*scope
	results []result
}

// take follows one branch, and reports whether it is certain that no later one runs.
func (f *fork) take(a *Analyser, sc *scope, chosen status, body []*syntax.Stmt, stdin string) bool {
	if chosen != fails {
		way := sc.child()
		f.results = append(f.results, a.nested(way, body, stdin))
		f.ways = append(f.ways, way)
	}
	return chosen == succeeds
}

// close ends the fork. Unless it is exhaustive, no branch at all may have run.
func (f *fork) close(sc *scope, exhaustive bool) result {
	if !exhaustive {
		f.ways, f.results = append(f.ways, sc.child()), append(f.results, result{})
	}
	sc.merge(f.ways...)
	if slices.ContainsFunc(f.results, func(r result) bool { return r.out != f.results[0].out }) {
		return unknownResult
	}
	return result{out: f.results[0].out}
}

func (a *Analyser) ifClause(sc *scope, node *syntax.IfClause, stdin string) result {
	var f fork
	for ; node != nil && a.spent == nil; node = node.Else {
		if f.take(a, sc, a.nested(sc, node.Cond, stdin).status, node.Then, stdin) {
			return f.close(sc, true)
		}
	}
	return f.close(sc, false)
}

func (a *Analyser) caseClause(sc *scope, node *syntax.CaseClause, stdin string) result {
	var f fork
	subject := a.word(sc, node.Word)
	for _, item := range node.Items {
		chosen := fails
		for _, pattern := range item.Patterns {
			chosen = either(chosen, matches(a.pattern(sc, pattern), subject))
		}
		if f.take(a, sc, chosen, item.Stmts, stdin) && item.Op == syntax.Break {
			return f.close(sc, true)
		}
	}
	return f.close(sc, false)
}

func either(x, y status) status {
	switch {
	case x == succeeds || y == fails:
		return x
	case y == succeeds || x == fails:
		return y
	}
	return maybe
}

func both(x, y status) status { return either(x.not(), y.not()).not() }

func (a *Analyser) forClause(sc *scope, node *syntax.ForClause, stdin string) result {
	iter, ok := node.Loop.(*syntax.WordIter)
	if !ok {
		a.arithmetic(sc, node.Loop)
		return a.someRounds(sc, node.Do, stdin)
	}
	var items []string
	if !iter.InPos.IsValid() {
		items, _ = a.variable(sc, "@")
	}
	for _, word := range iter.Items {
		items = append(items, a.items(sc, word)...)
	}
	return a.rounds(sc, items, func(item string) result {
		sc.set(iter.Name.Value, item)
		return a.nested(sc, node.Do, stdin)
	})
}

func (a *Analyser) rounds(sc *scope, items []string, round func(item string) result) result {
	var out strings.Builder
	for _, item := range items[:min(len(items), maxRounds)] {
		a.join(&out, round(item).out)
		if sc.halt == haltRound {
			sc.halt = running
		} else if sc.halt != running {
			break
		}
	}
	if sc.halt == haltLoop {
		sc.halt = running
	}
	return result{out: out.String()}
}

func (a *Analyser) whileClause(sc *scope, node *syntax.WhileClause, stdin string) result {
	if !node.Until && len(node.Cond) > 0 && isRead(node.Cond[0]) {
		return a.rounds(sc, lines(stdin), func(line string) result {
			a.nested(sc, node.Cond, line)
			return a.nested(sc, node.Do, unknownLine)
		})
	}
	goesOn := a.nested(sc, node.Cond, stdin).status
	if node.Until {
		goesOn = goesOn.not()
	}
	if goesOn == fails {
		return result{}
	}
	return a.someRounds(sc, node.Do, stdin)
}

func isRead(stmt *syntax.Stmt) bool {
	if list, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		stmt = list.X
	}
	return calls(stmt, "read")
}

// someRounds follows a body that runs an unknown number of times.
func (a *Analyser) someRounds(sc *scope, body []*syntax.Stmt, stdin string) result {
	way := sc.child()
	r := a.nested(way, body, stdin)
	if way.halt <= haltLoop {
		way.halt = running
	}
	sc.merge(way, sc.child())
	return result{out: perhaps(r.out)}
}

func (a *Analyser) testExpr(sc *scope, node syntax.TestExpr) status {
	defer a.leave()
	if !a.enter() {
		return maybe
	}
	operand := func(node syntax.TestExpr, expand func(*scope, *syntax.Word) string) string {
		if word, ok := node.(*syntax.Word); ok {
			return expand(sc, word)
		}
		return unknown
	}
	switch node := node.(type) {
	case *syntax.ParenTest:
		return a.testExpr(sc, node.X)
	case *syntax.UnaryTest:
		if node.Op == syntax.TsNot {
			return a.testExpr(sc, node.X).not()
		}
		return test([]string{node.Op.String(), operand(node.X, a.word)})
	case *syntax.BinaryTest:
		switch node.Op {
		case syntax.AndTest:
			return both(a.testExpr(sc, node.X), a.testExpr(sc, node.Y))
		case syntax.OrTest:
			return either(a.testExpr(sc, node.X), a.testExpr(sc, node.Y))
		case syntax.TsMatch, syntax.TsMatchShort:
			return matches(operand(node.Y, a.pattern), operand(node.X, a.word))
		case syntax.TsNoMatch:
			return matches(operand(node.Y, a.pattern), operand(node.X, a.word)).not()
		}
		return test([]string{operand(node.X, a.word), node.Op.String(), operand(node.Y, a.word)})
	}
	return test([]string{operand(node, a.word)})
}

// test decides the comparisons of texts, which is how scripts pick a branch by
// their arguments. It does not look at files, which earlier commands may change.
func test(args []string) status {
	if slices.ContainsFunc(args, func(arg string) bool { return !known(arg) }) {
		return maybe
	}
	switch n := len(args); {
	case n == 1:
		return statusOf(args[0] != "")
	case n == 2 && inList("-n -z", args[0]):
		return statusOf((args[1] == "") == (args[0] == "-z"))
	case n == 3 && (inList("= == !=", args[1]) || inList("-eq -ne", args[1]) && isNumber(args[0]) && isNumber(args[2])):
		return statusOf((args[0] == args[2]) != inList("!= -ne", args[1]))
	case n > 1 && n <= 4 && args[0] == "!":
		return test(args[1:]).not()
	}
	return maybe
}
