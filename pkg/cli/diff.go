package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
)

const diffHelp = `Say whether a resource would be PUT and why, with old and new values, and which rule hides each other change.

With NAME, compare an ARMResource with Azure. Nothing is written to either. Azure's credentials and endpoint come from the
same variables as the operator's. The baseline can be read only with the Secret putless-key; without access to it, the
declared values are compared.

With baseline/NAME or an ARM ID, compare the proxy's Baseline with Azure. That needs the Secret putless-key in the
Baseline's namespace. A Baseline keeps no request, so the answer is for a PUT that is the same as the last.

With two JSON files, compare what a GET returned before with what it returns now. - is standard input.

Sensitive values are masked. The exit code is 0 if there would be no PUT, 1 if there would be or one is under way, and 2 on trouble.`

func newDiffCommand() *cobra.Command {
	var (
		subject subjectFlags
		output  outputFlag
	)
	cmd := &cobra.Command{
		Use:   "diff {NAME | baseline/NAME | ARM-ID | BASELINE OBSERVED}",
		Short: "Say whether a resource would be PUT, and why",
		Long:  diffHelp,
		Example: `  putless diff orders -n shop
  putless diff before.json after.json --desired request.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && len(args) != 2 {
				return errors.New("give the name of an ARMResource, baseline/NAME, an ARM ID, or two JSON files")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			comparison, err := subject.compare(cmd, args)
			if err != nil {
				return err
			}
			report, err := comparison.Report()
			if err != nil {
				return err
			}
			if out := cmd.OutOrStdout(); output.json {
				_, err = fmt.Fprintln(out, textutil.JSON(report))
			} else {
				_, err = fmt.Fprint(out, report.Text(wantsColor(out)))
			}
			if err == nil && report.Action != drift.Skip {
				return &exitError{code: exitFinding}
			}
			return err
		},
	}
	subject.bind(cmd)
	output.bind(cmd)
	return withDiffExitCodes(cmd)
}

func wantsColor(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
