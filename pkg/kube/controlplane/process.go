package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// process is a program of the control plane.
type process struct {
	name, log string
	cmd       *exec.Cmd
	ended     chan struct{}
}

// run starts a program, which Stop ends. It gets a process group of its own, so that an interrupt leaves it until the rest has stopped.
func (p *Plane) run(name, program string, args ...string) (err error) {
	path, err := p.Tether(name, program)
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(p.Dir, name+".log"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }() // The program keeps its own copy open.
	started := &process{name, log.Name(), exec.CommandContext(context.Background(), path, args...), make(chan struct{})}
	started.cmd.Stdout, started.cmd.Stderr = log, log
	cancelWithChildren(started.cmd)
	if err := started.cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = started.cmd.Wait() // Its log says more.
		close(started.ended)
	}()
	p.processes = append(p.processes, started)
	return nil
}

var errEnded = errors.New("has ended early")

// check fails if the program has ended.
func (r *process) check() error {
	select {
	case <-r.ended:
		return fmt.Errorf("%s %w:\n%s", r.name, errEnded, LastLines(r.log, 8))
	default:
		return nil
	}
}

// kill asks for no orderly end, since the API server would wait a minute for open watches, and the data is thrown away.
func (r *process) kill() error {
	err := r.check()
	_ = r.cmd.Process.Kill() // It fails only for one that has ended.
	<-r.ended
	return err
}
