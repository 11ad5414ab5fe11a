// Package inline finds what a short program in Python, JavaScript, Perl, Ruby
// or awk plainly does to files and processes. It reads the code and never runs it.
//
// The lexer turns the code into a tree of tokens. The scanner walks that tree in the order in which it would run,
// works out the values that it can, and looks up each call in the language's library of known functions.
// Whatever the scanner does not understand has an unknown value and no operations, so it cannot cause a block.
//
// In Python and JavaScript the scanner follows variables, loops and functions. Perl, Ruby and awk are read as
// one-liners, which oneliner.go describes.
package inline

import (
	"cmp"
	"fmt"

	"loopguard/internal/call"
)

// Language is a language that Scan reads.
type Language int

// These are the languages. Node stands for JavaScript and TypeScript, under Bun and Deno too.
const (
	Python Language = iota + 1
	Node
	Perl
	Ruby
	Awk
)

// Context is what the code can learn from outside itself. Its texts may hold call.Unknown.
type Context struct {
	Dir    string   // the working folder
	Script string   // the file that holds the code; empty for code on a command line or stdin
	Args   []string // the arguments after the code
	Getenv func(name string) string
}

// Kind is a kind of Op.
type Kind string

// Each kind uses only some fields of Op. The first four write Path, as the call.Op with the same text does.
const (
	Create  = Kind(call.Create)
	Append  = Kind(call.Append)
	Edit    = Kind(call.Modify)
	Replace = Kind(call.Replace)

	MakeDir    Kind = "mkdir"  // Path is made, if it is missing
	Remove     Kind = "remove" // the one entry at Path is removed
	RemoveTree Kind = "rmtree" // Path and all below it are removed
	Shell      Kind = "shell"  // Text is run by a shell, in Dir
	Exec       Kind = "exec"   // Argv is run without a shell, in Dir
	Query      Kind = "query"  // Text is SQL for the database that Path names or, if it is empty, for the project's
	Chdir      Kind = "chdir"  // later operations start from Path
)

// Op is one thing that the code does. Texts may hold call.Unknown, and paths are
// as the code gives them. What a standard command does as well (a copy, a
// rename, a kill) is given as the Exec of that command.
type Op struct {
	Kind Kind
	Path string
	Text string
	Argv []string
	Dir  string // empty for the working folder
}

// Scan lists the code's operations in order. With an error, it still returns the operations found so far.
func Scan(lang Language, code string, ctx Context) ([]Op, error) {
	if lang < Python || lang > Awk {
		return nil, fmt.Errorf("no such language: %d", lang)
	}
	// The tokens before an error are scanned all the same, so deep nesting cannot hide an earlier write.
	tokens, err := lex(lang, code)
	s := newScanner(lang, ctx)
	s.run(tokens)
	return s.ops, cmp.Or(err, s.err)
}

// These limits keep the hook quick on any input.
const (
	maxDepth = 200      // levels of brackets, blocks and interpolation
	maxValue = 64 << 10 // bytes in one value; a longer value is unknown
	maxBytes = 32 << 20 // bytes that one scan may build or search
	maxOps   = 10_000
	// Past maxRepeatSteps a loop's body or a function is not read again, which keeps the time linear.
	maxRepeatSteps = 500_000
	// Past maxSteps the scan ends with an error.
	maxSteps = 16 * maxRepeatSteps
)

// A limitError says which limit the code passed. It can be a constant, so it costs nothing at start-up.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errTooDeep limitError = "the code is nested more than 200 levels deep"
	errTooMany limitError = "the code has too many operations"
)
