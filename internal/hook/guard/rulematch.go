package guard

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/config"
)

// This file says whether one of the user's rules names a command.

// ruleMatches reports whether the command starts with the rule's words, or runs a script that does.
func ruleMatches(rule config.Rule, c *call.Command) bool {
	words := strings.Fields(rule.Match)
	// A rule that lets a command pass is never taken further than its words. After rm, a star is the command's own.
	isLoose := rule.Action != config.Pass
	hasWildcards := isLoose && !slices.Contains(words, "rm")
	startsWithRule := func(program string, arguments []string) bool {
		return namesProgram(words[0], program, c.Dir) && startsWith(arguments, words[1:], hasWildcards)
	}
	program := c.Words[0]
	if path.Base(c.Program) == program {
		program = c.Program
	}
	if startsWithRule(program, c.Words[1:]) {
		return true
	}
	script := scriptOf(c)
	if !isLoose || script == nil || !strings.ContainsAny(words[0], "./") {
		return false
	}
	if !path.IsAbs(script[0]) {
		return startsWithRule("./"+script[0], script[1:])
	}
	return startsWithRule(script[0], script[1:])
}

// startsWith reports whether some arguments start with a rule's. With wildcards, a star at the end of a word stands for
// any text, and Claude Code's ":*" for none as well.
func startsWith(arguments, wanted []string, hasWildcards bool) bool {
	if hasWildcards && len(wanted) > 0 && wanted[len(wanted)-1] == "*" {
		wanted = wanted[:len(wanted)-1]
	}
	fits := func(argument, word string) bool {
		start, endsInStar := strings.CutSuffix(word, "*")
		isMatch := strings.HasPrefix(argument, start) || argument+":" == start
		return argument == word || hasWildcards && endsInStar && isMatch
	}
	return len(arguments) >= len(wanted) && slices.EqualFunc(arguments[:len(wanted)], wanted, fits)
}

// scriptOf returns the script that a command gives to an interpreter, with its arguments, or nil.
func scriptOf(c *call.Command) []string {
	name := strings.TrimRight(c.Words[0], "0123456789.")
	if c.Words[0] != "." && !slices.Contains([]string{"sh", "bash", "zsh", "source", "python", "node", "ruby"}, name) {
		return nil
	}
	for i, word := range c.Words[1:] {
		switch {
		case slices.Contains([]string{"-n", "--check", "-c", "-m"}, word):
			return nil // It only parses the script, or is given none.
		case !strings.HasPrefix(word, "-"):
			return c.Words[1+i:]
		}
	}
	return nil
}

// namesProgram reports whether a rule's first word names a program that is run in dir. A path from the project names
// only a script that lies at such a path. Any other word names each program of that name.
func namesProgram(word, program, dir string) bool {
	if strings.TrimSuffix(path.Base(word), ".exe") != strings.TrimSuffix(path.Base(program), ".exe") {
		return false
	}
	if !strings.Contains(word, "/") || strings.IndexAny(word, "/~$") == 0 || strings.HasPrefix(word, "../") {
		return true
	}
	place := path.Join(dir, program)
	if path.IsAbs(program) {
		place = program
	}
	return strings.Contains(program, "/") && (!call.Known(place) || strings.HasSuffix(place, "/"+path.Clean(word)))
}
