#!/bin/sh
# Records the fixture v3 by running the binaries in a scratch HOME. It needs GNU find and sed.
#
#     sh record-v3.sh FOLDER-OF-THE-BINARIES NEW-FOLDER
set -eu

# shellcheck source=testdata/formats/recording.sh
. "$(dirname "$0")/recording.sh"

# send hands the hook an event of a turn, as Claude Code would.
send() {
	printf '{"session_id":"recorded","cwd":"%s","hook_event_name":"%s","prompt":"Tidy up"}' "$PWD" "$1" | loopguard hook
	sleep 2 # The checkpoint is taken in the background.
}

enter shop
echo .env >.gitignore
commit start
echo KEY=first >.env
echo mine >notes.txt
echo draft >draft.txt

send UserPromptSubmit
guarded 'rm notes.txt'
rm draft.txt
send Stop

run_loop --task 'Add a line' --worker 'echo round1 >>README.md; echo KEY=second >.env' --verify true

# These hold only what makes the next checkpoint quick, and are named after paths.
rm -r ~/.local/state/loopguard/history/caches ~/.local/state/loopguard/history/turns
pack
echo "The scratch HOME is $HOME."
