// Package shell works out what shell text would do, without running it.
//
// It walks the syntax tree as a shell would, with values that may be partly
// call.Unknown. What each program does is a row in one of the cmd_*.go tables.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
	"loopguard/internal/inline"
)

const (
	maxText  = 1 << 20
	maxDepth = 200
	maxWord  = 64 << 10
	// maxWork bounds the bytes of all values made, each step counting as stepCost.
	maxWork  = 64 << 20
	stepCost = 64
	// timeLimit leaves the guards time to judge what was found.
	timeLimit = 1200 * time.Millisecond
)

var (
	errTooLong = errors.New("shell text is longer than 1 MiB")
	errTooDeep = errors.New("shell text is nested deeper than 200 levels")
	errTooMuch = errors.New("shell text is too much work to follow to its end")
)

// Env is where the text would run.
type Env struct {
	Dir    string
	Lookup func(name string) (string, bool)
	// InProject reports whether a script is one of the project's own, whose writes are its own business.
	InProject func(path string) bool
}

// Analyser gathers the effects of the texts that it is given.
type Analyser struct {
	Effects call.Effects
	// Problems says what was not followed, and why.
	Problems []error

	env      Env
	tables   [][]row
	rows     map[string][]*row
	origins  []origin
	written  map[string]string // what earlier commands put in files
	scripts  map[string]string // what was read from disk
	running  []string          // the scripts and functions being followed
	depth    int
	work     int
	steps    int
	deadline time.Time
	spent    error
}

// New makes an Analyser.
func New(env Env) *Analyser {
	return &Analyser{env: env, deadline: time.Now().Add(timeLimit), tables: [][]row{
		builtins, textTools, fileTools, editors, archivers, gitCommands, formatters, packageManagers,
		wrappers, interpreters, processTools, serviceManagers, schedulers, loopCommands,
		gitDangers, datastores, destroyers, remotes,
	}}
}

func (a *Analyser) top() *scope { return &scope{dir: a.env.Dir} }

// Shell adds the effects of shell text, run in dir if that is not empty. Text that is nested too deeply has none.
func (a *Analyser) Shell(text, dir string) {
	before := a.Effects
	a.source(&scope{dir: chdir(a.env.Dir, cmp.Or(dir, "."))}, text, unknownLine)
	if errors.Is(a.spent, errTooDeep) {
		a.Effects = before
	}
}

// Python adds the effects of Python source.
func (a *Analyser) Python(code string) { a.inline(a.top(), inline.Python, code, "", nil) }

// source parses text and follows it in sc.
func (a *Analyser) source(sc *scope, text, stdin string) result {
	file, err := a.parse(text)
	if err != nil {
		a.problem(err)
		return unknownResult
	}
	return a.list(sc, file.Stmts, stdin)
}

func (a *Analyser) parse(text string) (*syntax.File, error) {
	if len(text) > maxText {
		return nil, errTooLong
	}
	if !a.spend(16 * len(text)) {
		return nil, a.spent
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ToValidUTF8(text, "?")), "")
	if err != nil {
		return nil, fmt.Errorf("shell text does not parse: %w", err)
	}
	return file, nil
}

func (a *Analyser) problem(err error) {
	const most = 3
	if len(a.Problems) < most && !slices.Contains(a.Problems, err) {
		a.Problems = append(a.Problems, err)
	}
}

func (a *Analyser) giveUp(err error) {
	if a.spent == nil {
		a.spent = err
		a.problem(err)
	}
}

// spend accounts for one step that handles size bytes, and reports whether the analysis may go on.
func (a *Analyser) spend(size int) bool {
	if a.spent != nil {
		return false
	}
	a.work += stepCost + size
	a.steps++
	if a.work > maxWork || a.steps%64 == 0 && time.Now().After(a.deadline) {
		a.giveUp(errTooMuch)
	}
	return a.spent == nil
}

// enter goes one level down and reports whether the analysis may go on. Either way, leave must follow.
func (a *Analyser) enter() bool {
	if a.depth++; a.depth > maxDepth {
		a.giveUp(errTooDeep)
	}
	return a.spend(0)
}

func (a *Analyser) leave() { a.depth-- }

// once follows a script or a function unless it is being followed already: a second round would add nothing.
func (a *Analyser) once(name string, follow func() result) result {
	if slices.Contains(a.running, name) {
		return unknownResult
	}
	a.running = append(a.running, name)
	defer func() { a.running = a.running[:len(a.running)-1] }()
	return follow()
}
