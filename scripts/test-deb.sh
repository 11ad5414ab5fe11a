#!/bin/sh
# Installs a .deb in a new Debian root, and runs the demo and an install there. Needs debootstrap, and root.
# usage: test-deb.sh PACKAGE
set -eu
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase --include=git stable "$root" >"$root.log" || { cat "$root.log" && exit 1; }
rm "$root.log"
cp "$1" "$root/tmp/loopguard.deb"
cp scripts/demo.sh "$root/usr/share/demo.sh" # from there, its ../bin is the package's

# The mounts are in a namespace of their own, so they are gone before the root is removed.
unshare --pid --fork --mount-proc="$root/proc" chroot "$root" env -i PATH=/usr/sbin:/usr/bin sh -eux <<'INSIDE'
dpkg --install /tmp/loopguard.deb
useradd --create-home dev
su - dev -c 'sh /usr/share/demo.sh && git init -q shop && cd shop && loopguard install --host claude && loopguard doctor'
test -s /usr/share/bash-completion/completions/run_loop
test -s /usr/share/zsh/vendor-completions/_loopguard
dpkg --remove loopguard
test ! -e /usr/bin/loopguard
INSIDE
