package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// list follows statements in order.
func (a *Analyser) list(sc *scope, stmts []*syntax.Stmt, stdin string) result {
	var out strings.Builder
	last := result{status: succeeds}
	for _, stmt := range stmts {
		if sc.halt != running || a.spent != nil {
			break
		}
		last = a.stmt(sc, stmt, stdin)
		a.join(&out, last.out)
	}
	return result{out.String(), last.status}
}

// nested is list, one level down.
func (a *Analyser) nested(sc *scope, stmts []*syntax.Stmt, stdin string) result {
	defer a.leave()
	if !a.enter() {
		return unknownResult
	}
	return a.list(sc, stmts, stdin)
}

func (a *Analyser) stmt(sc *scope, stmt *syntax.Stmt, stdin string) result {
	if !a.spend(0) {
		return unknownResult
	}
	if stmt.Background || stmt.Coprocess {
		sc = sc.child()
	}
	streams := a.redirect(sc, stmt.Redirs, stdin)
	r := a.command(sc, stmt.Cmd, streams.stdin)
	a.cronFile(sc, streams.file, r.out)
	r.out = a.deliver(streams, r.out)
	if stmt.Negated {
		r.status = r.status.not()
	}
	return r
}

func (a *Analyser) command(sc *scope, node syntax.Command, stdin string) result {
	switch node := node.(type) {
	case nil:
		return result{}
	case *syntax.CallExpr:
		return a.callExpr(sc, node, stdin)
	case *syntax.BinaryCmd:
		if isPipe(node.Op) {
			return a.pipeline(sc, node, stdin)
		}
		return a.andOr(sc, node, stdin)
	case *syntax.Block:
		return a.nested(sc, node.Stmts, stdin)
	case *syntax.Subshell:
		return a.nested(sc.child(), node.Stmts, stdin)
	case *syntax.IfClause:
		return a.ifClause(sc, node, stdin)
	case *syntax.CaseClause:
		return a.caseClause(sc, node, stdin)
	case *syntax.ForClause:
		return a.forClause(sc, node, stdin)
	case *syntax.WhileClause:
		return a.whileClause(sc, node, stdin)
	case *syntax.TestClause:
		return result{status: a.testExpr(sc, node.X)}
	case *syntax.DeclClause:
		a.declare(sc, node)
	case *syntax.FuncDecl:
		if node.Name != nil {
			sc.define(node.Name.Value, function{node.Body, sc.inProject})
		}
	case *syntax.TimeClause:
		if node.Stmt != nil {
			return a.nested(sc, []*syntax.Stmt{node.Stmt}, stdin)
		}
	case *syntax.CoprocClause:
		a.nested(sc.child(), []*syntax.Stmt{node.Stmt}, unknownLine)
	default:
		a.arithmetic(sc, node)
	}
	return result{}
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// link is one command of a pipeline or list, with the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// unchain flattens a pipeline or a list, whose tree is as deep as it is long.
func unchain(node *syntax.BinaryCmd) []link {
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

func (a *Analyser) pipeline(sc *scope, node *syntax.BinaryCmd, stdin string) result {
	for _, link := range unchain(node) {
		stdin = a.stmt(sc.child(), link.stmt, stdin).out
	}
	return result{out: stdin}
}

// andOr follows "a && b || c". A command is taken to succeed, as its author
// expects; what depends on a test, or on a failure, only may have happened.
func (a *Analyser) andOr(sc *scope, node *syntax.BinaryCmd, stdin string) result {
	var out strings.Builder
	way, state, doubtful := sc.child(), succeeds, false
	for _, link := range unchain(node) {
		isOr := link.op == syntax.OrStmt
		if way.halt != running || isOr && state == succeeds || !isOr && state == fails {
			continue
		}
		step := way.child()
		r := a.stmt(step, link.stmt, stdin)
		switch {
		case state != maybe:
			way.merge(step)
			state = r.status
		case isOr || step.halt != running:
			way.merge(step, way.child())
			r.out = perhaps(r.out)
		default:
			way.merge(step)
		}
		doubtful = doubtful || r.status == maybe && isTest(link.stmt)
		a.join(&out, r.out)
	}
	if doubtful {
		sc.merge(way, sc.child())
		return result{out: perhaps(out.String())}
	}
	sc.merge(way)
	return result{out.String(), state}
}

// perhaps is the output of a command that may not run.
func perhaps(out string) string {
	if out == "" {
		return ""
	}
	return unknownLine
}

func isTest(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	}
	return calls(stmt, "[ test")
}

func (a *Analyser) callExpr(sc *scope, node *syntax.CallExpr, stdin string) result {
	argv := a.fields(sc, node.Args)
	if len(argv) == 0 {
		for _, assign := range node.Assigns {
			a.assign(sc, assign)
		}
		return result{}
	}
	inner := sc
	if len(node.Assigns) > 0 {
		inner = sc.child()
		for _, assign := range node.Assigns {
			a.assign(inner, assign)
		}
		defer func() {
			for _, assign := range node.Assigns {
				delete(inner.vars, assign.Name.Value)
			}
			sc.merge(inner)
		}()
	}
	if f, ok := sc.function(argv[0]); ok {
		return a.once("function "+argv[0], func() result { return a.callFunction(inner, f, argv, stdin) })
	}
	return a.exec(inner, argv, stdin)
}

// calls reports whether a statement is a call of one of the listed commands.
func calls(stmt *syntax.Stmt, names string) bool {
	node, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(node.Args) > 0 && inList(names, node.Args[0].Lit())
}
