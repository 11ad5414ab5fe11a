package ui

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// eachFlag visits the flags that help shows, in the order of their definition, spelled as in "--host NAME".
func eachFlag(cmd *cobra.Command, visit func(spelling, usage string)) {
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := "-" + cmp.Or(flag.Shorthand, "-"+flag.Name)
		visit(strings.TrimSpace(name+" "+value), usage)
	})
}

// call is a subcommand's name, flags and operand.
func call(cmd *cobra.Command) string {
	line, operand, _ := strings.Cut(cmd.Use, " ")
	eachFlag(cmd, func(spelling, _ string) { line += " [" + spelling + "]" })
	return strings.TrimSpace(line + " " + operand)
}

func synopsis(cmd *cobra.Command) string {
	if !cmd.HasParent() {
		return cmd.Use
	}
	return cmd.Root().Name() + " " + call(cmd)
}

func printHelp(cmd *cobra.Command, _ []string) {
	var flags, commands strings.Builder
	eachFlag(cmd, func(spelling, usage string) { fmt.Fprintf(&flags, "  %s\t%s\n", spelling, usage) })
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			fmt.Fprintf(&commands, "  %s\n      %s\n", call(sub), sub.Short)
		}
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer out.Flush()
	fmt.Fprintln(out, "usage:", synopsis(cmd))
	for _, part := range []string{cmp.Or(cmd.Long, cmd.Short), flags.String(), commands.String(), cmd.Example} {
		if part != "" {
			fmt.Fprintf(out, "\n%s\n", strings.TrimSuffix(part, "\n"))
		}
	}
}
