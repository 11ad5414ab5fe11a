package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
)

// localMark marks a variable as local: "local x" also sets a variable named "-x". No real name can start so.
const localMark = "-"

// declareFunction defines a function under each of its names. zsh runs one that has no name at once.
func (sc *scope) declareFunction(node *syntax.FuncDecl, stdin string) result {
	f, all := function{node.Body, sc.InProject}, names(node.Name, node.Names)
	for _, name := range all {
		sc.define(name, f)
	}
	if len(all) > 0 {
		return result{}
	}
	defer sc.Leave()
	if !sc.Enter() {
		return result{}
	}
	return sc.callFunction(f, append([]string{"(anon)"}, sc.fields(node.Args)...), stdin)
}

// callFunction follows a call of a shell function. Its changes reach the caller, except for its local variables and
// its arguments.
func (sc *scope) callFunction(f function, argv []string, stdin string) result {
	if forksItself(f.body, argv[0]) {
		sc.Destroy(call.ForkBomb)
	}
	body := sc.child()
	body.args = argv
	body.InProject = f.inProject
	r := body.stmt(f.body, stdin)
	for name := range body.vars {
		if local, ok := strings.CutPrefix(name, localMark); ok {
			delete(body.vars, local)
			delete(body.vars, name)
		}
	}
	body.args = sc.args
	if body.halt < haltExit {
		body.halt = running
	}
	sc.merge(body)
	return result{Out: r.Out}
}

// forksItself reports whether a function is a fork bomb, with the body { name | name & }.
func forksItself(body *syntax.Stmt, name string) bool {
	block, ok := body.Cmd.(*syntax.Block)
	if !ok || len(block.Stmts) != 1 {
		return false
	}
	pipe, ok := block.Stmts[0].Cmd.(*syntax.BinaryCmd)
	return ok && isPipe(pipe.Op) && calls(pipe.X, name) && calls(pipe.Y, name)
}
