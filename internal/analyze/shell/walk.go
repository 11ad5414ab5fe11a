package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
)

// list follows statements in order.
func (sc *scope) list(stmts []*syntax.Stmt, stdin string) result {
	var out strings.Builder
	last := result{Status: succeeds}
	for _, stmt := range stmts {
		if sc.halt != running || sc.Spent() {
			break
		}
		last = sc.stmt(stmt, stdin)
		sc.Join(&out, last.Out)
	}
	return result{Out: out.String(), Status: last.Status}
}

// nested is list, one level down.
func (sc *scope) nested(stmts []*syntax.Stmt, stdin string) result {
	defer sc.Leave()
	if !sc.Enter() {
		return program.UnknownResult()
	}
	return sc.list(stmts, stdin)
}

func (sc *scope) stmt(stmt *syntax.Stmt, stdin string) result {
	if !sc.Spend(0) {
		return program.UnknownResult()
	}
	if stmt.Background || stmt.Coprocess {
		sc = sc.child()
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
		if node.Name != nil {
			sc.define(node.Name.Value, function{node.Body, sc.InProject})
		}
	case *syntax.TimeClause:
		if node.Stmt != nil {
			return sc.nested([]*syntax.Stmt{node.Stmt}, stdin)
		}
	case *syntax.CoprocClause:
		sc.child().nested([]*syntax.Stmt{node.Stmt}, unknownLine)
	default:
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

func (sc *scope) pipeline(node *syntax.BinaryCmd, stdin string) result {
	for _, link := range unchain(node) {
		stdin = sc.child().stmt(link.stmt, stdin).Out
	}
	return result{Out: stdin}
}

// andOr follows "a && b || c". A command is taken to succeed, as its author
// expects; what depends on a test, or on a failure, only may have happened.
func (sc *scope) andOr(node *syntax.BinaryCmd, stdin string) result {
	var out strings.Builder
	way := sc.child()
	state := succeeds
	doubtful := false
	for _, link := range unchain(node) {
		isOr := link.op == syntax.OrStmt
		if way.halt != running || isOr && state == succeeds || !isOr && state == fails {
			continue
		}
		step := way.child()
		if way.Stranded != sc.Stranded && !isOr {
			step.Stranded = program.Stranded{} // it runs only if the cd before it has worked
		}
		r := step.stmt(link.stmt, stdin)
		if step.Dir == way.Dir {
			step.Stranded = way.Stranded
		}
		if isOr && step.halt != running {
			way.Stranded, step.Stranded = sc.Stranded, sc.Stranded
		}
		switch {
		case state != maybe:
			way.merge(step)
			state = r.Status
		case isOr || step.halt != running:
			way.merge(step, way.child())
			r.Out = perhaps(r.Out)
		default:
			way.merge(step)
		}
		doubtful = doubtful || r.Status == maybe && isTest(link.stmt)
		sc.Join(&out, r.Out)
	}
	if doubtful {
		sc.merge(way, sc.child())
		return result{Out: perhaps(out.String())}
	}
	sc.merge(way)
	return result{Out: out.String(), Status: state}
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

func (sc *scope) callExpr(node *syntax.CallExpr, stdin string) result {
	argv := sc.fields(node.Args)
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
		defer func() {
			for _, assign := range node.Assigns {
				delete(inner.vars, assign.Name.Value)
			}
			sc.merge(inner)
		}()
	}
	if f, ok := sc.function(argv[0]); ok {
		return sc.Once("function "+argv[0], func() result { return inner.callFunction(f, argv, stdin) })
	}
	return inner.exec(argv, stdin)
}

// calls reports whether a statement is a call of one of the listed commands.
func calls(stmt *syntax.Stmt, names string) bool {
	node, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(node.Args) > 0 && list.Has(names, node.Args[0].Lit())
}
