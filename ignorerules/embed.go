// Package ignorerules holds the rules that are built into putless.
//
// It is not part of the library that the manual describes, and may change in any release.
package ignorerules

import "embed"

// Files are the built-in rule files: the hand-written ones at the top, and one per provider in generated.
// generated/*.txt list the resource types that Azure has, where their schemas are, and what cannot be changed in place.
//
//go:embed *.yaml generated/*.yaml generated/*.txt
var Files embed.FS
