// Package config holds the manifests that are built into the binary.
package config

import "embed"

// FS holds the directories crd, rbac and samples.
//
//go:embed crd/*.yaml rbac/*.yaml samples/*.yaml
var FS embed.FS
