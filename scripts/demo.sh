#!/bin/sh
# Shows the delegation guard and a rewind in a scratch repository, through the real binaries.
# It needs no account and no network, and fails if any step gives the wrong answer.
set -eu

PATH="$(cd "$(dirname "$0")/../bin" && pwd):$PATH"
scratch=$(mktemp -d)
loop=
trap '[ -z "$loop" ] || { kill "$loop"; wait "$loop" || :; }; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM HUP
unset LOOPGUARD_OFF LOOPGUARD_RUN LOOPGUARD_ROLE MAM_LOOP_GUARD_MARKER CLAUDE_PROJECT_DIR
export HOME="$scratch" XDG_STATE_HOME="$scratch/state" XDG_CONFIG_HOME="$scratch/config"

git init -q "$scratch/shop" 2>/dev/null
cd "$scratch/shop"
echo 'helo' >greeting.txt

# edit WANT sends the hook an edit as Antigravity would, and checks the decision.
edit() {
	reply=$(echo '{"toolCall":{"name":"write_to_file","args":{"TargetFile":"greeting.txt"}},"workspacePaths":["."]}' | loopguard hook)
	printf '   %s\n' "$reply"
	case $reply in
	*"\"decision\":\"$1\""*) ;;
	*) echo "demo: expected $1" >&2 && exit 1 ;;
	esac
}

echo '1. No loop is live. The orchestrator edits greeting.txt:'
edit allow

echo '2. A loop starts. Its worker is a shell command that stands in for an agent.'
run_loop --task 'Fix the typo in greeting.txt' --verify 'grep -qx hello greeting.txt' \
	--worker 'touch ../started; until [ -e ../go ]; do sleep 0.1; done; echo hello >greeting.txt' >../loop.log 2>&1 &
loop=$!
until [ -e ../started ]; do
	kill -0 "$loop" 2>/dev/null || { loop= && cat ../loop.log >&2 && exit 1; }
	sleep 0.1
done

echo '3. The orchestrator tries the same edit:'
edit deny

echo '4. The worker finishes, and run_loop verifies its work:'
touch ../go
status=0
wait "$loop" || status=$?
loop=
sed 's/^/   /' ../loop.log
[ "$status" = 0 ]

echo '5. The loop is over. The same edit again:'
edit allow

# tell EVENT MEMBERS sends the hook an event as Claude Code would.
tell() {
	printf '{"session_id":"demo","transcript_path":"none","cwd":".","hook_event_name":"%s",%s}' "$1" "$2" |
		loopguard hook --host claude
}

# show COMMAND... runs a command that must succeed, and indents its output.
show() {
	output=$("$@")
	printf '%s\n' "$output" | sed 's/^/   /'
}

echo '6. You ask an agent to tidy up. It runs a script that removes .env and your notes, which git does not have:'
echo .env >.gitignore
echo 'API_KEY=the-only-copy' >.env
echo 'Ring the bank' >notes.txt
echo 'rm .env notes.txt' >clean.sh
tell UserPromptSubmit '"prompt":"Tidy up the project"'
tell PreToolUse '"tool_name":"Bash","tool_input":{"command":"sh clean.sh"}'
sh clean.sh
tell Stop '"stop_hook_active":false'
show loopguard history -n 1

echo '7. loopguard rewind takes that turn back:'
show loopguard rewind
echo "   .env now says: $(cat .env)"
grep -q the-only-copy .env
grep -q bank notes.txt
