#!/usr/bin/env bash
# Prints the path of helm, kustomize, kubectl or kube-controller-manager, and fetches it first if need be. Usage: program.sh NAME
#
# The first source wins: PATH, the cache, conda-forge (where micromamba exists), a build from source.
# `go install` cannot build kubectl, so its last source is setup-envtest's download, as for the control plane.
# That download has no kube-controller-manager, whose last source is therefore conda-forge.
set -euo pipefail

name=${1:-}
case $name in
helm) conda=kubernetes-helm=4 module=helm.sh/helm/v4/cmd/helm@v4.3.2 ;;
kustomize) conda=kustomize=5 module=sigs.k8s.io/kustomize/kustomize/v5@v5.8.2 ;;
kubectl) conda=kubernetes-client=1.34 module=sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 ;;
kube-controller-manager) conda=kubernetes-server=1.34 module= ;;
*) echo "Usage: $0 helm|kustomize|kubectl|kube-controller-manager" >&2 && exit 2 ;;
esac
cache=${XDG_CACHE_HOME:-${HOME:-${TMPDIR:-/tmp}}/.cache}/putless/programs

PATH=$PATH:$cache command -v "$name" && exit

mkdir -p "$cache"
staging=$(mktemp -d "$cache/staging.XXXXXX")
trap 'chmod -R u+w "$staging"; rm -rf "$staging"' EXIT

echo "Fetching $name, once, into $cache" >&2
if command -v micromamba >/dev/null && micromamba create --yes --quiet --root-prefix "$staging/root" --prefix "$staging/env" \
	--override-channels --channel conda-forge "$conda" >&2; then
	cp "$staging/env/bin/$name" "$staging/"
elif [ -z "$module" ]; then
	echo "No $name found. Put version ${conda#*=} on PATH, or install micromamba, which fetches it from conda-forge." >&2
	exit 1
elif [ "$name" = kubectl ]; then
	assets=$(cd "$staging" && GOFLAGS='' go run "$module" use "${conda#*=}.x" --bin-dir "$staging/envtest" --print path)
	cp "$assets/kubectl" "$staging/"
else
	echo "Building $module, which takes minutes" >&2
	(cd "$staging" && GOFLAGS='' GOBIN=$staging go install "$module")
fi
mv -f "$staging/$name" "$cache/"
echo "$cache/$name"
