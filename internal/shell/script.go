package shell

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/inline"
	"loopguard/internal/store"
	"loopguard/internal/workspace"
)

// newShell follows text in a shell of its own. args are its $0, $1 and so on.
func (a *Analyser) newShell(sc *scope, text string, args []string, stdin string) result {
	defer a.leave()
	if !a.enter() {
		return unknownResult
	}
	sc.args = args
	return a.program(sc, text, func(text string) result { return result{out: a.source(sc, text, stdin).out} })
}

// program hands code to follow. Code that stands for a file's content is read first.
func (a *Analyser) program(sc *scope, code string, follow func(code string) result) result {
	o := a.originOf(code)
	file := o.file
	switch {
	case o.download:
		a.destroy(sc, call.DownloadRun, "")
		return unknownResult
	case file == "":
		return follow(code)
	}
	text := a.read(file)
	if text == "" {
		return unknownResult
	}
	before := sc.inProject
	defer func() { sc.inProject = before }()
	sc.inProject = before || a.env.InProject(file)
	return a.once(filepath.Clean(file), func() result { return follow(text) })
}

// read returns a script's text, or "" for a file that is missing, binary or not regular. It reads each file once.
func (a *Analyser) read(file string) string {
	file = filepath.Clean(file)
	text, ok := a.scripts[file]
	if ok {
		return text
	}
	text, err := readText(file)
	if errors.Is(err, store.ErrTooLarge) {
		a.problem(fmt.Errorf("the script %s is longer than %d MiB", file, maxText>>20))
	}
	if a.scripts == nil {
		a.scripts = map[string]string{}
	}
	a.scripts[file] = text
	a.spend(len(text))
	return text
}

func readText(file string) (string, error) {
	f, info, err := store.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	head := make([]byte, min(info.Size(), 80))
	if _, err := io.ReadFull(f, head); err != nil || isBinary(head) {
		return "", err
	}
	if info.Size() > maxText {
		return "", store.ErrTooLarge
	}
	rest, err := io.ReadAll(io.LimitReader(f, maxText))
	return store.Text(append(head, rest...)), err
}

// isBinary is the shell's own test: a NUL in the first line.
func isBinary(head []byte) bool {
	line, _, _ := strings.Cut(string(head), "\n")
	return strings.Contains(line, "\x00")
}

// runFile follows a script that is run by its path.
func (a *Analyser) runFile(sc *scope, argv []string, stdin string) result {
	if sc.remote {
		return unknownResult
	}
	text := a.content(locate(sc.dir, argv[0]))
	if file := a.originOf(text).file; file != "" {
		text = a.read(file)
	}
	interpreter := interpreterOf(text)
	defer a.leave()
	if !a.enter() || text == "" {
		return unknownResult
	}
	return a.once("file "+argv[0], func() result { return a.exec(sc, append(interpreter, argv...), stdin) })
}

func interpreterOf(script string) []string {
	line, _, _ := strings.Cut(script, "\n")
	if line, ok := strings.CutPrefix(line, "#!"); ok && strings.TrimSpace(line) != "" {
		return strings.Fields(line)
	}
	return []string{"sh"}
}

// lifecycleWords are the words without which code cannot signal or operate anything.
var lifecycleWords = []string{"kill", "ctl", "hermes", "pm2", "reboot", "shutdown", "poweroff", "service", "tmux"}

// inline follows code in another language.
func (a *Analyser) inline(sc *scope, lang inline.Language, code, script string, args []string) {
	a.program(sc, code, func(code string) result {
		if len(code) > maxText {
			a.problem(fmt.Errorf("code is longer than %d MiB", maxText>>20))
			return result{}
		}
		if sc.inProject && !slices.ContainsFunc(lifecycleWords, func(word string) bool { return strings.Contains(code, word) }) || !a.spend(16*len(code)) {
			return result{}
		}
		ops, err := inline.Scan(lang, code, inline.Context{
			Dir: sc.dir, Script: script, Args: args, Getenv: func(name string) string { return a.text(sc, name) },
		})
		if err != nil {
			a.problem(err)
		}
		for _, op := range ops {
			a.operation(sc, op)
		}
		return result{}
	})
}

func (a *Analyser) operation(sc *scope, op inline.Op) {
	c := cmd{a: a, sc: sc, dir: sc.dir, stdin: unknownLine}
	if op.Dir != "" {
		c.dir = chdir(sc.dir, op.Dir)
	}
	switch op.Kind {
	case inline.Write:
		c.write(call.Write{Path: op.Path})
	case inline.MakeDir:
		c.makeDir(op.Path)
	case inline.Remove, inline.RemoveTree:
		c.write(call.Write{Path: op.Path, Entry: true, Removes: true, Tree: op.Kind == inline.RemoveTree})
	case inline.Shell:
		c.shell(op.Text)
	case inline.Exec:
		c.run(op.Argv...)
	case inline.Chdir:
		sc.dir = chdir(sc.dir, op.Path)
	}
}

func (c *cmd) makeDir(name string) {
	if !workspace.IsDir(c.path(name)) {
		c.write(call.Write{Path: name})
	}
}
