#!/bin/sh
# Writes the completion scripts of the binaries in bin/ into SHARE, where each shell looks for them.
# usage: completions.sh SHARE
set -eu
share=$1
mkdir -p "$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d"
for program in loopguard run_loop; do
	"bin/$program" completion bash >"$share/bash-completion/completions/$program"
	"bin/$program" completion zsh >"$share/zsh/site-functions/_$program"
	"bin/$program" completion fish >"$share/fish/vendor_completions.d/$program.fish"
done
