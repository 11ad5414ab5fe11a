#!/bin/sh
# Makes an archive for each platform in dist/, and their checksums.
# usage: dist.sh VERSION BUILD-COMMAND...
set -eu
version=$1
shift
rm -rf dist
mkdir -p dist/stage
cp -R LICENSE README.md docs dist/stage
sh scripts/completions.sh dist/stage/share

for os in linux darwin windows; do
	for arch in amd64 arm64; do
		GOOS=$os GOARCH=$arch "$@" -o dist/stage/ ./cmd/...
		(cd dist/stage && tar -czf "../loopguard-$version-$os-$arch.tar.gz" -- * && rm -f loopguard* run_loop*)
	done
done

rm -r dist/stage
cd dist
if command -v sha256sum >/dev/null; then
	sha256sum -- *.tar.gz
else
	shasum -a 256 -- *.tar.gz
fi >SHA256SUMS
cat SHA256SUMS
