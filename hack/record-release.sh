#!/usr/bin/env bash
# Records a release in test/compat/testdata/RELEASE, by running that release's own code.
set -euo pipefail
cd "$(dirname "$0")/.."

release=${1:?usage: hack/record-release.sh TAG-OR-COMMIT}
out=$PWD/test/compat/testdata/$release
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

git archive "$release" | tar -x -C "$tree"
make tool-apidiff BIN="$tree/bin"
rm -rf "$tree/test/compat"
mkdir -p "$out" "$tree/test/compat"
cp test/compat/*.go "$tree/test/compat"
cp -R test/compat/testdata "$tree/test/compat"

cd "$tree"
bin/apidiff -write "$out/api.zip"
go test -count=1 ./test/compat -record "$out"
