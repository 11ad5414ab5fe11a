package e2e

import (
	"os"
	"testing"

	"loopguard/test/kit"
)

// bashCompletion is the library that the script for bash needs.
const bashCompletion = "/usr/share/bash-completion/bash_completion"

// shellsComplete is, for each shell, a script that prints the completions of the words in its arguments.
var shellsComplete = map[string]string{
	"bash": ". " + bashCompletion + `; eval "$("$1" completion bash)"
		COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; COMP_POINT=${#COMP_LINE}
		[[ $(complete -p "$1") =~ -F\ ([^ ]+) ]] && "${BASH_REMATCH[1]}"; echo "${COMPREPLY[@]}"`,
	"zsh": `compdef() {}; _describe() { print -l -- $completions }; eval "$("$1" completion zsh)"
		words=("$@"); CURRENT=$#; "_$1"`,
	"fish": `$argv[2] completion fish | source; complete -C (string join ' ' -- $argv[2..])`,
}

func TestCompletions(t *testing.T) {
	t.Parallel()
	for shell, script := range shellsComplete {
		t.Run(shell, func(t *testing.T) {
			w := world(t)
			kit.Need(t, shell)
			if _, err := os.Stat(bashCompletion); shell == "bash" && err != nil {
				t.Skip("the bash-completion package is not installed")
			}
			complete := func(words ...string) kit.Result {
				return w.Run(shell, append([]string{"-c", script, shell}, words...)...)
			}
			complete("loopguard", "do").Want(0, "doctor")
			complete("loopguard", "install", "--dr").Want(0, "--dry-run")
			complete("loopguard", "install", "--host", "co").Want(0, "codex", "copilot")
			complete("loopguard", "restarts", "cl").Want(0, "clear")
			complete("run_loop", "--task", "t", "--max-c").Want(0, "--max-cost")
			complete("run_loop", "--worker", "ge").Want(0, "gemini")
			complete("run_loop", "--max-").Want(0, "--max-rounds", "!--max-loop")
			complete("run_loop", "diff", "--r").Want(0, "--round", "!--reviewer")
			complete("loopguard", "hook", "--host", "cl").Want(0, "claude")
			complete("run_loop", "--resume", "ID", "--max-c").Want(0, "--max-cost")

			complete("run_loop", "--verify", "'a (touch ran) $(touch ran); touch ran'", "--max-c").Want(0, "--max-cost")
			if shell != "zsh" { // which takes redirections out before it asks
				complete("loopguard", "log", ">", "ran", "--js")
			}
			if w.Exists("ran") {
				t.Error("completing a line ran a part of it")
			}
		})
	}
}
