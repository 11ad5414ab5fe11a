// Package inline finds what a short program in Python, JavaScript, Perl, Ruby
// or awk plainly does to files and processes. It reads the code and never runs it.
package inline

import (
	"cmp"
	"fmt"

	"loopguard/internal/call"
)

// Language is a language that Scan reads.
type Language int

// The languages.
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

// The kinds, each with the fields of Op that it uses. The first four write Path, as the call.Op of that text does.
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

// Scan lists the code's operations in order. With an error, they are those found before it.
func Scan(lang Language, code string, ctx Context) ([]Op, error) {
	if lang < Python || lang > Awk {
		return nil, fmt.Errorf("no such language: %d", lang)
	}
	tokens, err := lex(lang, code)
	s := newScanner(lang, ctx)
	s.run(tokens)
	return s.ops, cmp.Or(err, s.err)
}

const (
	maxDepth = 200      // levels of brackets, blocks and interpolation
	maxValue = 64 << 10 // bytes in one value
	maxOps   = 10_000
	// Past maxSteps a loop's body or a function is read only once more, which keeps the time linear.
	maxSteps = 500_000
	// Past lastStep the scan ends with an error.
	lastStep = 16 * maxSteps
	// Past maxBytes every value that has to be built is unknown.
	maxBytes = 32 << 20
)

// limitError is a constant, unlike the result of errors.New, so it is free at start-up.
type limitError string

func (e limitError) Error() string { return string(e) }

const (
	errTooDeep limitError = "the code is nested more than 200 levels deep"
	errTooMany limitError = "the code has too many operations"
)
