package controlplane

import (
	"bufio"
	"io"
	"os/exec"
	"testing"
	"time"
)

func TestTetheredProgramDiesWithItsParent(t *testing.T) {
	tethered, err := (&Plane{Dir: t.TempDir()}).Tether("sh", "/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	// The child holds the pipe open for as long as it lives.
	output, input := io.Pipe()
	parent := exec.Command("/bin/sh", "-c", `"$0" -c 'echo started; exec sleep 120' & wait`, tethered)
	parent.Stdout = input
	parent.WaitDelay = time.Minute
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}

	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	killed := time.Now()
	_ = parent.Wait() // returns once the pipe closes, or after WaitDelay
	if time.Since(killed) >= parent.WaitDelay {
		t.Fatal("the tethered program outlived its parent")
	}
}
