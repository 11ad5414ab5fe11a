package agent

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// commandRunners are programs that run whatever they are given, so that allowing one of them allows anything.
var commandRunners = []string{
	"sh", "bash", "dash", "zsh", "ksh", "fish", "pwsh", "powershell", "cmd", "eval", "source", ".", "exec", "command",
	"python", "pypy", "node", "deno", "bun", "ruby", "perl", "php", "lua", "awk", "npx", "bunx", "uvx",
	"env", "xargs", "sudo", "time", "timeout", "nice", "nohup",
}

// plainCommand is the start of a simple command, up to the first word that has quotes, a glob or an expansion. Hosts
// allow commands by such prefixes, in rules that have no way to quote.
type plainCommand struct {
	assigns, words []string
	hasMoreWords   bool // more words follow
}

// allowedPrefixes lists the prefixes that let a worker run the verify command and the allowed ones. It leaves out a
// prefix that could run anything, and names it in caveat. widen, which may be nil, cuts a command down to the part that
// the host's rules can name.
func allowedPrefixes(allow Allow, widen func([]string) []string) (prefixes []string, caveat string) {
	var refused []string
	for i, source := range append([]string{allow.Verify}, allow.Commands...) {
		for _, c := range plainCommands(source) {
			words := c.words
			if widen != nil {
				words, c.assigns = widen(words), nil
			}
			prefix := strings.Join(words, " ")
			// A runner is allowed after all if the user has allowed exactly that command.
			isChosen := i > 0 && !c.hasMoreWords && len(words) == len(c.words)
			if runsAnything(words) && !isChosen {
				refused = appendIfNew(refused, prefix)
				continue
			}
			prefixes = appendIfNew(prefixes, prefix)
			// Some hosts match the variables before a command as a part of it, and others skip them.
			prefixes = appendIfNew(prefixes, strings.Join(slices.Concat(c.assigns, words), " "))
		}
	}
	if len(refused) > 0 {
		caveat = "not " + strings.Join(refused, " or ") + ", which could run anything; make that a script of its own"
	}
	return prefixes, caveat
}

func appendIfNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// runsAnything reports whether words are only command runners and their options, and do not yet name what to run.
func runsAnything(words []string) bool {
	isRunner := func(word string) bool {
		unversioned := strings.TrimRight(path.Base(word), "0123456789.")
		return slices.Contains(commandRunners, word) || slices.Contains(commandRunners, unversioned)
	}
	isNamed := func(word string) bool {
		return !isRunner(word) && !strings.Contains(word, "=") && strings.IndexAny(word, "-0123456789") != 0
	}
	return isRunner(words[0]) && !slices.ContainsFunc(words, isNamed)
}

// plainCommands lists the commands in shell text, and in any script that it hands to sh -c.
func plainCommands(source string) (commands []plainCommand) {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		c := plainStart(call)
		if len(c.words) == 0 {
			continue
		}
		if script := scriptOf(call, c); script != "" {
			commands = append(commands, plainCommands(script)...)
		} else {
			commands = append(commands, c)
		}
	}
	return commands
}

// plainStart returns the plain words at the start of a call, and its assignments if all of those are plain.
func plainStart(call *syntax.CallExpr) (c plainCommand) {
	isPlain := func(word *syntax.Word) bool {
		return word != nil && word.Lit() != "" && !strings.ContainsAny(word.Lit(), `(),*?\`)
	}
	for _, assign := range call.Assigns {
		if !isPlain(assign.Value) {
			c.assigns = nil
			break
		}
		c.assigns = append(c.assigns, assign.Name.Value+"="+assign.Value.Lit())
	}
	for _, arg := range call.Args {
		if !isPlain(arg) {
			c.hasMoreWords = true
			break
		}
		c.words = append(c.words, arg.Lit())
	}
	return c
}

// scriptOf returns the quoted script of a command such as sh -c 'SCRIPT', or else "".
func scriptOf(call *syntax.CallExpr, c plainCommand) string {
	flag := c.words[len(c.words)-1]
	isShell := strings.HasSuffix(c.words[0], "sh") && runsAnything(c.words)
	if !isShell || !c.hasMoreWords || !strings.HasPrefix(flag, "-") || !strings.HasSuffix(flag, "c") {
		return ""
	}
	parts := call.Args[len(c.words)].Parts
	if len(parts) != 1 {
		return ""
	}
	switch quoted := parts[0].(type) {
	case *syntax.SglQuoted:
		return quoted.Value
	case *syntax.DblQuoted:
		return (&syntax.Word{Parts: quoted.Parts}).Lit()
	}
	return ""
}
