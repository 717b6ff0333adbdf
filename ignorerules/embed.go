// Package ignorerules holds the rules that are built into putless.
package ignorerules

import "embed"

// Files are the built-in rule files: the hand-written ones at the top, and one per provider in generated.
// generated/types.txt lists the resource types that Azure has.
//
//go:embed *.yaml generated/*.yaml generated/types.txt
var Files embed.FS
