package bench

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/testenv"
)

func check(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}

// build makes a program with a plain go build, and returns a copy of it, as a download or an image would leave it.
// Linux maps the linker's own output in larger pieces, and counts about 6 MiB more of it as resident.
func build(b *testing.B, pkg string) string {
	linked, unpacked, name := b.TempDir(), b.TempDir(), filepath.Base(pkg)
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", filepath.Join(linked, name), pkg).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	check(b, os.CopyFS(unpacked, os.DirFS(linked)))
	return filepath.Join(unpacked, name)
}

func await(b *testing.B, what string, done func() bool) {
	for deadline := time.Now().Add(time.Hour); !done(); time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("gave up waiting for", what)
		}
	}
}

// process is an operator, measured through its own metrics.
type process struct {
	*testing.B
	cmd     *exec.Cmd
	metrics string
}

func startProcess(b *testing.B, variables []string, program string, args ...string) *process {
	address := testenv.ReserveAddress(b)
	log, err := os.Create(filepath.Join(b.TempDir(), "log"))
	check(b, err)
	p := &process{B: b, cmd: exec.Command(program, append(args, "--metrics-bind-address="+address)...), metrics: "http://" + address + "/metrics"}
	p.cmd.Env, p.cmd.Stderr = variables, log
	check(b, p.cmd.Start())
	b.Cleanup(p.stop)
	for started := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			check(b, connection.Close())
			return p
		} else if time.Since(started) > time.Minute {
			output, _ := os.ReadFile(log.Name())
			b.Fatalf("%s did not start: %s", program, output)
		}
	}
}

func (p *process) stop() {
	if p.cmd.ProcessState == nil {
		check(p.B, p.cmd.Process.Signal(os.Interrupt))
		check(p.B, p.cmd.Wait())
	}
}

// sample maps each series, as Prometheus writes it, to its value.
type sample map[string]float64

func (p *process) scrape() sample {
	response, err := http.Get(p.metrics)
	check(p.B, err)
	defer response.Body.Close()
	values := sample{}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if line := lines.Text(); !strings.HasPrefix(line, "#") {
			space := strings.LastIndexByte(line, ' ')
			values[line[:space]], err = strconv.ParseFloat(line[space+1:], 64)
			check(p.B, err)
		}
	}
	return values
}

// sum adds up the series that match a regular expression.
func (s sample) sum(pattern string) (total float64) {
	matcher := regexp.MustCompile("^" + pattern)
	for series, value := range s {
		if matcher.MatchString(series) {
			total += value
		}
	}
	return total
}

// memoryMiB reads a line of the process's status, which only Linux has. VmHWM is the most that it has had resident,
// and RssFile the part of what is resident now that maps its binary.
func (p *process) memoryMiB(line string) float64 {
	mib, err := statusMiB(p.cmd.Process, line)
	check(p.B, err)
	return mib
}

func statusMiB(process *os.Process, line string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), line+":")
	var kib float64
	_, err = fmt.Sscan(rest, &kib)
	return kib / 1024, err
}
