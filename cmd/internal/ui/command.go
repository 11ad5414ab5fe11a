package ui

import (
	"fmt"
	"slices"
	"strings"
)

// Command is one subcommand. The table that dispatches them also makes the help.
type Command struct {
	Name, Args, Summary string
	Run                 func(flags Flags, args []string) error
}

// Find looks a command up by name.
func Find(commands []Command, name string) (Command, bool) {
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
	if i < 0 {
		return Command{}, false
	}
	return commands[i], true
}

// Call runs c with a flag set that knows its usage.
func (c Command) Call(program string, args []string) error {
	synopsis := strings.TrimSpace(fmt.Sprintf("usage: %s %s %s", program, c.Name, c.Args))
	return c.Run(NewFlags(synopsis+"\n\n"+c.Summary), args)
}

// Listing is the part of a help text that lists commands.
func Listing(commands []Command) string {
	var b strings.Builder
	for _, c := range commands {
		fmt.Fprintf(&b, "  %s\n      %s\n", strings.TrimSpace(c.Name+" "+c.Args), c.Summary)
	}
	return b.String()
}

// SpellOut turns a leading --help or --version, and "help COMMAND", into the command that answers it.
func SpellOut(args []string) []string {
	switch {
	case len(args) == 0:
	case args[0] == "-h" || args[0] == "--help" || args[0] == "-help":
		return []string{"help"}
	case args[0] == "--version":
		return append([]string{"version"}, args[1:]...)
	case args[0] == "help" && len(args) == 2 && args[1] != "hook" && args[1] != "help":
		return []string{args[1], "--help"}
	}
	return args
}
