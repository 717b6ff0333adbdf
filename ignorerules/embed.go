// Package ignorerules holds the rules that are built into putless.
package ignorerules

import "embed"

// Files are the built-in rule files.
//
//go:embed *.yaml
var Files embed.FS
