// Package ignorerules holds the rules that are built into putless.
//
// It is not part of the library that the manual describes, and may change in any release.
package ignorerules

import "embed"

// Files are the built-in rule files: the hand-written ones at the top, and one per provider in generated.
// generated/types.txt lists the resource types that Azure has.
//
//go:embed *.yaml generated/*.yaml generated/types.txt
var Files embed.FS
