#!/bin/sh
# Installed by loopguard; "loopguard uninstall" removes it.
# Runs run_loop, wherever it is installed. An agent's shell often has a shorter
# PATH than the user's, so the usual places are tried too.
if command -v run_loop >/dev/null 2>&1; then
	exec run_loop "$@"
fi
for dir in "$(dirname "$0")/../../../bin" "${HOME:-}/.local/bin" "${HOME:-}/go/bin" /opt/homebrew/bin /usr/local/bin; do
	if [ -x "$dir/run_loop" ]; then
		exec "$dir/run_loop" "$@"
	fi
done
echo "run_loop.sh: run_loop is not installed" >&2
echo "  fix: run 'make install' in a loopguard checkout, and put ~/.local/bin on PATH" >&2
exit 2
