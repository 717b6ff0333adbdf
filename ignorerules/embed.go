// Package ignorerules holds the rules that are built into putless.
package ignorerules

import "embed"

// Files are the built-in rule files: the hand-written ones at the top, and one per provider in generated.
//
//go:embed *.yaml generated/*.yaml
var Files embed.FS
