#!/usr/bin/env bash
# Builds two programs outside the checkout that import the library: one pinned to the oldest Kubernetes libraries that
# putless allows, and one to the newest. Each must keep the versions that it asked for.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
putless=$(go list -C "$root" -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check() {
	local runtime=$1 kubernetes=$2
	mkdir "$work/$runtime" && cd "$work/$runtime"
	cat >main.go <<-GO
		package main

		import (
			_ "$putless/pkg/armpolicy"
			_ "$putless/pkg/armpolicy/kube"
			_ "$putless/pkg/reconciler"
			_ "k8s.io/client-go/kubernetes"
			_ "sigs.k8s.io/controller-runtime"
		)

		func main() {}
	GO
	go mod init operator.example 2>/dev/null
	go mod edit -require "$putless@v0.0.0" -replace "$putless=$root" -require "sigs.k8s.io/controller-runtime@$runtime" -require "k8s.io/client-go@$kubernetes"
	go mod tidy
	go build -o /dev/null .
	for wanted in "sigs.k8s.io/controller-runtime $runtime" "k8s.io/"{client-go,api,apimachinery}" $kubernetes"; do
		got=$(go list -m "${wanted% *}")
		[ "$got" = "$wanted" ] || { echo "A module that asks for $wanted gets $got once it imports putless." >&2 && exit 1; }
	done
	echo "putless builds with controller-runtime $runtime and client-go $kubernetes."
}

check v0.23.0 v0.35.0
check v0.25.3 v0.37.2
