package diffreport

import "github.com/putless/putless/pkg/internal/textutil"

// Style is a parameter of the ANSI sequence that selects how text looks.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Line returns text as one line that is safe for a terminal.
func (s Style) Line(text string, color bool) string {
	if text = textutil.Escape(text); color && s != Plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	return text + "\n"
}
