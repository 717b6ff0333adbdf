#!/usr/bin/env bash
# Copies into the chart what it cannot reach outside its directory, and renders the plain manifests from it.
set -euo pipefail
cd "$(dirname "$0")/../config"
helm=$(../hack/program.sh helm)

rm -rf chart/generated
mkdir -p chart/generated/crd
cp crd/*.yaml chart/generated/crd/
cp admission/protect.yaml rbac/role.yaml chart/generated/
cp prometheus/rules.yaml chart/generated/prometheus-rules.yaml

# render FILE ARGUMENT... drops the blank lines between documents, on which versions of helm differ.
render() {
	local file=$1 text
	shift
	text=$("$helm" template putless chart --namespace putless-system --set crds.install=false "$@")
	{
		echo "# Generated from config/chart by 'make generate'. DO NOT EDIT."
		awk '/^# Source: / { next } /^$/ { blank = blank "\n"; next } { printf "%s%s\n", ($0 == "---" ? "" : blank), $0; blank = "" }' <<<"$text"
	} >"$file"
}

render install/operator.yaml
render monitoring/monitoring.yaml --set metrics.serviceMonitor=true,metrics.prometheusRule=true --show-only templates/monitoring.yaml
