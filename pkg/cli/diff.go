package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/plan"
	"github.com/putless/putless/pkg/proxy"
)

const diffHelp = `Say whether putless would send a PUT for a resource, and why. Each change is shown with its old and new value, and
each ignored change with the rule that hides it. Nothing is written to the cluster or to Azure.

With NAME, compare an ARMResource with Azure. Azure's credentials and endpoint come from the same variables as the
operator's. The baseline (the resource as putless last recorded it) is encrypted with the key in the Secret putless-key.
If you may not read that Secret, only the declared values are compared with Azure.

With baseline/NAME or an ARM ID, compare the proxy's Baseline with Azure. That needs the Secret putless-key in the
Baseline's namespace. A Baseline does not store the request, so the answer assumes that the next PUT is the same as the last.

With two JSON files, compare an earlier GET of a resource (BASELINE) with a later one (OBSERVED). Use - for standard input.

With --last-repair, show the values that the last repair overwrote. With --patch, print the edit to the ARMResource that keeps
the outside change which Azure has now, or else the one that the last repair overwrote. kubectl patch --type json applies it.

Sensitive values are masked. The exit code is 0 if no PUT is needed, 1 if one is needed or under way, and 2 on an error.
With --last-repair or --patch it is 0, or 1 if the patch has to leave out a part of the change.`

func newDiffCommand() *cobra.Command {
	var (
		subject           subjectFlags
		output            outputFlag
		lastRepair, patch bool
	)
	cmd := &cobra.Command{
		Use:   "diff {NAME | baseline/NAME | ARM-ID | BASELINE OBSERVED}",
		Short: "Say whether a resource would be PUT, and why",
		Long:  diffHelp,
		Example: `  putless diff orders -n shop
  putless diff orders -n shop --last-repair
  putless diff before.json after.json --desired request.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && len(args) != 2 {
				return errors.New("give the name of an ARMResource, baseline/NAME, an ARM ID, or two JSON files")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if (lastRepair || patch) && len(args) != 1 {
				return errors.New("--last-repair and --patch apply only to an object in the cluster")
			} else if patch {
				return printPatch(cmd, &subject, args[0], lastRepair)
			}
			comparison, err := subject.compare(cmd, args)
			if err != nil {
				return err
			}
			if lastRepair {
				repair, err := comparison.LastRepair()
				if err != nil {
					return err
				}
				return output.print(cmd, repair, repair.Text(wantsColor(cmd.OutOrStdout())))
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
	cmd.Flags().BoolVar(&lastRepair, "last-repair", false, "show the outside change that the last repair overwrote")
	cmd.Flags().BoolVar(&patch, "patch", false, "print the JSON Patch to the ARMResource that keeps an outside change, before or after its repair")
	return withDiffExitCodes(cmd)
}

// printPatch keeps standard output for the patch, so that kubectl can read it.
func printPatch(cmd *cobra.Command, subject *subjectFlags, name string, lastRepair bool) error {
	if _, isBaseline := proxy.NamedBaseline(name); isBaseline {
		return errors.New("--patch needs an ARMResource, since a Baseline does not store the request. Try --last-repair")
	}
	catalog, err := subject.rulesDir.catalog()
	if err = cmp.Or(err, refuseFlags(cmd, fileFlags, "two JSON files")); err != nil {
		return err
	}
	cfg, object, err := subject.locate(cmd, name)
	if err != nil {
		return err
	}
	patch, err := plan.PatchFor(cmd.Context(), cfg, catalog, object, lastRepair)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), patch.About)
	for _, part := range patch.LeftOut {
		fmt.Fprintln(cmd.ErrOrStderr(), "The patch leaves out", textutil.Escape(part))
	}
	if _, err = io.WriteString(cmd.OutOrStdout(), patch.Text()); err == nil && len(patch.LeftOut) > 0 {
		return &exitError{code: exitFinding}
	}
	return err
}

func wantsColor(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }
