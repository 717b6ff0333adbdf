package controlplane

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// StartControllers runs the kube-controller-manager at a path until Stop, with the controllers that empty a deleted
// namespace and collect garbage. It listens on no port. Call it at most once.
func (p *Plane) StartControllers(program string) (err error) {
	path, err := p.Tether("kube-controller-manager", program)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(p.Dir, "controllers.log"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }() // the program keeps its own copy open

	cmd := exec.Command(path, "--kubeconfig="+p.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=namespace-controller,garbage-collector-controller")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	p.stopControllers = func() error {
		killErr := cmd.Process.Kill()
		if exit := <-ended; killErr != nil {
			return errors.Join(fmt.Errorf("kube-controller-manager ended early:\n%s", LastLines(log.Name(), 8)), exit)
		}
		return nil
	}
	return nil
}
