#!/usr/bin/env bash
# Prints the paths of kube-apiserver and etcd, one per line, and fetches them first if need be.
#
# The first source with two working programs wins: KUBEBUILDER_ASSETS, PATH, the cache,
# conda-forge (where micromamba exists), setup-envtest's download. If PUTLESS_KUBERNETES names a
# minor version, such as 1.30, no other will do.
# The putless binary embeds this file, so it must not depend on the checkout. It runs on bash 3.2.
set -euo pipefail

kubernetes=${PUTLESS_KUBERNETES:-1.34}
setup_envtest=sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3
cache=${XDG_CACHE_HOME:-${HOME:-${TMPDIR:-/tmp}}/.cache}/putless/control-plane-$kubernetes
tried=
staging=

trap '[ -z "$staging" ] || { chmod -R u+w "$staging"; rm -rf "$staging"; }' EXIT
trap 'exit 130' INT TERM

say() { printf '%s\n' "$*" >&2; }
note() { tried="$tried"$'\n'"  $*"; }

works() {
	local version
	[ -f "$1" ] && [ -f "$2" ] && version=$("$1" --version 2>/dev/null) && "$2" --version >/dev/null 2>&1 &&
		[[ -z ${PUTLESS_KUBERNETES:-} || $version == *"v$kubernetes."* ]]
}

# use APISERVER ETCD ends the search if both programs run.
use() {
	works "$1" "$2" || return 0
	printf '%s\n' "$1" "$2"
	exit 0
}

from_conda_forge() {
	micromamba create --yes --quiet --root-prefix "$staging/root" --prefix "$staging/env" \
		--override-channels --channel conda-forge "kubernetes-server=$kubernetes" etcd &&
		keep "$staging/env/bin"
}

from_setup_envtest() {
	local dir
	dir=$(cd "$staging" && GOFLAGS='' go run "$setup_envtest" use "$kubernetes.x" --bin-dir "$staging/envtest" --print path) &&
		keep "$dir"
}

# keep DIR puts DIR's two programs in the cache. Each arrives by a rename, so searches that run
# at the same time need no lock, and an interrupted one leaves nothing half written.
keep() {
	cp -f "$1/kube-apiserver" "$1/etcd" "$staging/" || return
	works "$staging/kube-apiserver" "$staging/etcd" || {
		say "the programs do not run on this machine"
		return 1
	}
	mv -f "$staging/etcd" "$staging/kube-apiserver" "$cache/"
}

# fetch SOURCE PROGRAM FUNCTION fills the cache from SOURCE, if PROGRAM is installed.
fetch() {
	if ! command -v "$2" >/dev/null; then
		note "$1: $2 is not installed"
		return
	fi
	if [ -z "$staging" ] && ! staging=$(mkdir -p "$cache" && mktemp -d "$cache/staging.XXXXXX"); then
		note "$1: cannot write to $cache (set XDG_CACHE_HOME)"
		return
	fi
	say "Fetching kube-apiserver $kubernetes and etcd from $1, once, into $cache"
	if "$3" >"$staging/log" 2>&1 </dev/null; then
		use "$cache/kube-apiserver" "$cache/etcd"
	fi
	note "$1 failed:"$'\n'"$(tail -n 4 "$staging/log" | sed 's/^/      /')"
}

if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
	use "$KUBEBUILDER_ASSETS/kube-apiserver" "$KUBEBUILDER_ASSETS/etcd"
	say "KUBEBUILDER_ASSETS ($KUBEBUILDER_ASSETS) holds no working kube-apiserver and etcd; looking elsewhere"
else
	note "KUBEBUILDER_ASSETS: not set"
fi

use "$(command -v kube-apiserver || true)" "$(command -v etcd || true)"
note "PATH: no working kube-apiserver and etcd"

use "$cache/kube-apiserver" "$cache/etcd"
note "$cache: nothing usable"

fetch conda-forge micromamba from_conda_forge
fetch setup-envtest go from_setup_envtest

say "No kube-apiserver and etcd found. Tried:$tried"
say "Put both programs on PATH, or in a directory named by KUBEBUILDER_ASSETS."
exit 1
