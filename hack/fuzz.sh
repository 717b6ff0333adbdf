#!/usr/bin/env bash
# Runs every fuzz target in turn, since go test fuzzes only one at a time. Usage: fuzz.sh [TIME]
# The default is a count: with a duration, go test can report its own deadline as a failure.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=$(grep -rEo --include='*_test.go' '^func Fuzz[[:alnum:]_]*' . | sed 's/:func / /') || {
	echo "No fuzz target found." >&2
	exit 1
}
while read -r file name; do
	echo "== $name in $(dirname "$file")"
	go test "$(dirname "$file")" -run '^$' -fuzz "^$name\$" -fuzztime "${1:-5000x}" -fuzzminimizetime 100x </dev/null
done <<<"$targets"
