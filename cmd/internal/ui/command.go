package ui

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// Command makes a subcommand. use is its name followed by its operands, as in "deny [ID]", and sets how many operands
// it accepts: any number if the last ends in "...". A choice such as "record|clear" is offered for completion.
func Command(use, summary string, run func(operands []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: summary}
	cmd.RunE = func(_ *cobra.Command, operands []string) error { return run(operands) }
	_, operands, _ := strings.Cut(use, " ")
	if !strings.HasSuffix(operands, "...") {
		cmd.Args = cobra.MaximumNArgs(len(strings.Fields(operands)))
	}
	if strings.Contains(operands, "|") {
		cmd.ValidArgs = strings.Split(operands, "|")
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

// LengthFlag defines a flag that takes a length of time above zero, so that zero can stand for "not given".
func LengthFlag(cmd *cobra.Command, length *time.Duration, name, usage string) {
	cmd.Flags().Func(name, usage, func(value string) (err error) {
		*length, err = time.ParseDuration(value)
		if err != nil || *length <= 0 {
			return errors.New("it needs a duration such as 90s, 15m or 2h")
		}
		return nil
	})
}

// Offer makes choices the completions of each flag's value.
func Offer(cmd *cobra.Command, choices []string, flags ...string) {
	for _, flag := range flags {
		// Registering fails only for a flag that is not defined.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveDefault))
	}
}

// Mistake is an error in a command line. Execute gives it ExitUsage, and the command's usage as its hint.
type Mistake string

func (m Mistake) Error() string { return string(m) }

// Execute runs the command that args name. It prints no error: the caller passes what it returns to Report.
func Execute(root *cobra.Command, args []string) error {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // a host may well have been started from Explorer
	// Report prints the error, escaped and with its hint, so cobra must print neither that nor the usage.
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.DisableFlagsInUseLine = true
	root.Version = currentBuild().String()
	root.AddCommand(JSONCommand("version", "name the commit that this was built from", printVersion))
	addCompletion(root)
	addHelp(root)

	// Cobra's errors have no type. An error that comes before any command has started is about the command line.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	_, isMistake := errors.AsType[Mistake](err)
	_, hasHint := errors.AsType[*Error](err)
	if isMistake || err != nil && !started && !hasHint {
		help := strings.Replace(cmd.CommandPath(), root.Name(), root.Name()+" help", 1)
		return Usage(err, fmt.Sprintf("usage: %s; %s says more", cmd.UseLine(), help))
	}
	return err
}

// addHelp adds cobra's help command, which by itself exits 0 for a command that does not exist.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // cobra has just added it
	help.Args = func(_ *cobra.Command, topic []string) error {
		if cmd, _, _ := root.Find(topic); cmd == root && len(topic) > 0 {
			return Usage(fmt.Errorf("unknown command %q", topic[0]), root.Name()+" help lists the commands")
		}
		return nil
	}
}

// addCompletion adds cobra's completion command, and mends two things in it.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	fish, _, _ := root.Find([]string{"completion", "fish"}) // cobra has just added it

	// For an unknown shell, cobra would print help and exit 0, and the help would be saved as the script.
	fish.Parent().RunE = func(*cobra.Command, []string) error { return Mistake("name a shell") }

	// The fish script passes the words typed so far to eval without their quotes. A task or a verify command is often
	// shell text, so a Tab would run it.
	fish.RunE = func(*cobra.Command, []string) error {
		const words = "set -l args (commandline -opc)"
		const quoted = words + "; set args $args[1] (string escape -- $args[2..-1])"
		var script strings.Builder
		err := root.GenFishCompletion(&script, true)
		fmt.Print(strings.Replace(script.String(), words, quoted, 1))
		return err
	}
}
