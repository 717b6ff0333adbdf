package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/drift"
)

const diffHelp = `Say whether putless would send a PUT for a resource, and why. Each change is shown with its old and new value, and
each ignored change with the rule that hides it. Nothing is written to the cluster or to Azure.

With NAME, compare an ARMResource with Azure. Azure's credentials and endpoint come from the same variables as the
operator's. The baseline (the resource as putless last recorded it) is encrypted with the key in the Secret putless-key.
If you may not read that Secret, only the declared values are compared with Azure.

With baseline/NAME or an ARM ID, compare the proxy's Baseline with Azure. That needs the Secret putless-key in the
Baseline's namespace. A Baseline does not store the request, so the answer assumes that the next PUT is the same as the last.

With two JSON files, compare an earlier GET of a resource (BASELINE) with a later one (OBSERVED). Use - for standard input.

Sensitive values are masked. The exit code is 0 if no PUT is needed, 1 if one is needed or under way, and 2 on an error.`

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
			if err = output.print(cmd, report, report.Text(wantsColor(cmd.OutOrStdout()))); err == nil && report.Action != drift.Skip {
				return &exitError{code: exitFinding}
			}
			return err
		},
	}
	subject.bind(cmd)
	output.bind(cmd)
	return withDiffExitCodes(cmd)
}

func wantsColor(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }
