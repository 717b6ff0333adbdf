package rulelint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// DraftMark starts the sentence that stands in for the reasons in a suggested ADR.
const DraftMark = "Draft: say who or what makes these changes"

// ReadADR returns the text of the ADR in a file of that name, or says why it does not count.
type ReadADR func(file string) ([]byte, error)

// InDirs reads an ADR from the first of the directories that has it.
func InDirs(dirs ...string) ReadADR {
	return func(file string) ([]byte, error) {
		if !filepath.IsLocal(file) {
			return nil, fmt.Errorf("adr %q must name a file within the ADR directory", file)
		}
		for _, dir := range dirs {
			name := filepath.Join(dir, file)
			if info, err := os.Stat(name); err != nil || info.IsDir() {
				continue
			} else if info.Size() == 0 {
				return nil, fmt.Errorf("the ADR %s is empty", name)
			}
			text, _ := os.ReadFile(name) // It need only exist. The text serves a warning.
			return text, nil
		}
		return nil, fmt.Errorf("the ADR %s is not in %s", file, strings.Join(dirs, " or "))
	}
}

func (l *linter) checkADR(file string, adr rulefile.Text) {
	name := strings.TrimSuffix(adr.Value, ".md") + ".md"
	text, err := l.readADR(name)
	if err != nil {
		l.problemIn(file, adr.Line, "%v", err)
	} else if isDraft(text) {
		l.warn(file, adr.Line, "the ADR %s is still a draft: put the reasons in place of the sentence that starts with \"Draft:\"", name)
	}
}

// isDraft allows for an editor that has wrapped the lines, or saved them as UTF-16.
func isDraft(adr []byte) bool {
	text, err := textutil.Decode(adr)
	return err == nil && strings.Contains(strings.Join(strings.Fields(string(text)), " "), DraftMark)
}
