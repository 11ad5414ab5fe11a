package program

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/analyze/inline"
	"loopguard/internal/call"
)

// RunShell adds the effects of POSIX shell text, run in dir if that is not empty. Text that is nested too deeply
// adds no effects at all.
func (p Process) RunShell(text, dir string) { p.runText(p.Shell.Script, text, dir) }

// RunPowerShell is RunShell for PowerShell text.
func (p Process) RunPowerShell(text, dir string) { p.runText(p.PowerShell, text, dir) }

func (p Process) runText(follow Walker, text, dir string) {
	p.Dir = p.Chdir(cmp.Or(dir, "."))
	before := p.Effects
	_, err := follow(p, text, nil, UnknownLine)
	p.Problem(err)
	if errors.Is(p.spent, ErrTooDeep) {
		p.Effects = before
	}
}

// RunPython adds the effects of Python source.
func (p Process) RunPython(code string) { p.runInline(inline.Python, code, "", nil) }

// RunSQL adds the effects of statements that a tool sends to a database.
func (p Process) RunSQL(text string) { (&cmd{Process: p}).sql(text) }

// newShell follows text in a shell of its own. args are its $0, $1 and so on.
func (p Process) newShell(text string, args []string, stdin string) Result {
	return p.Follow(text, func(p Process, text string) Result {
		result, err := p.Shell.Script(p, text, args, stdin)
		p.Problem(err)
		return Result{Out: result.Out}
	})
}

// Follow calls run with the code, one level deeper. If the code is a file's tag, the file is read first. If it is a
// download, the danger is recorded and run is not called.
func (p Process) Follow(code string, run func(p Process, code string) Result) Result {
	defer p.Leave()
	from := p.originOf(code)
	switch {
	case !p.Enter():
	case from.download:
		p.Destroy(call.DownloadRun)
	case from.file == "":
		return run(p, code)
	case p.readScript(from.file) != "":
		p.InProject = p.InProject || p.IsProjectScript(from.file)
		p.InPackageScript = false
		p.InRelease = p.InRelease || isReleaseName(filepath.Base(from.file))
		return p.Once(filepath.Clean(from.file), func() Result { return run(p, p.readScript(from.file)) })
	}
	return UnknownResult()
}

// runFile follows a script that is run by its path, with the interpreter that its extension or its first line
// names.
func (p Process) runFile(argv []string, stdin string) Result {
	defer p.Leave()
	if !p.Enter() || p.Remote {
		return UnknownResult()
	}
	text := p.Content(p.Path(argv[0]))
	switch from := p.originOf(text); {
	case from.download && isScriptName(argv[0]):
		p.Destroy(call.DownloadRun)
		return UnknownResult()
	case from.download:
		return UnknownResult()
	case from.file != "":
		text = p.readScript(from.file)
	}
	if text == "" {
		return UnknownResult()
	}
	interpreter := windowsInterpreter(argv[0])
	if interpreter == nil {
		interpreter = interpreterOf(text)
	}
	return p.Once("file "+argv[0], func() Result { return p.Exec(append(interpreter, argv...), stdin) })
}

// interpreterOf returns the words of a script's #! line, or sh if it has none.
func interpreterOf(script string) []string {
	line, _, _ := strings.Cut(script, "\n")
	if line, ok := strings.CutPrefix(line, "#!"); ok && strings.TrimSpace(line) != "" {
		return strings.Fields(line)
	}
	return []string{"sh"}
}

// lifecycleWords are the words of which code needs at least one to signal a process or stop a service.
const lifecycleWords = "kill ctl hermes pm2 reboot shutdown poweroff service tmux"

// runInline follows code in a language other than shell. script is the file that the code comes from, if any.
func (p Process) runInline(lang inline.Language, code, script string, args []string) {
	p.Follow(code, func(p Process, code string) Result {
		if len(code) > MaxText {
			p.Problem(fmt.Errorf("code is longer than %d MiB", MaxText>>20))
			return Result{}
		}
		// Only signals and services count in a project's own script, so most such scripts need no scan.
		isIrrelevant := p.InProject && !p.InPackageScript && !containsAny(code, lifecycleWords)
		if isIrrelevant || !p.Spend(16*len(code)) {
			return Result{}
		}
		ops, err := inline.Scan(lang, code, inline.Context{Dir: p.Dir, Script: script, Args: args, Getenv: p.variable})
		p.Problem(err)
		for _, op := range ops {
			if op.Kind == inline.Chdir {
				p.Dir = p.Chdir(op.Path)
			} else {
				p.applyInlineOp(op)
			}
		}
		return Result{}
	})
}

// containsAny reports whether any of the words is a part of text.
func containsAny(text, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(text, word) })
}

// applyInlineOp records the effects of one operation that package inline has found.
func (p Process) applyInlineOp(op inline.Op) {
	c := cmd{Process: p, stdin: UnknownLine}
	if op.Dir != "" {
		c.Dir = c.Chdir(op.Dir)
	}
	switch op.Kind {
	case inline.MakeDir:
		c.makeDirs(op.Path)
	case inline.Remove, inline.RemoveTree:
		c.writeAs(call.Write{Op: call.Remove, Entry: true, Tree: op.Kind == inline.RemoveTree}, op.Path)
	case inline.Shell:
		c.Dialect = Bash
		c.runInShell(op.Text)
	case inline.Exec:
		c.run(op.Argv...)
	case inline.Query:
		c.sqlOn(c.databaseForCode(op.Path), op.Text)
	default:
		// The remaining kinds have the same names as the operations of a write.
		c.write(call.Op(op.Kind), op.Path)
	}
}
