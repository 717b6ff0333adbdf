package controlplane

import (
	"os"
	"path/filepath"
)

// tetherScript becomes the real program, and leaves a watcher that kills it should its parent die first.
// It is a script because macOS has no parent-death signal.
const tetherScript = `#!/bin/sh
(
	while kill -0 "$PPID"; do
		kill -0 $$ || exit
		sleep 1
	done
	kill -9 $$
) </dev/null >/dev/null 2>&1 &
exec "$0.d/${0##*/}" "$@"
`

// Tether returns a stand-in for program that cannot outlive this process, even one that panics or is killed.
// The name must be new to this control plane.
func (p *Plane) Tether(name, program string) (string, error) {
	script := filepath.Join(p.Dir, "bin", name)
	if err := os.MkdirAll(script+".d", 0o700); err != nil {
		return "", err
	}
	if err := os.Symlink(program, filepath.Join(script+".d", name)); err != nil {
		return "", err
	}
	return script, os.WriteFile(script, []byte(tetherScript), 0o700)
}
