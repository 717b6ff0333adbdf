#!/usr/bin/env bash
# Records COMMIT as a release in test/compat/testdata/VERSION, by running that commit's own code.
# First list in promised.txt there the Go names that the release's manual shows.
set -euo pipefail
cd "$(dirname "$0")/.."

usage="usage: hack/record-release.sh VERSION COMMIT"
out=$PWD/test/compat/testdata/${1:?$usage}
commit=${2:?$usage}
if [ ! -f "$out/promised.txt" ]; then
	echo "Write $out/promised.txt first. Start from that of the last release." >&2
	exit 1
fi
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

git archive "$commit" | tar -x -C "$tree"
make tool-apidiff BIN="$tree/bin"
rm -rf "$tree/test/compat" "$out/example"
mkdir "$tree/test/compat" "$out/example"
cp test/compat/*.go "$tree/test/compat"

cd "$tree"
find test/example -maxdepth 1 -name '*.go' ! -name '*_test.go' -exec cp {} "$out/example" \;
bin/apidiff -write "$out"
bin/apidiff "$out"
go test -count=1 ./test/compat -record "$out"
