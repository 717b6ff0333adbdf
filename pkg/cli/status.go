package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/cli/internal/fleet"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/kube/apiclient"
)

const statusHelp = `List the ARMResources and Baselines that may need attention: those that were changed in Azure, now or recently, and those
that are stalled, paused or not ready. It also lists the fields that keep changing despite PUTs, that Azure did not apply,
or that putless has learned to ignore. It reads only the objects' status, and needs no Azure credential.

The exit code is 0 whatever is found, and 2 on an error, as when neither ARMResources nor Baselines can be listed.`

func newStatusCommand() *cobra.Command {
	var (
		search       = clientcmd.NewDefaultClientConfigLoadingRules()
		overrides    clientcmd.ConfigOverrides
		all, drifted bool
		output       outputFlag
	)
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show what is drifting, stalled or paused",
		Long:    statusHelp,
		Example: "  putless status -A --drifted",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if all && overrides.Context.Namespace != "" {
				return errors.New("pass --namespace or --all-namespaces, not both")
			}
			loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(search, &overrides)
			config, err := clusterConfig(loader)
			if err != nil {
				return err
			}
			var namespace string
			if !all {
				if namespace, _, err = loader.Namespace(); err != nil {
					return err
				}
			}
			api, err := apiclient.New(config, apiclient.Timeout)
			if err != nil {
				return err
			}
			report, err := fleet.Read(cmd.Context(), api, namespace, drifted)
			if err != nil {
				return err
			}
			if output.json {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), textutil.JSON(report))
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), report.Text())
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&search.ExplicitPath, "kubeconfig", "", "the kubeconfig `file` (default KUBECONFIG, then ~/.kube/config)")
	flags.StringVar(&overrides.CurrentContext, "context", "", "the kubeconfig context `name` (default the current one)")
	flags.StringVarP(&overrides.Context.Namespace, "namespace", "n", "", "the `namespace` (default the context's)")
	flags.BoolVarP(&all, "all-namespaces", "A", false, "look in all namespaces")
	flags.BoolVar(&drifted, "drifted", false, "show only objects whose drift has not been repaired")
	output.bind(cmd)
	return withDiffExitCodes(cmd)
}
