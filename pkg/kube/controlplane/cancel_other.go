//go:build !unix

package controlplane

import "os/exec"

// cancelWithChildren keeps the default where there are no process groups: only cmd is killed.
func cancelWithChildren(*exec.Cmd) {}
