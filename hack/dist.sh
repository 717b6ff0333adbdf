#!/usr/bin/env bash
# Builds static binaries into DIR, and lists them in DIR/SHA256SUMS. Usage: dist.sh DIR VERSION OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

dir=${1:-} version=${2:-}
if [[ $# -lt 3 || ! $version =~ ^[[:alnum:]][[:alnum:].+_-]*$ ]]; then
	echo "Give a VERSION such as v1.2.3, and PLATFORMS such as linux/amd64." >&2
	exit 2
fi
shift 2

mkdir -p "$dir"
built=()
for platform in "$@"; do
	export GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=0
	file=putless-$GOOS-$GOARCH$(go env GOEXE)
	echo "Building $dir/$file, $version"
	go build -trimpath -ldflags "-s -w -X $(go list -m)/pkg/cli.release=$version" -o "$dir/$file" ./cmd/putless
	built+=("$file")
done

# Only this run's files are listed, since others may be of another version.
cd "$dir"
if command -v sha256sum >/dev/null; then sha256sum "${built[@]}"; else shasum -a 256 "${built[@]}"; fi >SHA256SUMS
