#!/usr/bin/env bash
# Makes sure that prometheus and promtool are on PATH, by installing Debian's package if need be.
set -euo pipefail

if command -v prometheus >/dev/null && command -v promtool >/dev/null; then
	exit 0
fi
if ! command -v apt-get >/dev/null || [ "$(id -u)" != 0 ]; then
	echo "Put prometheus and promtool on PATH. This script can install them only as root, with apt-get." >&2
	exit 1
fi

# The package would start a service on port 9090, unless a policy forbids it.
policy=/usr/sbin/policy-rc.d
if [ ! -e "$policy" ]; then
	trap 'rm -f "$policy"' EXIT
	printf '#!/bin/sh\nexit 101\n' >"$policy"
	chmod +x "$policy"
elif "$policy" prometheus start 2>/dev/null || [ $? != 101 ]; then
	echo "$policy would let the package start a service. Install prometheus and promtool yourself." >&2
	exit 1
fi

echo "Installing Debian's prometheus package, without starting its service." >&2
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
packages=(prometheus)
# Later releases have promtool in a package of its own.
if apt-cache show promtool 2>/dev/null | grep '^Package: promtool$' >/dev/null; then
	packages+=(promtool)
fi
apt-get install -qq -y --no-install-recommends "${packages[@]}"
# Nor is it to start at the next boot.
if command -v systemctl >/dev/null; then
	systemctl disable prometheus.service
fi
