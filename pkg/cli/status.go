package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/cli/internal/fleet"
)

const statusHelp = `List the ARMResources and Baselines that may need attention: those that were changed in Azure, now or recently, those
whose deletion is held back, those whose resource already exists and is not adopted, and those that are stalled, paused or
not ready. It also lists the fields that keep changing despite PUTs, that Azure did not apply, or that putless has learned
to ignore. It reads only the objects' status, and needs no Azure credential.

With --unmanaged it reads Azure instead, with the same variables as the operator. It lists the members of each managed resource
group, and the children of each managed resource, that no object stands for, such as a rule that was added to a security group.

The exit code is 0 whatever is found, and 2 on an error, as when neither ARMResources nor Baselines can be listed.`

func newStatusCommand() *cobra.Command {
	var (
		cluster                 subjectFlags
		all, drifted, unmanaged bool
		bulkReads               bulkReadsFlag
		output                  outputFlag
	)
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show what is drifting, stalled or paused",
		Long:    statusHelp,
		Example: "  putless status -A --drifted",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if all && cluster.namespace != "" {
				return errors.New("pass --namespace or --all-namespaces, not both")
			}
			if drifted && unmanaged {
				return errors.New("pass --drifted or --unmanaged, not both")
			}
			api, err := cluster.apiClient()
			if err == nil && !all && cluster.namespace == "" {
				cluster.namespace, _, err = cluster.kubeconfigLoader().Namespace()
			}
			if err != nil {
				return err
			}
			if unmanaged {
				return printUnmanaged(cmd, api, &cluster, &output, bulkReads)
			}
			report, err := fleet.Read(cmd.Context(), api, cluster.namespace, drifted)
			if err != nil {
				return err
			}
			return output.print(cmd, report, report.Text())
		},
	}
	cluster.bindKubeconfig(cmd, "the `namespace` (default the context's)")
	cmd.Flags().BoolVarP(&all, "all-namespaces", "A", false, "look in all namespaces")
	cmd.Flags().BoolVar(&drifted, "drifted", false, "show only objects whose drift has not been repaired")
	cmd.Flags().BoolVar(&unmanaged, "unmanaged", false, "list the children and group members in Azure that no object manages")
	cluster.rulesDir.bind(cmd)
	bulkReads.bind(cmd)
	output.bind(cmd)
	return withDiffExitCodes(cmd)
}

func printUnmanaged(cmd *cobra.Command, api client.Reader, cluster *subjectFlags, output *outputFlag, bulkReads bulkReadsFlag) error {
	catalog, err := cluster.rulesDir.catalog()
	if err != nil {
		return err
	}
	azure, err := importClient()
	if err != nil {
		return err
	}
	found, err := fleet.FindUnmanaged(cmd.Context(), api, bulkReads.reader(azure), catalog, cluster.namespace)
	if err != nil {
		return err
	}
	if err = output.print(cmd, found, found.Text()); err == nil && len(found.Failures) > 0 {
		return errors.New("the list may be incomplete, since some of Azure could not be read")
	}
	return err
}
