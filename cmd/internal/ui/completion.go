package ui

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// cobra's scripts pass the line so far through eval, so what is added here keeps a Tab from running any of it.
const (
	// plainBash replaces the one function that needs the bash-completion package. It leaves redirections alone.
	plainBash = `__%s_init_completion() {
    words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}
    [[ " ${words[*]}" != *" "[\<\>\&]* ]]
}
`
	// fishWords has lost its quotes, and a task or a verify command is often shell text.
	fishWords  = "set -l args (commandline -opc)"
	fishQuoted = fishWords + "; set args $args[1] (string escape -- $args[2..-1])"
)

func completionCommand(root *cobra.Command) *cobra.Command {
	return Command("completion bash|zsh|fish", "print a shell's completion script", func(shell []string) (err error) {
		var script strings.Builder
		switch strings.Join(shell, "") {
		case "bash":
			err = root.GenBashCompletionV2(&script, true)
			fmt.Fprintf(&script, plainBash, root.Name())
		case "zsh":
			err = root.GenZshCompletion(&script)
		case "fish":
			err = root.GenFishCompletion(&script, true)
		default:
			return Mistake("name a shell")
		}
		fmt.Print(strings.Replace(script.String(), fishWords, fishQuoted, 1))
		return err
	})
}

// Offer makes choices the completions of each flag's value.
func Offer(cmd *cobra.Command, choices []string, flags ...string) {
	for _, flag := range flags {
		// It fails only for a flag that is not defined.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveDefault))
	}
}
