package ui

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// Command makes a subcommand. Its use is its name and then its operand, if it takes one: "deny [ID]".
// An operand may be repeated if it ends in "...", and is completed if it is a choice such as "bash|zsh".
func Command(use, summary string, run func(operands []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: summary}
	_, operand, _ := strings.Cut(use, " ")
	if strings.Contains(operand, "|") {
		cmd.ValidArgs = strings.Split(operand, "|")
	}
	cmd.RunE = func(_ *cobra.Command, operands []string) error {
		limit := len(strings.Fields(operand))
		if len(operands) > limit && !strings.HasSuffix(operand, "...") {
			return Mistake(fmt.Sprintf("unexpected argument %q", operands[limit]))
		}
		return run(operands)
	}
	return cmd
}

// JSONCommand makes a subcommand that takes --json.
func JSONCommand(use, summary string, run func(operands []string, asJSON bool) error) *cobra.Command {
	var asJSON bool
	cmd := Command(use, summary, func(operands []string) error { return run(operands, asJSON) })
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

// Mistake is a usage error whose hint is how the command is called.
type Mistake string

func (m Mistake) Error() string { return string(m) }

// SpellOut turns a leading --help or --version, and "help COMMAND", into the command that answers it.
func SpellOut(args []string) []string {
	switch {
	case len(args) == 0:
	case args[0] == "-h" || args[0] == "--help" || args[0] == "-help", args[0] == "help" && len(args) > 2:
		return []string{"help"}
	case args[0] == "--version":
		return append([]string{"version"}, args[1:]...)
	case args[0] == "help" && len(args) == 2 && args[1] != "hook":
		return []string{args[1], "--help"}
	}
	return args
}

// Execute runs the command that args name. unknownHint is for a word that names none.
func Execute(root *cobra.Command, args []string, unknownHint string) error {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = ""    // a host may well have been started from Explorer
	root.Args = cobra.ArbitraryArgs // or nothing is completed after an operand
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetHelpFunc(printHelp)
	root.SetFlagErrorFunc(flagMistake)
	root.AddCommand(completionCommand(root))
	root.AddCommand(JSONCommand("version", "name the commit that this was built from", version))
	root.InitDefaultHelpCmd()

	switch {
	case len(args) == 0 || strings.HasPrefix(args[0], cobra.ShellCompRequestCmd):
	case strings.HasPrefix(args[0], "-") && root.Runnable():
		args = respell(root, args)
	default:
		cmd, _, _ := root.Find(args[:1]) // the error says no more than that it found the root
		if cmd == root {
			return Usage(fmt.Errorf("unknown command %q", args[0]), unknownHint)
		}
		args = append([]string{args[0]}, respell(cmd, args[1:])...)
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if _, mistaken := errors.AsType[Mistake](err); mistaken {
		return Usage(err, "usage: "+synopsis(cmd))
	}
	return err
}
