//go:build unix

package controlplane

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes the end of cmd's context stop a download that cmd started, too.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
