#!/bin/sh
# Installs the pinned agent hosts from npm, each in a prefix of its own under DIR.
# Usage: install-hosts.sh DIR HOST...
set -eu

pinned() {
	case $1 in
	node) echo node@24.21.0 ;;
	claude) echo @anthropic-ai/claude-code@2.1.358 ;;
	codex) echo @openai/codex@0.177.3 ;;
	gemini) echo @google/gemini-cli@0.72.0 ;;
	copilot) echo @github/copilot@1.0.102 ;;
	qwen) echo @qwen-code/qwen-code@0.24.4 ;;
	opencode) echo opencode-ai@1.19.5 ;;
	cline) echo cline@3.0.76 ;;
	pi) echo @earendil-works/pi-coding-agent@1.10.0 ;;
	# These two are the binaries alone, for Linux on x86-64.
	droid) echo @factory/cli-linux-x64@0.225.2 ;;
	kilo) echo @kilocode/cli-linux-x64@7.7.9 ;;
	*)
		echo "unknown host $1: choose from claude codex gemini copilot qwen opencode cline droid pi kilo" >&2
		return 2
		;;
	esac
}

# npm writes its hidden lockfile last, so an install that was cut short does not count.
installed() {
	modules=$dir/$1/node_modules
	[ -f "$modules/.package-lock.json" ] && [ -x "$modules/.bin/$1" ] &&
		grep -qsF "\"version\": \"${2##*@}\"" "$modules/${2%@*}/package.json"
}

# Some packages start their program as they install, which must not find the real home. npm keeps its settings.
npm_apart() (
	settings=$(npm config get userconfig)
	cache=$(npm config get cache)
	unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
	mkdir -p "$dir/home"
	HOME=$dir/home npm --userconfig "$settings" --cache "$cache" "$@"
)

if [ $# -lt 2 ]; then
	echo "usage: $0 DIR HOST..." >&2
	exit 2
fi
dir=$1
shift

# Qwen Code needs a newer Node than many machines have, so the hosts get their own.
PATH=$dir/node/node_modules/.bin:$PATH
for name in node "$@"; do
	package=$(pinned "$name")
	installed "$name" "$package" && continue
	echo "installing $package" >&2
	mkdir -p "$dir/$name"
	npm_apart install --prefix "$dir/$name" --save-exact --no-audit --no-fund --loglevel=error "$package"
	bin=$dir/$name/node_modules/.bin
	if [ ! -e "$bin/$name" ]; then # the package names no program
		mkdir -p "$bin"
		ln -s "../${package%@*}/bin/$name" "$bin/$name"
	fi
done
