package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// fork gathers the branches of an if or a case that may be taken.
type fork struct {
	ways    []*scope
	results []result
}

// take follows one branch, and reports whether it is certain that no later one runs.
func (f *fork) take(sc *scope, chosen status, body []*syntax.Stmt, stdin string) bool {
	if chosen != fails {
		way := sc.child()
		f.results = append(f.results, way.nested(body, stdin))
		f.ways = append(f.ways, way)
	}
	return chosen == succeeds
}

// close ends the fork. Unless it is exhaustive, no branch at all may have run.
func (f *fork) close(sc *scope, exhaustive bool) result {
	if !exhaustive {
		f.ways = append(f.ways, sc.child())
		f.results = append(f.results, result{})
	}
	sc.merge(f.ways...)
	if slices.ContainsFunc(f.results, func(r result) bool { return r.Out != f.results[0].Out }) {
		return program.UnknownResult()
	}
	return result{Out: f.results[0].Out}
}

func (sc *scope) ifClause(node *syntax.IfClause, stdin string) result {
	var f fork
	for ; node != nil && !sc.Spent(); node = node.Else {
		stranded := sc.Stranded
		holds := sc.nested(node.Cond, stdin).Status
		sc.Stranded = stranded // a cd that is tested is not taken on trust
		if f.take(sc, holds, node.Then, stdin) {
			return f.close(sc, true)
		}
	}
	return f.close(sc, false)
}

func (sc *scope) caseClause(node *syntax.CaseClause, stdin string) result {
	var f fork
	subject := sc.word(node.Word)
	for _, item := range node.Items {
		chosen := fails
		for _, pattern := range item.Patterns {
			chosen = max(chosen, matches(sc.pattern(pattern), subject))
		}
		if f.take(sc, chosen, item.Stmts, stdin) && item.Op == syntax.Break {
			return f.close(sc, true)
		}
	}
	return f.close(sc, false)
}

func (sc *scope) forClause(node *syntax.ForClause, stdin string) result {
	iter, ok := node.Loop.(*syntax.WordIter)
	if !ok {
		sc.arithmetic(node.Loop)
		return sc.someRounds(node.Do, stdin)
	}
	var items []string
	if !iter.InPos.IsValid() {
		items, _ = sc.variable("@")
	}
	for _, word := range iter.Items {
		items = append(items, sc.items(word)...)
	}
	return sc.rounds(items, func(item string) result {
		sc.set(iter.Name.Value, item)
		return sc.nested(node.Do, stdin)
	})
}

func (sc *scope) rounds(items []string, round func(item string) result) result {
	var out strings.Builder
	for _, item := range items[:min(len(items), program.MaxRounds)] {
		sc.Join(&out, round(program.SomeOf(item)).Out)
		if sc.halt == haltRound {
			sc.halt = running
		} else if sc.halt != running {
			break
		}
	}
	if sc.halt == haltLoop {
		sc.halt = running
	}
	return result{Out: out.String()}
}

func (sc *scope) whileClause(node *syntax.WhileClause, stdin string) result {
	if !node.Until && len(node.Cond) > 0 && isRead(node.Cond[0]) {
		return sc.rounds(list.Lines(stdin), func(line string) result {
			sc.nested(node.Cond, line)
			return sc.nested(node.Do, unknownLine)
		})
	}
	goesOn := sc.nested(node.Cond, stdin).Status
	if node.Until {
		goesOn = -goesOn
	}
	if goesOn == fails {
		return result{}
	}
	return sc.someRounds(node.Do, stdin)
}

func isRead(stmt *syntax.Stmt) bool {
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		stmt = chain.X
	}
	return calls(stmt, "read")
}

// someRounds follows a body that runs an unknown number of times.
func (sc *scope) someRounds(body []*syntax.Stmt, stdin string) result {
	way := sc.child()
	r := way.nested(body, stdin)
	if way.halt <= haltLoop {
		way.halt = running
	}
	sc.merge(way, sc.child())
	return result{Out: perhaps(r.Out)}
}

func (sc *scope) testExpr(node syntax.TestExpr) status {
	defer sc.Leave()
	if !sc.Enter() {
		return maybe
	}
	operand := func(node syntax.TestExpr, expand func(*syntax.Word) string) string {
		if word, ok := node.(*syntax.Word); ok {
			return expand(word)
		}
		return unknown
	}
	switch node := node.(type) {
	case *syntax.ParenTest:
		return sc.testExpr(node.X)
	case *syntax.UnaryTest:
		if node.Op == syntax.TsNot {
			return -sc.testExpr(node.X)
		}
		return test([]string{node.Op.String(), operand(node.X, sc.word)})
	case *syntax.BinaryTest:
		switch node.Op {
		case syntax.AndTest:
			return min(sc.testExpr(node.X), sc.testExpr(node.Y))
		case syntax.OrTest:
			return max(sc.testExpr(node.X), sc.testExpr(node.Y))
		case syntax.TsMatch, syntax.TsMatchShort:
			return matches(operand(node.Y, sc.pattern), operand(node.X, sc.word))
		case syntax.TsNoMatch:
			return -matches(operand(node.Y, sc.pattern), operand(node.X, sc.word))
		}
		return test([]string{operand(node.X, sc.word), node.Op.String(), operand(node.Y, sc.word)})
	}
	return test([]string{operand(node, sc.word)})
}

// test decides the comparisons of texts, which is how scripts pick a branch by
// their arguments. It does not look at files, which earlier commands may change.
func test(args []string) status {
	if !call.Known(strings.Join(args, "")) {
		return maybe
	}
	switch n := len(args); {
	case n == 1:
		return statusOf(args[0] != "")
	case n == 2 && list.Has("-n -z", args[0]):
		return statusOf((args[1] == "") == (args[0] == "-z"))
	case n == 3 && list.Has("= == !=", args[1]),
		n == 3 && list.Has("-eq -ne", args[1]) && program.IsNumber(args[0]) && program.IsNumber(args[2]):
		return statusOf((args[0] == args[2]) != list.Has("!= -ne", args[1]))
	case n > 1 && n <= 4 && args[0] == "!":
		return -test(args[1:])
	}
	return maybe
}

// matches is the shell's pattern matching, in which a slash is nothing special.
func matches(pattern, text string) status {
	const longest = 4 << 10
	if pattern == "*" {
		return succeeds
	}
	if !call.Known(pattern) || !call.Known(text) || len(pattern)+len(text) > longest {
		return maybe
	}
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "/", "\x00"), "[!", "[^")
	ok, err := path.Match(pattern, strings.ReplaceAll(text, "/", "\x00"))
	if err != nil || strings.Contains(pattern, "[:") {
		return maybe
	}
	return statusOf(ok)
}

func statusOf(ok bool) status {
	if ok {
		return succeeds
	}
	return fails
}
