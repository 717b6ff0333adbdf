// Package hack carries the scripts that an installed putless needs away from the checkout.
// It is no part of the public API.
package hack

import _ "embed" // for go:embed

// ControlPlane is the bash script that prints the paths of kube-apiserver and etcd.
//
//go:embed control-plane.sh
var ControlPlane string

// Program is the bash script that prints the path of the program that its argument names. Only the tests use it.
//
//go:embed program.sh
var Program string
