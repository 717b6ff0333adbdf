package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/putless/putless/hack"
)

type programs struct{ apiServer, etcd string }

// find runs hack/control-plane.sh, which tells progress what it fetches and why it fails.
func find(ctx context.Context, progress io.Writer) (programs, error) {
	cmd := exec.CommandContext(ctx, "bash", "-c", hack.ControlPlane, "control-plane.sh")
	cmd.Stderr = progress
	cmd.WaitDelay = 5 * time.Second
	cancelWithChildren(cmd)
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return programs{}, context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return programs{}, errors.New("a local control plane needs bash on PATH (on Windows, use WSL)")
	case err != nil:
		return programs{}, fmt.Errorf("looking for kube-apiserver and etcd: %w", err)
	}

	paths := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(paths) != 2 {
		return programs{}, fmt.Errorf("looking for kube-apiserver and etcd: want two paths, got %q", out)
	}
	for i := range paths {
		if paths[i], err = filepath.Abs(paths[i]); err != nil {
			return programs{}, err
		}
	}
	return programs{apiServer: paths[0], etcd: paths[1]}, nil
}
