package demo

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

type color string

const (
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
)

// screen prints lines that stay. On a terminal it keeps a status line moving under them.
type screen struct {
	out     io.Writer
	width   func() int // nil unless out is a terminal
	colored bool
	steps   int

	mu     sync.Mutex
	status bool // a status line is showing
}

func newScreen(out io.Writer) *screen {
	s := &screen{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.colored = os.Getenv("NO_COLOR") == ""
		s.width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return s
}

func (s *screen) paint(c color, text string) string {
	if !s.colored {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// Write lets others print without running into the status line.
func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status {
		fmt.Fprint(s.out, "\r\x1b[K")
		s.status = false
	}
	return s.out.Write(p)
}

func (s *screen) clear() { fmt.Fprint(s, "") }

// spin shows a status until there is a result.
func (s *screen) spin(status string, result <-chan error) error {
	for {
		s.statusf("%s", status)
		select {
		case err := <-result:
			return err
		case <-time.After(tick):
		}
	}
}

func (s *screen) step(title string) {
	s.steps++
	fmt.Fprintf(s, "\n%s\n", s.paint(bold, fmt.Sprintf("%d. %s", s.steps, title)))
}

func (s *screen) linef(format string, args ...any) {
	fmt.Fprintf(s, "   %s\n", fmt.Sprintf(format, args...))
}

func (s *screen) passf(format string, args ...any) {
	s.linef("%s %s", s.paint(green, "✓"), fmt.Sprintf(format, args...))
}

func (s *screen) notef(format string, args ...any) {
	s.linef("%s %s", s.paint(yellow, "note:"), printable(fmt.Sprintf(format, args...)))
}

func (s *screen) statusf(format string, args ...any) {
	if s.width == nil {
		return
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := spinner[time.Now().UnixMilli()/tick.Milliseconds()%int64(len(spinner))]
	line := []rune(printable(fmt.Sprintf("   %c %s", frame, fmt.Sprintf(format, args...))))
	s.mu.Lock()
	defer s.mu.Unlock()
	// A line that wraps could not be overwritten.
	fmt.Fprintf(s.out, "\r%s\x1b[K", s.paint(dim, string(line[:min(len(line), s.width()-1)])))
	s.status = true
}

// printable keeps text from users' files from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
