package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/plan"
	"github.com/putless/putless/pkg/preview/planreport"
)

const planHelp = `Say what applying manifests would create, update, adopt or leave alone in Azure, and with --prune what it would delete or detach.

The plan reads the cluster as if the manifests were applied, including their Secrets, ConfigMaps and Namespaces, and decides
as the operator would. Nothing is written to the cluster or to Azure. Azure's credentials and endpoint, AZURE_SUBSCRIPTION_ID
and DEFAULT_RECONCILE_POLICY come from the same variables as the operator's.

Without access to the Secret putless-key, or to a Secret that an object uses, only the declared values are compared with Azure.

Sensitive values are masked. The exit code is 0 if every object is unchanged, 1 if not or if --schemas finds an error,
and 2 if there is no plan.`

type planFlags struct {
	bulkReads bulkReadsFlag
	subjectFlags
	output   outputFlag
	files    []string
	prune    bool
	selector string
	schemas  schemaFlags
	cfg      operator.Config
}

func newPlanCommand() *cobra.Command {
	f := planFlags{output: outputFlag{further: "markdown"}, cfg: operator.Config{Settings: operator.Settings{ReadRate: 20}}}
	cmd := &cobra.Command{
		Use:   "plan -f {FILE | DIR | -}",
		Short: "Say what applying manifests would write to Azure",
		Long:  planHelp,
		Example: `  putless plan -f stack/ -n shop
  kustomize build . | putless plan -f - --prune -l app=shop --output markdown`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			plan, err := f.plan(cmd)
			if err != nil {
				return err
			}
			text := plan.Text(wantsColor(cmd.OutOrStdout()))
			if f.output.format == "markdown" {
				text = plan.Markdown()
			}
			if err = f.output.print(cmd, plan, text); err == nil && !plan.IsClean() {
				return &exitError{code: exitFinding}
			}
			return err
		},
	}
	f.bindCluster(cmd, "the `namespace` of objects that name none (default the context's)")
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil, filesUsage)
	flags.BoolVar(&f.prune, "prune", false, "also plan the deletion of the ARMResources that match --selector and are not in the manifests, in every namespace unless -n is given")
	flags.StringVarP(&f.selector, "selector", "l", "", "the label `selector` for the ARMResources that --prune considers")
	f.output.bind(cmd)
	f.schemas.bind(cmd, "add the findings of putless validate, with the schemas at this `location`: a directory, or a URL or the word default for what validate has downloaded")
	flags.Var((*onDrift)(&f.cfg.ReportOnly), "on-drift", "plan for an operator that runs with this --on-drift: repair or report")
	flags.BoolVar(&f.cfg.Paused, "paused", false, "plan for an operator that runs with --paused")
	flags.BoolVar(&f.cfg.Adopt, "adopt", false, "plan for an operator that runs with --adopt")
	f.bulkReads.bind(cmd)
	flags.Var(rate(&f.cfg.ReadRate), "read-rate", "the most reads per second in each subscription (ARM allows 25); 0 turns pacing off")
	return withDiffExitCodes(cmd)
}

func (f *planFlags) plan(cmd *cobra.Command) (*planreport.Plan, error) {
	apply, err := f.apply(cmd)
	if err != nil {
		return nil, err
	}
	catalog, err := f.rulesDir.catalog()
	if err != nil {
		return nil, err
	}
	cfg := &f.cfg
	if err := cfg.ReadEnvironment(os.Getenv); err != nil {
		return nil, err
	}
	if apply.Namespace, err = f.connect(cfg, f.namespace); err != nil {
		return nil, err
	}
	cfg.Kubernetes.QPS = -1 // the API server's own fairness paces us
	var done func()
	apply.Progress, done = progressOn(cmd, "Read %d of %d resources")
	defer done()
	if f.schemas.location != "" {
		if apply.Schemas, _, err = f.schemas.open(cmd, false); err != nil {
			return nil, err
		}
	}
	return plan.Make(cmd.Context(), cfg, catalog, apply)
}

func (f *planFlags) apply(cmd *cobra.Command) (apply plan.Apply, err error) {
	switch {
	case len(f.files) == 0:
		return apply, errNoFiles
	case f.prune != (f.selector != ""):
		return apply, errors.New("--prune and --selector go together: pass both, or neither")
	case f.prune:
		if apply.Prune, err = labels.Parse(f.selector); err != nil {
			return apply, fmt.Errorf("--selector: %w", err)
		}
	}
	apply.PruneEverywhere, apply.NoLists = f.namespace == "", f.bulkReads.never()
	apply.Manifests, err = manifestfile.ReadPaths(f.files, cmd.InOrStdin())
	return apply, err
}

// progressOn returns a function that shows progress on a terminal, and one that takes it away again. Elsewhere the first is nil.
func progressOn(cmd *cobra.Command, format string) (show func(done, total int), remove func()) {
	screen := cmd.ErrOrStderr()
	if !isTerminal(screen) {
		return nil, func() {}
	}
	return func(done, total int) { fmt.Fprintf(screen, "\r\x1b[K"+format, done, total) }, func() { fmt.Fprint(screen, "\r\x1b[K") }
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
