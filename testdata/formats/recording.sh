# shellcheck shell=sh
# What the scripts that record a fixture share. They take the folder of the binaries, and the new folder.
set -eu

bin=$(cd "$1" && pwd)
mkdir "$2"
out=$(cd "$2" && pwd)
HOME=$(cd "$(mktemp -d)" && pwd -P)
unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
export HOME PATH="$bin:$PATH" TZ=UTC GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
umask 022

# enter makes a repository with a README.md, and goes there.
enter() {
	git init -q --template= --initial-branch=main "$HOME/code/$1"
	cd "$HOME/code/$1"
	echo "# $1" >README.md
}

commit() {
	git -c core.compression=9 add .
	git commit -qm "$1"
}

# guarded shows a command to the hook, as Claude Code would, and then runs it.
guarded() {
	printf '{"session_id":"recorded","cwd":"%s","permission_mode":"default","hook_event_name":"PreToolUse",
		"tool_name":"Bash","tool_input":{"command":"%s"},"tool_use_id":"%s"}' "$PWD" "$1" "$1" | loopguard hook
	sh -c "$1"
}

# pack copies HOME into the form that README.md describes.
pack() {
	cd ~
	places="s|$HOME|{home}|g"
	for record in .local/state/loopguard/workspaces/*/workspace.json; do
		digest=$(basename "$(dirname "$record")")
		name=$(sed 's|.*/code/\([a-z]*\)".*|\1|' "$record")
		places="$places; s|$digest|digest-of-$name|g"
	done
	date +%Y-%m-%dT%H:%M:%SZ >"$out/recorded"
	find . -mindepth 1 \( -type f -empty -printf '%P e %m\n' -o -printf '%P %y %m\n' \) |
		sed "$places" | LC_ALL=C sort >"$out/entries"
	find . -type f -size +0 | while read -r file; do
		copy=$out/home/$(echo "${file#./}" | sed -E "$places; s,(^|/)\.,\1dot-,g")
		mkdir -p "$(dirname "$copy")"
		LC_ALL=C sed "$places" "$file" >"$copy"
	done
}
