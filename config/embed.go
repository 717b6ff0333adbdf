// Package config holds the manifests that are built into the binary. It is no part of the public API.
package config

import "embed"

// FS holds the directories admission, crd, install, rbac and samples.
//
//go:embed admission/*.yaml crd/*.yaml install/*.yaml rbac/*.yaml samples/*.yaml
var FS embed.FS
