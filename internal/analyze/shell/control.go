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
	branches []*scope
	results  []result
}

// addBranch follows one branch, unless its condition is sure to fail. It reports whether the condition is sure to
// hold, in which case no later branch runs.
func (f *fork) addBranch(sc *scope, chosen status, body []*syntax.Stmt, stdin string) bool {
	if chosen != fails {
		branch := sc.child()
		f.results = append(f.results, branch.nested(body, stdin))
		f.branches = append(f.branches, branch)
	}
	return chosen == succeeds
}

// finish merges the branches into sc, and returns their output if they all print the same. Unless the fork is
// exhaustive, it is also possible that no branch has run.
func (f *fork) finish(sc *scope, exhaustive bool) result {
	if !exhaustive {
		f.branches = append(f.branches, sc.child())
		f.results = append(f.results, result{})
	}
	sc.merge(f.branches...)
	if slices.ContainsFunc(f.results, func(r result) bool { return r.Out != f.results[0].Out }) {
		return program.UnknownResult()
	}
	return result{Out: f.results[0].Out}
}

func (sc *scope) ifClause(node *syntax.IfClause, stdin string) result {
	var f fork
	for ; node != nil && !sc.Spent(); node = node.Else {
		wrongDir, mark := sc.WrongDir, sc.Creations()
		condition := sc.nested(node.Cond, stdin).Status
		// In "if cd dir" the script handles a failure itself, so nothing runs in the wrong folder.
		sc.WrongDir = wrongDir
		if f.addBranch(sc, condition, node.Then, stdin) {
			return f.finish(sc, true)
		}
		sc.DoubtCreations(mark)
	}
	return f.finish(sc, false)
}

// caseClause follows each arm whose pattern may match. An arm that ends in ;& or ;;& does not rule out the later
// ones.
func (sc *scope) caseClause(node *syntax.CaseClause, stdin string) result {
	var f fork
	subject := sc.word(node.Word)
	for _, item := range node.Items {
		chosen := fails
		for _, pattern := range item.Patterns {
			chosen = max(chosen, matches(sc.pattern(pattern), subject))
		}
		if f.addBranch(sc, chosen, item.Stmts, stdin) && item.Op == syntax.Break {
			return f.finish(sc, true)
		}
	}
	return f.finish(sc, false)
}

// forClause follows the body once for each item. A C-style loop runs an unknown number of times.
func (sc *scope) forClause(node *syntax.ForClause, stdin string) result {
	iter, ok := node.Loop.(*syntax.WordIter)
	if !ok {
		sc.arithmetic(node.Loop)
		return sc.loopUnknownTimes(node.Do, stdin)
	}
	var items []string
	// "for x" without "in" goes over the arguments.
	if !iter.InPos.IsValid() && !iter.Lparen.IsValid() {
		items, _ = sc.variable("@")
	}
	for _, word := range iter.Items {
		items = append(items, sc.items(word)...)
	}
	// zsh may give several names, and then each round takes that many items.
	variables, taken := names(iter.Name, iter.Names), 0
	return sc.loopOver(items, func(item string) result {
		sc.set(list.At(variables, taken), item)
		if taken++; taken < len(variables) {
			return result{}
		}
		taken = 0
		return sc.nested(node.Do, stdin)
	})
}

// loopOver calls round for each item, up to program.MaxRounds, and obeys break and continue.
func (sc *scope) loopOver(items []string, round func(item string) result) result {
	var out strings.Builder
	for _, item := range items[:min(len(items), program.MaxRounds)] {
		sc.Join(&out, round(program.SomeOf(item)).Out)
		if sc.halt == haltContinue {
			sc.halt = running
		} else if sc.halt != running {
			break
		}
	}
	if sc.halt == haltBreak {
		sc.halt = running
	}
	return result{Out: out.String()}
}

// whileClause follows a while or until loop. "while read" goes over the lines of stdin, and any other loop is
// followed once.
func (sc *scope) whileClause(node *syntax.WhileClause, stdin string) result {
	if !node.Until && len(node.Cond) > 0 && isRead(node.Cond[0]) {
		return sc.loopOver(list.Lines(stdin), func(line string) result {
			sc.nested(node.Cond, line)
			return sc.nested(node.Do, unknownLine)
		})
	}
	condition := sc.nested(node.Cond, stdin).Status
	if node.Until {
		condition = -condition
	}
	if condition == fails {
		return result{}
	}
	return sc.loopUnknownTimes(node.Do, stdin)
}

// isRead reports whether a condition starts with read, as "read line || [ -n "$line" ]" does.
func isRead(stmt *syntax.Stmt) bool {
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		stmt = chain.X
	}
	return calls(stmt, "read")
}

// loopUnknownTimes follows a body that runs an unknown number of times, perhaps never. Following it once finds its
// effects, and the variables that it changes become unknown.
func (sc *scope) loopUnknownTimes(body []*syntax.Stmt, stdin string) result {
	branch := sc.child()
	r := branch.nested(body, stdin)
	if branch.halt <= haltBreak {
		branch.halt = running
	}
	sc.merge(branch, sc.child())
	return result{Out: uncertainOutput(r.Out)}
}

// testExpr evaluates the expression inside [[ ]].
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

// test evaluates the arguments of the test builtin. It decides only comparisons of texts, which is how scripts pick
// a branch by their arguments. It does not look at files, which earlier commands may change.
func test(args []string) status {
	if !call.Known(strings.Join(args, "")) {
		return maybe
	}
	switch n := len(args); {
	case n == 1:
		return statusOf(args[0] != "")
	case n == 2 && list.Has("-n -z", args[0]):
		return statusOf((args[1] == "") == (args[0] == "-z"))
	case n == 3 && isEqualityTest(args[0], args[1], args[2]):
		return statusOf((args[0] == args[2]) != list.Has("!= -ne", args[1]))
	case n > 1 && n <= 4 && args[0] == "!":
		return -test(args[1:])
	}
	return maybe
}

// isEqualityTest reports whether comparing the two texts decides the test. With -eq or -ne, anything but a number is
// an error or an expression.
func isEqualityTest(left, op, right string) bool {
	areNumbers := program.IsNumber(left) && program.IsNumber(right)
	return list.Has("= == !=", op) || list.Has("-eq -ne", op) && areNumbers
}

// matches reports whether text matches a shell pattern, as in a case clause.
func matches(pattern, text string) status {
	const longest = 4 << 10
	if pattern == "*" {
		return succeeds
	}
	if !call.Known(pattern) || !call.Known(text) || len(pattern)+len(text) > longest {
		return maybe
	}
	// In path.Match a star stops at a slash, and in the shell it does not, so slashes are swapped for NULs.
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
