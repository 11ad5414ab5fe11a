package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
)

// statements follows statements in order. The result has the output of them all, and the status of the last.
func (sc *scope) statements(stmts []*syntax.Stmt, stdin string) result {
	var out strings.Builder
	last := result{Status: succeeds}
	mark := sc.Creations()
	for _, stmt := range stmts {
		if sc.halt != running || sc.Spent() {
			break
		}
		sc.DoubtCreations(mark)
		last = sc.stmt(stmt, stdin)
		sc.Join(&out, last.Out)
	}
	return result{Out: out.String(), Status: last.Status}
}

// nested follows statements one level deeper, which counts against program.MaxDepth.
func (sc *scope) nested(stmts []*syntax.Stmt, stdin string) result {
	defer sc.Leave()
	if !sc.Enter() {
		return program.UnknownResult()
	}
	return sc.statements(stmts, stdin)
}

// stmt follows one statement with its redirections. As in a real shell, those take effect before the command runs.
func (sc *scope) stmt(stmt *syntax.Stmt, stdin string) result {
	if !sc.Spend(0) {
		return program.UnknownResult()
	}
	if !endsWithItsCommand(stmt) {
		defer sc.DoubtCreations(sc.Creations())
	}
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		sc = sc.child()
		sc.Detached = true
	}
	streams := sc.redirect(stmt.Redirs, stdin)
	r := result{Status: fails}
	if !streams.failed {
		r = sc.command(stmt.Cmd, streams.stdin)
	}
	if streams.diverted {
		sc.Save(streams.file, r.Out, streams.op)
		r.Out = ""
	}
	if stmt.Negated {
		r.Status = -r.Status
	}
	return r
}

// endsWithItsCommand reports whether a statement succeeds only if the last command in it has.
func endsWithItsCommand(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.CallExpr, *syntax.BinaryCmd, *syntax.Block, *syntax.Subshell, *syntax.TimeClause:
		return !stmt.Negated && !stmt.Background && !stmt.Disown
	}
	return false
}

// command follows a command of any syntactic kind.
func (sc *scope) command(node syntax.Command, stdin string) result {
	switch node := node.(type) {
	case nil:
		return result{}
	case *syntax.CallExpr:
		return sc.callExpr(node, stdin)
	case *syntax.BinaryCmd:
		if isPipe(node.Op) {
			return sc.pipeline(node, stdin)
		}
		return sc.andOr(node, stdin)
	case *syntax.Block:
		return sc.nested(node.Stmts, stdin)
	case *syntax.Subshell:
		return sc.child().nested(node.Stmts, stdin)
	case *syntax.IfClause:
		return sc.ifClause(node, stdin)
	case *syntax.CaseClause:
		return sc.caseClause(node, stdin)
	case *syntax.ForClause:
		return sc.forClause(node, stdin)
	case *syntax.WhileClause:
		return sc.whileClause(node, stdin)
	case *syntax.TestClause:
		return result{Status: sc.testExpr(node.X)}
	case *syntax.DeclClause:
		sc.declare(node)
	case *syntax.FuncDecl:
		return sc.declareFunction(node, stdin)
	case *syntax.RepeatClause:
		return sc.loopUnknownTimes(node.Do, stdin)
	case *syntax.TryClause:
		return sc.nested(slices.Concat(node.Try.Stmts, node.Always.Stmts), stdin)
	case *syntax.TimeClause:
		if node.Stmt != nil {
			return sc.nested([]*syntax.Stmt{node.Stmt}, stdin)
		}
	case *syntax.CoprocClause:
		sc.child().nested([]*syntax.Stmt{node.Stmt}, unknownLine)
	default:
		// The remaining kinds are "let" and "(( ))".
		sc.arithmetic(node)
	}
	return result{}
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// link is one command of a pipeline or list, with the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// flattenChain returns the commands of a pipeline or of a list of && and ||, from left to right. Their tree is as
// deep as the chain is long, so recursion would hit the limit on depth.
func flattenChain(node *syntax.BinaryCmd) []link {
	var links []link
	for {
		links = append(links, link{node.Op, node.Y})
		left, ok := node.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left.Op) != isPipe(node.Op) || node.X.Negated {
			links = append(links, link{stmt: node.X})
			slices.Reverse(links)
			return links
		}
		node = left
	}
}

// pipeline hands the output of each command to the next. Each runs in a subshell, so its assignments are lost.
func (sc *scope) pipeline(node *syntax.BinaryCmd, stdin string) result {
	mark := sc.Creations()
	for _, link := range flattenChain(node) {
		sc.DoubtCreations(mark)
		stdin = sc.child().stmt(link.stmt, stdin).Out
	}
	return result{Out: stdin}
}

// andOr follows "a && b || c". An ordinary command is taken to succeed, as its author expects. A command that
// depends on an undecided test, or on a failure, is followed as a branch that may or may not run.
func (sc *scope) andOr(node *syntax.BinaryCmd, stdin string) result {
	var out strings.Builder
	branch := sc.child()
	chainStatus := succeeds
	dependsOnTest := false
	mark := sc.Creations()
	for _, link := range flattenChain(node) {
		isOr := link.op == syntax.OrStmt
		shortCircuited := isOr && chainStatus == succeeds || !isOr && chainStatus == fails
		if branch.halt != running || shortCircuited {
			continue
		}
		step := branch.child()
		if branch.WrongDir != sc.WrongDir && !isOr {
			// After "cd dir &&" a command runs only if the cd has worked.
			step.WrongDir = program.WrongDir{}
		}
		r := step.chained(link, stdin, mark)
		if step.Dir == branch.Dir {
			step.WrongDir = branch.WrongDir
		}
		// After "cd dir || exit" the shell goes on only if the cd has worked.
		if isOr && step.halt != running {
			branch.WrongDir, step.WrongDir = sc.WrongDir, sc.WrongDir
		}
		switch {
		case chainStatus != maybe:
			branch.merge(step)
			chainStatus = r.Status
		case isOr || step.halt != running:
			branch.merge(step, branch.child())
			r.Out = uncertainOutput(r.Out)
		default:
			branch.merge(step)
		}
		dependsOnTest = dependsOnTest || r.Status == maybe && isTest(link.stmt)
		sc.Join(&out, r.Out)
	}
	if dependsOnTest {
		sc.merge(branch, sc.child())
		return result{Out: uncertainOutput(out.String())}
	}
	sc.merge(branch)
	return result{Out: out.String(), Status: chainStatus}
}

// chained follows one link of a list whose creations start at the mark. The command after || runs because one before
// it has failed, and the list goes on whichever of the two has succeeded.
func (sc *scope) chained(l link, stdin string, mark int) result {
	if l.op == syntax.OrStmt {
		sc.DoubtCreations(mark)
		defer sc.DoubtCreations(mark)
	}
	return sc.stmt(l.stmt, stdin)
}

// uncertainOutput returns what is known of the output of a command that may not run: only whether it is sure to be
// empty.
func uncertainOutput(out string) string {
	if out == "" {
		return ""
	}
	return unknownLine
}

// isTest reports whether a statement is a condition: test, [ ], [[ ]] or (( )).
func isTest(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	}
	return calls(stmt, "[ test")
}

// callExpr follows a simple command: its assignments, and then the function, builtin or program that it names.
func (sc *scope) callExpr(node *syntax.CallExpr, stdin string) result {
	mark := sc.Creations()
	argv := sc.fields(node.Args)
	sc.DoubtCreations(mark) // A substitution that fails stops nothing.
	if len(argv) == 0 {
		for _, assign := range node.Assigns {
			sc.assign(assign)
		}
		return result{}
	}
	inner := sc
	if len(node.Assigns) > 0 {
		inner = sc.child()
		for _, assign := range node.Assigns {
			inner.assign(assign)
		}
		// The assignments before a command last only for that command. Its other changes, such as a cd, stay.
		defer func() {
			for _, assign := range node.Assigns {
				delete(inner.vars, assign.Name.Value)
			}
			sc.merge(inner)
		}()
	}
	if f, ok := sc.findFunction(argv[0]); ok {
		return sc.Once("function "+argv[0], func() result { return inner.callFunction(f, argv, stdin) })
	}
	return inner.exec(argv, stdin)
}

// calls reports whether a statement is a call of one of the listed commands.
func calls(stmt *syntax.Stmt, names string) bool {
	node, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(node.Args) > 0 && list.Has(names, node.Args[0].Lit())
}
