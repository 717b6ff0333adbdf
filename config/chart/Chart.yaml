apiVersion: v2
name: putless
description: Keeps Azure resources as declared, and sends a PUT only when something changed
version: 0.1.0
# The -0 admits versions with a suffix, such as v1.30.3-gke.1. `make test-install` runs on this version.
kubeVersion: ">=1.30.0-0"
