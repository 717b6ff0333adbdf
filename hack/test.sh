#!/usr/bin/env bash
# Tests the packages in PKGS, all but the simulation with the flag in RACE. The arguments go to go test.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck disable=SC2086 # PKGS is a list.
packages=$(go list ${PKGS:-./...})
first=() rest=() simulation=
for package in $packages; do
	case $package in
	*/test/e2e) first+=("$package") ;;
	*/test/simulation) simulation=$package ;;
	*) rest+=("$package") ;;
	esac
done

status=0
# The end-to-end tests take longest and mostly wait, so they start first, in a slot beyond the number of cores.
if [ "$packages" != "$simulation" ]; then
	# shellcheck disable=SC2086 # RACE may be empty.
	go test ${RACE:-} -p $(($(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)) -timeout 45m ${first[@]+"${first[@]}"} ${rest[@]+"${rest[@]}"} "$@" || status=$?
fi
# The simulation only computes, and the race detector would make it several times slower.
if [ -n "$simulation" ]; then
	go test -timeout 45m "$simulation" "$@" || status=$?
fi
exit $status
