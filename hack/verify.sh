#!/usr/bin/env bash
# Fails if a go.mod is untidy or `make generate` would change a file. It leaves the checkout as it is.
set -euo pipefail
cd "$(dirname "$0")/.."

status=0
for mod in go.mod hack/tools/*/go.mod; do
	(cd "$(dirname "$mod")" && go mod tidy -diff) || {
		echo "$mod is not tidy: run 'make tidy'." >&2
		status=1
	}
done
if grep -qE '^[[:space:]]*replace' go.mod; then
	echo "go.mod has a replace line, which breaks 'go install'." >&2
	status=1
fi

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -cf - --exclude=./.git --exclude=./bin --exclude=./dist . | tar -xf - -C "$copy"
make --no-print-directory -s -C "$copy" generate BIN="$PWD/bin"
diff -ru -x .git -x bin -x dist . "$copy" || {
	echo "Generated files are out of date: run 'make generate'." >&2
	status=1
}
exit "$status"
