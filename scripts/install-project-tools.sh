#!/bin/sh
# Installs under DIR the tools and packages with which test/projects builds real projects, offline.
# Usage: install-project-tools.sh DIR
set -eu

if [ $# -ne 1 ]; then
	echo "usage: $0 DIR" >&2
	exit 2
fi
dir=$1
wheels=$(dirname "$0")/../test/projects/testdata/wheels.py

# A change to what is installed changes the checksum, and an install that was cut short has recorded none.
checksum=$(cat "$0" "$wheels" | cksum)
if [ -f "$dir/installed" ] && [ "$(cat "$dir/installed")" = "$checksum" ]; then
	exit 0
fi
echo "installing the projects' tools in $dir" >&2
mkdir -p "$dir/pnpm" "$dir/hooks"

npm_install() {
	npm install --save-exact --no-audit --no-fund --ignore-scripts --loglevel=error "$@"
}
npm_install --prefix "$dir/pnpm" pnpm@10.34.10
# A project takes this lockfile, and installs from this cache. With no addresses in it, npm would need a registry.
rm -rf "$dir/hooks/node_modules" "$dir/hooks/package-lock.json"
npm_install --prefix "$dir/hooks" --cache "$dir/npm-cache" --save-dev --omit-lockfile-registry-resolved=false \
	husky@9.1.7 lint-staged@15.5.2 @commitlint/cli@19.8.1 @commitlint/config-conventional@19.8.1

micromamba create -y -q -p "$dir/python" -c conda-forge python=3.12 uv pip pytest setuptools hatchling editables
"$dir/python/bin/python" "$wheels" "$dir/wheels"

echo "$checksum" >"$dir/installed"
