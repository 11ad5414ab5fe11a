package ui

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// plainBash replaces the one function of cobra's script that needs the bash-completion package.
const plainBash = `__%s_init_completion() {
    words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD-1]}
}
`

func completionCommand(root *cobra.Command) *cobra.Command {
	return Command("completion bash|zsh|fish", "print a shell's completion script", func(shell []string) error {
		switch strings.Join(shell, "") {
		case "bash":
			defer fmt.Printf(plainBash, root.Name())
			return root.GenBashCompletionV2(os.Stdout, true)
		case "zsh":
			return root.GenZshCompletion(os.Stdout)
		case "fish":
			return root.GenFishCompletion(os.Stdout, true)
		}
		return Mistake("name a shell")
	})
}

// Offer makes choices the completions of each flag's value.
func Offer(cmd *cobra.Command, choices []string, flags ...string) {
	for _, flag := range flags {
		// It fails only for a flag that is not defined.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveDefault))
	}
}
