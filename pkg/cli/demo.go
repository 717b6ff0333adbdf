package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/putless/putless/pkg/cli/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var opts demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the operator at work, with no cluster and no Azure",
		Long: `Run the operator on a throwaway Kubernetes API server against the ARM emulator.

The demo creates the resources, leaves them unchanged for a while, edits one from outside
and restarts the operator, while the emulator counts the requests. It fails if there are
more or fewer PUTs than expected. Your own cluster and Azure are never touched.

It takes kube-apiserver and etcd from KUBEBUILDER_ASSETS or PATH, or else fetches them once.`,
		Example: `  putless demo
  putless demo -f manifests/ --hold
  kustomize build . | putless demo -f -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q: name each file or directory with -f", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.In, opts.Out = cmd.InOrStdin(), cmd.OutOrStdout()
			return demo.Run(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringArrayVarP(&opts.Paths, "filename", "f", nil, "a `file` or directory of manifests to use in place of the samples, or - for standard input; may be repeated")
	cmd.Flags().BoolVar(&opts.Hold, "hold", false, "keep everything running at the end, and print a KUBECONFIG")
	return cmd
}
